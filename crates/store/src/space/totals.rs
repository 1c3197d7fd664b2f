use cairn_core::{Result, Timestamp};

use crate::{
    sql::{
        in_space::{execute, rows, values},
        only,
    },
    tx::SpaceTx,
};

#[derive(Clone, Copy, Debug, Default)]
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
        let now = values!(
            self,
            r#"INSERT INTO space_totals (org_id, space_id) VALUES ($1, $2)
             ON CONFLICT (org_id, space_id) DO UPDATE SET tokens = space_totals.tokens
             RETURNING clock_timestamp() AS "now!""#
        );
        only(now.await?)
    }

    pub async fn totals(&mut self) -> Result<Totals> {
        let totals = rows!(
            self,
            Totals,
            "SELECT last_passage, passages, terms, tokens FROM space_totals WHERE org_id = $1 AND space_id = $2"
        );
        Ok(totals.await?.pop().unwrap_or_default())
    }

    pub async fn add_tokens(&mut self, tokens: i64) -> Result<()> {
        execute!(
            self,
            "UPDATE space_totals SET tokens = tokens + $3 WHERE org_id = $1 AND space_id = $2",
            tokens
        )
        .await?;
        Ok(())
    }
}
