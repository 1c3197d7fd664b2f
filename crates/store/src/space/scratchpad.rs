//! The caller's scratchpad. Row-level security shows no other, and the statements name it too.

use cairn_core::{Result, scratchpad::Note};
use serde_json::Value;

use crate::SpaceTx;

macro_rules! own {
    () => {
        " FROM scratchpads WHERE org_id = $1 AND space_id = $2 AND expires_at > now()
            AND owner_id = (SELECT coalesce(caller_agent(), caller_member()))"
    };
}

impl SpaceTx {
    pub async fn put_note(&mut self, key: &str, value: &Value, seconds: u32) -> Result<Note> {
        let put = self.query_as(
            "INSERT INTO scratchpads (org_id, space_id, key, value, expires_at)
             VALUES ($1, $2, $3, $4, now() + make_interval(secs => $5))
             ON CONFLICT (org_id, space_id, owner_id, key) DO UPDATE SET value = $4, expires_at = excluded.expires_at
             RETURNING *",
        );
        Ok(put.bind(key).bind(value).bind(f64::from(seconds)).fetch_one(self.connection()).await?)
    }

    pub async fn note(&mut self, key: &str) -> Result<Option<Note>> {
        let one = self.query_as(concat!("SELECT *", own!(), " AND key = $3"));
        Ok(one.bind(key).fetch_optional(self.connection()).await?)
    }

    /// Without their values.
    pub async fn notes(&mut self) -> Result<Vec<Note>> {
        let all = self.query_as(concat!(
            "SELECT key, NULL::jsonb AS value, expires_at",
            own!(),
            " ORDER BY key"
        ));
        Ok(all.fetch_all(self.connection()).await?)
    }

    /// Returns whether there was one.
    pub async fn delete_note(&mut self, key: &str) -> Result<bool> {
        let delete = self.query(concat!("DELETE", own!(), " AND key = $3"));
        Ok(delete.bind(key).execute(self.connection()).await?.rows_affected() > 0)
    }

    /// The caller's own or, for a job, everyone's.
    pub async fn drop_expired_notes(&mut self) -> Result<()> {
        let drop = self.query(
            "DELETE FROM scratchpads WHERE org_id = $1 AND space_id = $2 AND expires_at <= now()",
        );
        drop.execute(self.connection()).await?;
        Ok(())
    }
}
