//! A thread that owns one copy of a model and works through requests in order.

use std::{sync::mpsc, thread, time::Duration};

use tokio::sync::oneshot;

use super::{LoadError, encoder::Encoder};
use crate::ModelError;

/// Against one busy thread of the usual priority, this keeps a quarter of a core.
const BACKGROUND_NICENESS: i32 = 5;

type Request = Box<dyn FnOnce(&mut Encoder) + Send>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Duty {
    Always,
    /// Gives way to requests and Postgres.
    Background,
    /// Ends, and frees the model, after this long without a request.
    UntilIdleFor(Duration),
}

/// Its queue is bounded by the requests and workers that wait on it.
pub(super) struct Lane {
    requests: mpsc::Sender<Request>,
    thread: thread::JoinHandle<()>,
}

impl Lane {
    pub async fn start(
        duty: Duty,
        load: impl FnOnce() -> Result<Encoder, LoadError> + Send + 'static,
    ) -> Result<Self, LoadError> {
        let (requests, inbox) = mpsc::channel::<Request>();
        let (report, loaded) = oneshot::channel();
        let work = move || {
            // On Linux this sets the thread's priority, which the runtime's own threads inherit.
            if duty == Duty::Background && cfg!(target_os = "linux") {
                let _ = rustix::process::nice(BACKGROUND_NICENESS);
            }
            let mut encoder = match load() {
                Ok(encoder) => encoder,
                Err(error) => return drop(report.send(Err(error))),
            };
            let _ = report.send(Ok(()));
            let patience = if let Duty::UntilIdleFor(idle) = duty { idle } else { Duration::MAX };
            while let Ok(request) = inbox.recv_timeout(patience) {
                request(&mut encoder);
            }
            if let Duty::UntilIdleFor(_) = duty {
                tracing::info!("unloading an idle model");
            }
        };
        let thread = thread::Builder::new()
            .name("model".into())
            .spawn(work)
            .map_err(|error| LoadError::Runtime(error.to_string()))?;
        loaded.await.map_err(|_| {
            LoadError::Runtime("its thread stopped while loading the model".into())
        })??;
        Ok(Self { requests, thread })
    }

    pub fn is_running(&self) -> bool {
        !self.thread.is_finished()
    }

    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Encoder) -> Result<T, ModelError> + Send + 'static,
    ) -> Result<T, ModelError> {
        let stopped = || ModelError::unavailable("the model's thread has stopped");
        let (reply, answer) = oneshot::channel();
        let request = move |encoder: &mut Encoder| {
            if !reply.is_closed() {
                let _ = reply.send(work(encoder));
            }
        };
        self.requests.send(Box::new(request)).map_err(|_| stopped())?;
        answer.await.map_err(|_| stopped())?
    }
}
