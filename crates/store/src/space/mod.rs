//! What a space holds: memories, their passages, and the word and vector indexes over those.

mod filter;
mod idempotency;
mod memories;
mod passages;
mod search;
mod totals;
mod vectors;

use cairn_core::{
    Result,
    space::{Space, SpaceName},
};
pub use idempotency::Replay;
pub use memories::MemoryPage;
pub use passages::{NewPassage, StoredPassage};
pub use search::{Candidate, Postings, Scope};
pub use totals::Totals;
pub use vectors::Unembedded;

use crate::{SpaceTx, Tx};

impl Tx {
    /// Finds a space and enters it. Entering grants nothing: row-level security still decides.
    pub async fn enter(mut self, name: &SpaceName) -> Result<Option<(SpaceTx, Space)>> {
        let find = match name {
            SpaceName::Private => self.query_as(
                "SELECT id, kind, member_id, set_config('cairn.space', id::text, true) FROM spaces
                 WHERE org_id = $1 AND member_id = caller_member() AND kind = 'private'",
            ),
        };
        let space: Option<Space> = find.fetch_optional(self.connection()).await?;
        Ok(space.map(|space| (SpaceTx { tx: self, space: space.id }, space)))
    }

    /// The spaces that the caller might have access to.
    pub async fn spaces(&mut self) -> Result<Vec<Space>> {
        let own = self.query_as("SELECT id, kind, member_id FROM spaces WHERE org_id = $1 AND member_id = caller_member()");
        Ok(own.fetch_all(self.connection()).await?)
    }
}
