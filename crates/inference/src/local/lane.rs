//! A thread that owns one copy of the model and works through requests in order.

use std::thread;

use tokio::sync::{mpsc, oneshot};

use super::{LoadError, encoder::Encoder};
use crate::EmbedError;

type Request = (Vec<String>, oneshot::Sender<Result<Vec<Vec<f32>>, EmbedError>>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Priority {
    Normal,
    /// Gets the processor only when requests and Postgres leave it idle.
    Background,
}

pub(super) struct Lane {
    requests: mpsc::Sender<Request>,
}

impl Lane {
    pub async fn start(
        priority: Priority,
        load: impl FnOnce() -> Result<Encoder, LoadError> + Send + 'static,
    ) -> Result<Self, LoadError> {
        let (requests, mut inbox) = mpsc::channel::<Request>(64);
        let (report, loaded) = oneshot::channel();
        let work = move || {
            // On Linux this sets the thread's priority, which the runtime's own threads inherit.
            if priority == Priority::Background && cfg!(target_os = "linux") {
                let _ = rustix::process::nice(19);
            }
            let mut encoder = match load() {
                Ok(encoder) => encoder,
                Err(error) => return drop(report.send(Err(error))),
            };
            let _ = report.send(Ok(()));
            while let Some((texts, reply)) = inbox.blocking_recv() {
                if !reply.is_closed() {
                    let _ = reply.send(encoder.embed(&texts));
                }
            }
        };
        let stopped = |cause: String| LoadError::Runtime(cause);
        thread::Builder::new()
            .name("embedder".into())
            .spawn(work)
            .map_err(|error| stopped(error.to_string()))?;
        loaded
            .await
            .map_err(|_| stopped("its thread stopped while loading the model".into()))??;
        Ok(Self { requests })
    }

    pub async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>, EmbedError> {
        let stopped = || EmbedError::unavailable("the model's thread has stopped");
        let (reply, answer) = oneshot::channel();
        self.requests.send((texts, reply)).await.map_err(|_| stopped())?;
        answer.await.map_err(|_| stopped())?
    }
}
