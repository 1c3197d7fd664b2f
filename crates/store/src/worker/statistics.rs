//! Counts for an operator's monitoring, over all organizations and without naming any.

use cairn_core::Result;

use crate::kernel::Store;

/// The jobs of one kind.
pub struct Queue {
    pub kind: String,
    pub pending: i64,
    pub failed: i64,
    /// How long the job that has been due longest has waited for a worker.
    pub overdue_seconds: i64,
}

impl Store {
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
