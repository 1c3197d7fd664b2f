//! What is known of each page, file and listing in a connected source.

use cairn_core::{ConnectionId, MemoryId, Result};
use serde::Serialize;
use serde_json::Value;
use sqlx::types::Json;

use crate::SpaceTx;

#[derive(Clone, Default, Serialize, sqlx::FromRow)]
pub struct SyncItem {
    pub key: String,
    pub is_listing: bool,
    pub version: Option<String>,
    pub memory_ids: Vec<MemoryId>,
    pub gone: bool,
    pub done_in: i32,
    pub cursor: Option<Value>,
    pub attempts: i32,
}

impl SpaceTx {
    pub async fn all_sync_items(&mut self, connection: ConnectionId) -> Result<Vec<SyncItem>> {
        let all = self.query_as(
            "SELECT * FROM sync_items WHERE org_id = $1 AND space_id = $2 AND connection_id = $3",
        );
        Ok(all.bind(connection).fetch_all(self.connection()).await?)
    }

    /// One for each key, in their order. Those that are not stored are blank.
    pub async fn sync_items(
        &mut self,
        connection: ConnectionId,
        keys: &[&str],
    ) -> Result<Vec<SyncItem>> {
        let find = self.query_as(
            "SELECT i.* FROM unnest($4::text[]) AS wanted, LATERAL (
                 SELECT * FROM sync_items WHERE org_id = $1 AND space_id = $2 AND connection_id = $3 AND key = wanted LIMIT 1) i",
        );
        let found: Vec<SyncItem> =
            find.bind(connection).bind(keys).fetch_all(self.connection()).await?;
        let of_key = |key: &&str| {
            found
                .iter()
                .find(|item| item.key == *key)
                .cloned()
                .unwrap_or(SyncItem { key: (*key).into(), ..SyncItem::default() })
        };
        Ok(keys.iter().map(of_key).collect())
    }

    /// What this run has yet to deal with. Listings come first, and then what has waited longest.
    pub async fn next_sync_item(
        &mut self,
        connection: ConnectionId,
        run: i32,
    ) -> Result<Option<SyncItem>> {
        let next = self.query_as(
            "SELECT i.* FROM unnest('{true, false}'::boolean[]) AS listing, LATERAL (
                 SELECT * FROM sync_items WHERE org_id = $1 AND space_id = $2 AND connection_id = $3
                    AND is_listing = listing AND done_in < $4 AND NOT gone ORDER BY done_in LIMIT 1) i
             ORDER BY listing DESC LIMIT 1",
        );
        Ok(next.bind(connection).bind(run).fetch_optional(self.connection()).await?)
    }

    /// No two may have the same key.
    pub async fn save_sync_items(
        &mut self,
        connection: ConnectionId,
        items: &[SyncItem],
    ) -> Result<()> {
        let save = self.query(
            "INSERT INTO sync_items (org_id, space_id, connection_id, key, is_listing, version, memory_ids, gone, done_in, cursor, attempts)
             SELECT $1, $2, $3, key, is_listing, version, memory_ids, gone, done_in, cursor, attempts
             FROM jsonb_populate_recordset(NULL::sync_items, $4)
             ON CONFLICT (org_id, space_id, connection_id, key) DO UPDATE SET (version, memory_ids, gone, done_in, cursor, attempts) =
                 (excluded.version, excluded.memory_ids, excluded.gone, excluded.done_in, excluded.cursor, excluded.attempts)",
        );
        save.bind(connection).bind(Json(items)).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn delete_sync_items(
        &mut self,
        connection: ConnectionId,
        keys: &[String],
    ) -> Result<()> {
        let delete = self.query("DELETE FROM sync_items WHERE org_id = $1 AND space_id = $2 AND connection_id = $3 AND key = ANY($4)");
        delete.bind(connection).bind(keys).execute(self.connection()).await?;
        Ok(())
    }
}
