//! Bytes stored, and the quotas on them.

use cairn_core::{MemoryId, Result, directory::Storage};

use crate::{SpaceTx, Tx};

/// What one revision counts for.
macro_rules! stored_bytes {
    () => {
        "octet_length(text) + octet_length(metadata::text) + coalesce(octet_length(nullif(observations, '[]')::text), 0)"
    };
}

pub(super) use stored_bytes;

#[derive(Default, sqlx::FromRow)]
pub struct Overrun {
    pub space: bool,
    pub organization: bool,
}

impl SpaceTx {
    /// Counts the current revisions of these memories and `other_bytes`, and says which quotas
    /// are then exceeded.
    pub async fn charge(&mut self, ids: &[MemoryId], other_bytes: usize) -> Result<Overrun> {
        let charge = self.query_as(concat!(
            "WITH charged AS (
                 INSERT INTO storage_usage AS used (org_id, space_id, bytes)
                 SELECT $1, $2, $4 + coalesce(sum((SELECT ", stored_bytes!(), " FROM memories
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

impl Tx {
    pub async fn storage(&mut self) -> Result<Storage> {
        let storage = self.query_as(
            "SELECT (SELECT coalesce(sum(bytes), 0) FROM storage_usage WHERE org_id = $1)::bigint AS used_bytes,
                    organization_bytes AS quota_bytes, space_bytes AS space_quota_bytes
             FROM quotas WHERE org_id = $1",
        );
        Ok(storage.fetch_one(self.connection()).await?)
    }

    pub async fn set_organization_quota(&mut self, bytes: Option<i64>) -> Result<()> {
        let set = self.query(
            "INSERT INTO quotas (org_id, organization_bytes) VALUES ($1, $2)
             ON CONFLICT (org_id) DO UPDATE SET organization_bytes = $2",
        );
        set.bind(bytes).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn set_space_quota(&mut self, bytes: Option<i64>) -> Result<()> {
        self.query("UPDATE quotas SET space_bytes = $2 WHERE org_id = $1")
            .bind(bytes)
            .execute(self.connection())
            .await?;
        Ok(())
    }
}
