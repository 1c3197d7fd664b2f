use cairn_core::{Error, Result, Timestamp};

use crate::{
    kernel::SpaceTx,
    sql::in_space::{execute, rows, values},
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
    /// What [`Self::lock`] does not find, once it has waited.
    pub const JUST_GONE: &str = "resource: it has just been deleted, or access to it has ended";

    /// Waits for the space's other writers, and keeps later ones waiting until this transaction
    /// ends. Returns the time by the database's clock, which all servers share.
    pub async fn lock(&mut self) -> Result<Timestamp> {
        let now = values!(self, "SELECT lock_space($1, $2)").await?.pop().flatten();
        now.ok_or(Error::NotFound(Self::JUST_GONE))
    }

    /// Whether [`Self::lock`] will not have to wait.
    pub async fn reserve_lock(&mut self) -> Result<bool> {
        let free = execute!(
            self,
            "SELECT FROM space_totals WHERE org_id = $1 AND space_id = $2 FOR NO KEY UPDATE SKIP LOCKED"
        );
        Ok(free.await?.rows_affected() == 1)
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
