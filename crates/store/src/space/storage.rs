//! Bytes stored, and the quotas on them.

use cairn_core::{MemoryId, Result};

use crate::kernel::SpaceTx;

#[derive(Default, sqlx::FromRow)]
pub struct Overrun {
    pub space: bool,
    pub organization: bool,
}

impl SpaceTx {
    /// Counts the current revisions of these memories and `other_bytes`, and says which quotas
    /// are then exceeded.
    pub async fn charge(&mut self, ids: &[MemoryId], other_bytes: usize) -> Result<Overrun> {
        let charge = self.query_as(composed!(
            "WITH charged AS (
                 INSERT INTO storage_usage AS used (org_id, space_id, bytes)
                 SELECT $1, $2, $4::bigint + coalesce(sum((SELECT ", stored_bytes!(), " FROM memories
                                     WHERE org_id = $1 AND space_id = $2 AND id = wanted)), 0)
                 FROM unnest($3::uuid[]) AS wanted
                 ON CONFLICT (org_id, space_id) DO UPDATE SET bytes = used.bytes + excluded.bytes
                 RETURNING bytes
             )
             SELECT coalesce(bytes > space_bytes, false) AS space,
                    CASE WHEN organization_bytes IS NULL THEN false ELSE organization_bytes < bytes +
                        (SELECT coalesce(sum(bytes), 0) FROM storage_usage WHERE org_id = $1 AND space_id <> $2)
                    END AS organization
             FROM charged, quotas WHERE org_id = $1"
        ));
        Ok(charge
            .bind(ids)
            .bind(other_bytes as i64)
            .fetch_optional(self.connection())
            .await?
            .unwrap_or_default())
    }
}
