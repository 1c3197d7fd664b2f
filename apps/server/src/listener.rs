use std::{
    io::ErrorKind,
    net::{Ipv4Addr, SocketAddr, TcpListener},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use axum::Router;
use axum_server::{Handle, accept::NoDelayAcceptor};
use hyper_util::rt::TokioTimer;
use tokio_util::sync::CancellationToken;
use url::Url;

/// How long requests get to finish at shutdown.
const DRAIN: Duration = Duration::from_secs(10);
const HEADER_TIMEOUT: Duration = Duration::from_secs(75);

pub struct Listener {
    socket: TcpListener,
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
        Ok(Self { socket })
    }

    pub fn url(&self) -> Result<Url> {
        let mut address = self.socket.local_addr()?;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        Ok(Url::parse(&format!("http://{address}"))?)
    }

    /// Serves until `stop`, and then until the requests under way are answered.
    pub async fn serve(self, router: Router, stop: CancellationToken) -> Result<()> {
        let handle = Handle::new();
        let mut server = axum_server::from_tcp(self.socket)?
            .acceptor(NoDelayAcceptor::new())
            .handle(handle.clone());
        server.http_builder().http1().timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT);
        tokio::spawn(async move {
            stop.cancelled().await;
            handle.graceful_shutdown(Some(DRAIN));
        });
        Ok(server.serve(router.into_make_service_with_connect_info::<SocketAddr>()).await?)
    }
}
