//! Lets in a bounded number of connections, and drops one whose client stops reading.

use std::{
    future::{Ready, ready},
    io,
    pin::Pin,
    sync::Arc,
    time::Duration,
};

use axum::{Extension, middleware::AddExtension};
use axum_server::accept::Accept;
use cairn_core::limits;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::{
    net::TcpStream,
    sync::{OwnedSemaphorePermit, Semaphore},
};
use tokio_io_timeout::TimeoutWriter;
use tower::Layer;

#[derive(Clone)]
pub struct Gate {
    places: Arc<Semaphore>,
    client_timeout: Duration,
}

impl Gate {
    pub fn new(client_timeout: Duration) -> Self {
        // With the usual 1,024 files, clients could use up those that the database pool needs.
        let files = getrlimit(Resource::Nofile);
        let wanted = (limits::CLIENT_CONNECTIONS as u64 * 2).min(files.maximum.unwrap_or(u64::MAX));
        if files.current.is_some_and(|current| current < wanted) {
            let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..files });
        }
        Self { places: Semaphore::new(limits::CLIENT_CONNECTIONS).into(), client_timeout }
    }
}

impl<S> Accept<TcpStream, S> for Gate {
    type Stream = Pin<Box<TimeoutWriter<TcpStream>>>;
    /// The connection's service holds its place.
    type Service = AddExtension<S, Arc<OwnedSemaphorePermit>>;
    type Future = Ready<io::Result<(Self::Stream, Self::Service)>>;

    fn accept(&self, stream: TcpStream, service: S) -> Self::Future {
        let admit = || {
            let place = self.places.clone().try_acquire_owned().map_err(io::Error::other)?;
            stream.set_nodelay(true)?;
            let mut stream = TimeoutWriter::new(stream);
            stream.set_timeout(Some(self.client_timeout));
            Ok((Box::pin(stream), Extension(Arc::new(place)).layer(service)))
        };
        ready(admit())
    }
}
