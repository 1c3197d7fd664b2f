use cairn_core::{MemoryId, Result};

use crate::{
    kernel::SpaceTx,
    sql::in_space::{execute, rows},
};

/// What an earlier request under the same key asked for, and made.
pub struct Replay {
    /// `None` once one of its memories has been erased.
    pub request_hash: Option<Vec<u8>>,
    pub memory_ids: Vec<MemoryId>,
}

impl SpaceTx {
    /// Call with the space locked, so that a racing retry waits for the first to finish.
    pub async fn replay(&mut self, key_hash: &[u8]) -> Result<Option<Replay>> {
        let found = rows!(
            self,
            Replay,
            r#"SELECT request_hash, memory_ids AS "memory_ids: _" FROM idempotency_keys
             WHERE org_id = $1 AND space_id = $2 AND key_hash = $3"#,
            key_hash
        );
        Ok(found.await?.pop())
    }

    /// Keeps a key, and drops the space's keys that are older than a week.
    pub async fn keep_replay(&mut self, key_hash: &[u8], replay: &Replay) -> Result<()> {
        execute!(self, "WITH expired AS (
                 DELETE FROM idempotency_keys
                 WHERE org_id = $1 AND space_id = $2 AND created_at < (SELECT now() - interval '7 days')
             )
             INSERT INTO idempotency_keys (org_id, space_id, key_hash, request_hash, memory_ids)
             VALUES ($1, $2, $3, $4, $5)", key_hash, replay.request_hash, &replay.memory_ids as _).await?;
        Ok(())
    }
}
