//! Recall: scores passages by words and by meaning, picks the best, and packs them for a prompt.

mod context;
mod rank;
mod select;
mod words;

use cairn_core::{
    Caller, Error, Result,
    audit::NewEvent,
    input, limits,
    memory::{Filter, Review, Status},
    recall::{Recall, RecallRequest},
    space::SpaceName,
};
use cairn_policy::Action;
use cairn_store::space::Scope;
use serde_json::json;

use crate::Memories;

const DEFAULT_LIMIT: u32 = 10;
const DEFAULT_TOKEN_BUDGET: u32 = 4000;

impl Memories {
    pub async fn recall(
        &self,
        caller: &Caller,
        space: &SpaceName,
        request: RecallRequest,
    ) -> Result<Recall> {
        let query = input::text("query", &request.query, limits::QUERY_BYTES)?;
        let limit = input::within(
            "limit",
            request.limit.unwrap_or(DEFAULT_LIMIT),
            1..=limits::RECALL_ITEMS,
        )?;
        let budget = input::within(
            "token_budget",
            request.token_budget.unwrap_or(DEFAULT_TOKEN_BUDGET),
            1..=u32::MAX,
        )?;
        let scope = Scope {
            filter: Filter {
                status: vec![Status::Active, Status::Canonical],
                review: vec![Review::Unreviewed, Review::Reviewed],
                ..Filter::default()
            },
            workspace: input::optional_line("workspace", request.workspace, limits::KEY_CHARS)?,
        };

        // The model works on the query while Postgres looks up its words.
        let by_words = async {
            let mut tx = self.open(caller, space, Action::Read).await?;
            let totals = tx.totals().await?;
            let matches = words::search(&mut tx, &query, totals).await?;
            Ok::<_, Error>((tx, totals, matches))
        };
        let (embedded, by_words) = tokio::join!(self.embedder.embed_query(&query), by_words);
        let (mut tx, totals, matches) = by_words?;

        let mut degraded = Vec::new();
        let similarities = match embedded {
            Ok(vector) => tx.similarities(self.embedder.model(), &vector).await?,
            Err(error) => {
                tracing::warn!(%error, "recalling without vectors");
                degraded.push("vector".to_owned());
                Vec::new()
            }
        };

        let ranked = rank::fuse(&matches, &similarities, totals);
        let items = select::best(&mut tx, &ranked, &matches, &scope, limit as usize).await?;
        let packed = context::pack(items, budget);

        let given: Vec<_> =
            packed.items.iter().map(|item| json!([item.id, item.revision])).collect();
        let event = NewEvent::new("memory.recall").in_space(tx.space());
        tx.record(event.with(json!({ "given": given }))).await?;
        tx.commit().await?;

        Ok(Recall {
            context: packed.context,
            tokens_used: packed.tokens,
            tokens_saved: totals.tokens.unsigned_abs().saturating_sub(packed.tokens.into()),
            items: packed.items,
            degraded,
        })
    }
}
