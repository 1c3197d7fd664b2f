use std::{
    io::ErrorKind,
    net::{Ipv4Addr, SocketAddr, TcpListener},
    path::Path,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use axum::Router;
use axum_server::{
    Handle,
    tls_rustls::{RustlsAcceptor, RustlsConfig},
};
use cairn_core::limits;
use hyper_util::rt::TokioTimer;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::connections::Gate;

/// How long requests get to finish at shutdown.
const DRAIN: Duration = Duration::from_secs(10);

pub struct Listener {
    socket: TcpListener,
    tls: Option<RustlsConfig>,
}

impl Listener {
    pub fn bind(address: &str) -> Result<Self> {
        let socket = match TcpListener::bind(address) {
            Err(error) if error.kind() == ErrorKind::AddrInUse => bail!(
                "the address {address} is already in use, perhaps by another Cairn that is running. Stop that program, or set CAIRN_LISTEN to another port"
            ),
            bound => bound.with_context(|| {
                format!("cannot listen on \"{address}\"; CAIRN_LISTEN takes host:port")
            })?,
        };
        socket.set_nonblocking(true)?;
        Ok(Self { socket, tls: None })
    }

    pub async fn with_tls(self, certificate: &Path, key: &Path) -> Result<Self> {
        let config = RustlsConfig::from_pem_file(certificate, key).await;
        let unusable =
            || format!("cannot use {} and {} for TLS", certificate.display(), key.display());
        let mut config = Arc::unwrap_or_clone(config.with_context(unusable)?.get_inner());
        // HTTP/2 would need time-outs and limits of its own.
        config.alpn_protocols = vec![b"http/1.1".into()];
        Ok(Self { tls: Some(RustlsConfig::from_config(config.into())), ..self })
    }

    pub fn url(&self) -> Result<Url> {
        local_url(&self.socket.local_addr()?.to_string(), self.tls.is_some())
    }

    pub fn is_on_loopback(&self) -> Result<bool> {
        Ok(self.socket.local_addr()?.ip().is_loopback())
    }

    /// Serves until `stop`, and then until the requests under way are answered.
    pub async fn serve(
        self,
        router: Router,
        client_timeout: Duration,
        stop: CancellationToken,
    ) -> Result<()> {
        let handle = Handle::new();
        let server = axum_server::from_tcp(self.socket)?.handle(handle.clone());
        let mut server = server.http1_only().first_request_timeout(client_timeout);
        server
            .http_builder()
            .http1()
            .timer(TokioTimer::new())
            .header_read_timeout(client_timeout)
            .max_buf_size(limits::HEADER_BYTES);
        tokio::spawn(async move {
            stop.cancelled().await;
            handle.graceful_shutdown(Some(DRAIN));
        });
        let service = router.into_make_service_with_connect_info::<SocketAddr>();
        let gate = Gate::new(client_timeout);
        match self.tls {
            Some(tls) => {
                server.acceptor(RustlsAcceptor::new(tls).acceptor(gate)).serve(service).await?
            }
            None => server.acceptor(gate).serve(service).await?,
        }
        Ok(())
    }
}

/// Where this machine reaches a listener at `address`.
pub fn local_url(address: &str, tls: bool) -> Result<Url> {
    let address = match address.parse::<SocketAddr>() {
        Ok(any) if any.ip().is_unspecified() => format!("{}:{}", Ipv4Addr::LOCALHOST, any.port()),
        _ => address.into(),
    };
    Url::parse(&format!("{}://{address}", if tls { "https" } else { "http" }))
        .context("CAIRN_LISTEN takes host:port")
}
