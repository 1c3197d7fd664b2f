//! Counts for an operator's monitoring, over all organizations and without naming any.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use cairn_core::Result;

use crate::Store;

#[derive(Default)]
pub(crate) struct Counters {
    searches_on_replica: AtomicU64,
    searches_kept_on_primary: AtomicU64,
    pub jobs_done: AtomicU64,
    pub job_failures: AtomicU64,
}

impl Counters {
    pub fn note_search(&self, on_replica: bool) {
        let count =
            if on_replica { &self.searches_on_replica } else { &self.searches_kept_on_primary };
        count.fetch_add(1, Relaxed);
    }
}

/// Of this process.
pub struct Activity {
    pub open_connections: u32,
    pub idle_connections: usize,
    pub searches_on_replica: u64,
    pub searches_kept_on_primary: u64,
    pub jobs_done: u64,
    pub job_failures: u64,
}

/// The jobs of one kind.
pub struct Queue {
    pub kind: String,
    pub pending: i64,
    pub failed: i64,
    /// How long the job that has been due longest has waited for a worker.
    pub overdue_seconds: i64,
}

impl Store {
    pub fn activity(&self) -> Activity {
        Activity {
            open_connections: self.pool.size(),
            idle_connections: self.pool.num_idle(),
            searches_on_replica: self.counters.searches_on_replica.load(Relaxed),
            searches_kept_on_primary: self.counters.searches_kept_on_primary.load(Relaxed),
            jobs_done: self.counters.jobs_done.load(Relaxed),
            job_failures: self.counters.job_failures.load(Relaxed),
        }
    }

    pub async fn queues(&self) -> Result<Vec<Queue>> {
        let counted = sqlx::query_as!(
            Queue,
            r#"SELECT kind, count(*) FILTER (WHERE failed_at IS NULL) AS "pending!", count(failed_at) AS "failed!",
                    greatest(0, extract(epoch FROM now() - min(due_at) FILTER (WHERE failed_at IS NULL)))::bigint AS "overdue_seconds!"
             FROM jobs WHERE size > 0 OR failed_at IS NOT NULL GROUP BY kind ORDER BY kind"#
        );
        self.globally(async |connection| counted.fetch_all(connection).await).await
    }
}
