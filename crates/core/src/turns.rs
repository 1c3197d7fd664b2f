//! Makes callers take turns, so that none can hold all of anything.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Mutex, PoisonError, Weak},
    time::Duration,
};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{Error, Result, limits};

const LONGEST_WAIT: Duration = Duration::from_mins(1);

/// It ends when it is dropped.
pub type Turn = OwnedSemaphorePermit;

/// A queue for each key, served in order.
pub struct Turns<K> {
    /// What a key stands for, as a refusal names it.
    whose: &'static str,
    at_once: usize,
    queues: Mutex<HashMap<K, Weak<Semaphore>>>,
}

impl<K: Hash + Eq> Turns<K> {
    pub fn new(whose: &'static str, at_once: usize) -> Self {
        Self { whose, at_once: at_once.max(1), queues: Mutex::default() }
    }

    pub async fn wait(&self, key: K) -> Result<Turn> {
        self.wait_for(key, 1).await
    }

    /// A turn that takes this many places, or all of them if there are fewer.
    pub async fn wait_for(&self, key: K, places: usize) -> Result<Turn> {
        let places = u32::try_from(places.min(self.at_once)).map_err(Error::internal)?;
        let queue = self.queue_of(key);
        // Each turn and each waiter holds the queue.
        if Arc::strong_count(&queue) > self.at_once + limits::WAITING_REQUESTS {
            return Err(self.refusal());
        }
        let turn = tokio::time::timeout(LONGEST_WAIT, queue.acquire_many_owned(places)).await;
        turn.map_err(|_| self.refusal())?.map_err(Error::internal)
    }

    fn queue_of(&self, key: K) -> Arc<Semaphore> {
        let mut queues = self.queues.lock().unwrap_or_else(PoisonError::into_inner);
        queues.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            queues.retain(|_, queue| queue.strong_count() > 0);
            let queue = Arc::new(Semaphore::new(self.at_once));
            queues.insert(key, Arc::downgrade(&queue));
            queue
        })
    }

    fn refusal(&self) -> Error {
        Error::Throttled {
            code: "too_many_at_once",
            message: format!("{} has too many requests waiting; send fewer at once", self.whose),
            retry_after: Duration::ZERO,
        }
    }
}
