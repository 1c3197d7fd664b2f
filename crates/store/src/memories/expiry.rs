//! Memories that have an end, and when each space next has one to retire.

use cairn_core::{MemoryId, Result};
use sqlx::types::Json;

use crate::{
    kernel::{SpaceTx, Tx},
    sql::{
        in_org,
        in_space::{execute, values},
    },
    worker::Task,
};

impl SpaceTx {
    /// Those that are past their end and not yet forgotten, the earliest first.
    pub async fn expired(&mut self, limit: i64) -> Result<Vec<MemoryId>> {
        let found = values!(
            self,
            r#"SELECT id AS "id: MemoryId" FROM memories
               WHERE org_id = $1 AND space_id = $2 AND expires_at <= (SELECT now()) AND forgotten_at IS NULL ORDER BY expires_at LIMIT $3"#,
            limit
        );
        Ok(found.await?)
    }

    /// It needs the space locked.
    pub async fn note_next_expiry(&mut self) -> Result<()> {
        execute!(self,
            "WITH next AS (
                 SELECT expires_at FROM memories WHERE org_id = $1 AND space_id = $2 AND expires_at IS NOT NULL AND forgotten_at IS NULL
                 ORDER BY expires_at LIMIT 1
             ), cleared AS (DELETE FROM expiries WHERE org_id = $1 AND space_id = $2 AND NOT EXISTS (SELECT FROM next))
             INSERT INTO expiries (org_id, space_id, due_at) SELECT $1, $2, expires_at FROM next
             ON CONFLICT (org_id, space_id) DO UPDATE SET due_at = excluded.due_at").await?;
        Ok(())
    }
}

impl Tx {
    /// Queues a job for each space in which something has expired.
    pub async fn schedule_expiry(&mut self) -> Result<()> {
        in_org::execute!(self,
            "INSERT INTO jobs (org_id, space_id, kind, payload, size)
             SELECT $1, space_id, $2::jsonb ->> 'kind', $2, 1 FROM expiries WHERE org_id = $1 AND due_at <= now()
                AND space_id NOT IN (SELECT space_id FROM jobs WHERE org_id = $1 AND kind = $2 ->> 'kind' AND failed_at IS NULL)",
            Json(Task::Expire) as _).await?;
        Ok(())
    }
}
