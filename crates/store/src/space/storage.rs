//! Bytes stored, and the quotas on them.

use cairn_core::{MemoryId, Result, SpaceId};

use crate::{
    kernel::{SpaceTx, Tx},
    sql::in_org::{execute, values},
};

#[derive(Default, sqlx::FromRow)]
pub struct Overrun {
    pub space: bool,
    pub organization: bool,
}

impl Tx {
    /// Renews the count that [`SpaceTx::charge`] starts from. A space that is being written to is left for next time.
    pub async fn count_storage(&mut self) -> Result<()> {
        let limited = execute!(
            self,
            "SELECT FROM quotas WHERE org_id = $1 AND organization_bytes IS NOT NULL FOR NO KEY UPDATE SKIP LOCKED"
        );
        if limited.await?.rows_affected() == 0 {
            return Ok(());
        }
        execute!(self,
            "UPDATE storage_usage SET counted = bytes WHERE org_id = $1 AND space_id = ANY (ARRAY(
                 SELECT space_id FROM storage_usage WHERE org_id = $1 AND bytes <> counted FOR NO KEY UPDATE SKIP LOCKED))").await?;
        execute!(self,
            "UPDATE quotas SET counted_bytes = (SELECT coalesce(sum(counted), 0) FROM storage_usage WHERE org_id = $1) WHERE org_id = $1").await?;
        Ok(())
    }

    /// The spaces in which anything has ever been stored.
    pub async fn spaces_in_use(&mut self) -> Result<Vec<SpaceId>> {
        let found = values!(
            self,
            r#"SELECT space_id AS "id: SpaceId" FROM storage_usage WHERE org_id = $1"#
        );
        Ok(found.await?)
    }
}

impl SpaceTx {
    /// Counts the current revisions of these memories and `other_bytes`, and says which quotas
    /// are then exceeded. An organization may have a space for each of a million people, so all are added
    /// up only if its last count and the growth since are too much.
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
                    CASE WHEN organization_bytes IS NULL THEN false
                    WHEN organization_bytes >= counted_bytes + bytes + (
                        SELECT coalesce(sum(bytes - counted), 0) FROM storage_usage WHERE org_id = $1 AND bytes > counted) THEN false
                    ELSE organization_bytes < bytes +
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
