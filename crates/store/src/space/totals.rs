use cairn_core::{Result, Timestamp};
use sqlx::Row;

use crate::SpaceTx;

#[derive(Clone, Copy, Debug, Default, sqlx::FromRow)]
pub struct Totals {
    /// Counts every passage ever written.
    pub last_passage: i32,
    /// Passages of current revisions.
    pub passages: i32,
    /// Terms in those passages, repeats included.
    pub terms: i64,
    /// Tokens in the memories that are not forgotten.
    pub tokens: i64,
}

impl SpaceTx {
    /// Waits for the space's other writers, and keeps later ones waiting until this transaction
    /// ends. Returns the time by the database's clock, which all servers share.
    pub async fn lock(&mut self) -> Result<Timestamp> {
        let lock = self.query(
            "INSERT INTO space_totals (org_id, space_id) VALUES ($1, $2)
             ON CONFLICT (org_id, space_id) DO UPDATE SET tokens = space_totals.tokens
             RETURNING clock_timestamp()",
        );
        Ok(lock.fetch_one(self.connection()).await?.try_get(0)?)
    }

    pub async fn totals(&mut self) -> Result<Totals> {
        let totals =
            self.query_as("SELECT * FROM space_totals WHERE org_id = $1 AND space_id = $2");
        Ok(totals.fetch_optional(self.connection()).await?.unwrap_or_default())
    }

    pub async fn add_tokens(&mut self, tokens: i64) -> Result<()> {
        let add = self.query(
            "UPDATE space_totals SET tokens = tokens + $3 WHERE org_id = $1 AND space_id = $2",
        );
        add.bind(tokens).execute(self.connection()).await?;
        Ok(())
    }
}
