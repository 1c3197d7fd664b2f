//! The caller's scratchpad. Row-level security shows no other, and the statements name it too.

use cairn_core::{Result, Timestamp, scratchpad::Note};
use serde_json::Value;

use crate::{
    kernel::SpaceTx,
    sql::{
        in_space::{execute, rows},
        only,
    },
};

struct NoteRow {
    key: String,
    value: Option<Value>,
    expires_at: Timestamp,
}

impl From<NoteRow> for Note {
    fn from(NoteRow { key, value, expires_at }: NoteRow) -> Self {
        Self { key, value, expires_at, redacted: Vec::new() }
    }
}

impl SpaceTx {
    pub async fn put_note(&mut self, key: &str, value: &Value, seconds: u32) -> Result<Note> {
        let put = rows!(self, NoteRow,
            "INSERT INTO scratchpads (org_id, space_id, key, value, expires_at)
             VALUES ($1, $2, $3, $4, now() + make_interval(secs => $5))
             ON CONFLICT (org_id, space_id, owner_id, key) DO UPDATE SET value = $4, expires_at = excluded.expires_at
             RETURNING key, value, expires_at", key, value, f64::from(seconds));
        only(put.await?).map(Into::into)
    }

    pub async fn note(&mut self, key: &str) -> Result<Option<Note>> {
        let found = rows!(self, NoteRow,
            "SELECT key, value, expires_at FROM scratchpads WHERE org_id = $1 AND space_id = $2 AND expires_at > now()
                AND owner_id = (SELECT coalesce(caller_agent(), caller_member())) AND key = $3", key);
        Ok(found.await?.pop().map(Into::into))
    }

    /// Without their values.
    pub async fn notes(&mut self) -> Result<Vec<Note>> {
        let all = rows!(self, NoteRow,
            "SELECT key, NULL::jsonb AS value, expires_at FROM scratchpads WHERE org_id = $1 AND space_id = $2
                AND expires_at > now() AND owner_id = (SELECT coalesce(caller_agent(), caller_member())) ORDER BY key");
        Ok(all.await?.into_iter().map(Into::into).collect())
    }

    /// Returns whether there was one.
    pub async fn delete_note(&mut self, key: &str) -> Result<bool> {
        let deleted = execute!(
            self,
            "DELETE FROM scratchpads WHERE org_id = $1 AND space_id = $2 AND expires_at > now()
                AND owner_id = (SELECT coalesce(caller_agent(), caller_member())) AND key = $3",
            key
        );
        Ok(deleted.await?.rows_affected() > 0)
    }

    /// The caller's own or, for a job, everyone's.
    pub async fn drop_expired_notes(&mut self) -> Result<()> {
        execute!(
            self,
            "DELETE FROM scratchpads WHERE org_id = $1 AND space_id = $2 AND expires_at <= now()"
        )
        .await?;
        Ok(())
    }
}
