//! Finding memories by the keys that applications give them.

use cairn_core::{MemoryId, Result};

use crate::kernel::SpaceTx;

#[derive(sqlx::FromRow)]
pub struct KeyHolder {
    pub id: MemoryId,
    pub workspace: Option<String>,
    pub key: String,
}

impl SpaceTx {
    /// The current memories that have these keys, each in the workspace given with it. The last changed come last.
    pub async fn key_holders(&mut self, keys: &[(Option<&str>, &str)]) -> Result<Vec<KeyHolder>> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let find = self.query_as(composed!(
            "SELECT id, workspace, key FROM (SELECT DISTINCT unnest($3::text[]), unnest($4::text[])) AS asked (within, wanted), LATERAL (
                 SELECT id, workspace, key, updated_at FROM memories m WHERE org_id = $1 AND space_id = $2 AND key = wanted
                    AND forgotten_at IS NULL AND workspace IS NOT DISTINCT FROM within AND ", is_current!(), " OFFSET 0) holder
             ORDER BY updated_at"
        ));
        let (workspaces, keys): (Vec<_>, Vec<_>) = keys.iter().copied().unzip();
        Ok(find.bind(workspaces).bind(keys).fetch_all(self.connection()).await?)
    }

    /// A key that a current memory has in each of two workspaces.
    pub async fn key_in_both(&mut self, one: &str, other: &str) -> Result<Option<String>> {
        let find = self.query_as(composed!(
            "SELECT key FROM memories m WHERE org_id = $1 AND space_id = $2 AND workspace IN ($3, $4) AND key IS NOT NULL AND ",
            is_current!(), " GROUP BY key HAVING min(workspace) <> max(workspace) LIMIT 1"
        ));
        Ok(self.column(find.bind(one).bind(other)).await?.pop())
    }
}
