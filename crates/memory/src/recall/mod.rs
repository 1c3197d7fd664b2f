//! Recall: scores passages by words and by meaning, picks the best, and packs them for a prompt.
//! One engine serves private memory, runtime memory and domains.

mod context;
mod rank;
mod select;
mod words;

use cairn_core::{
    Caller, Error, Result,
    audit::NewEvent,
    input, limits,
    memory::{Filter, Review, Status},
    recall::{Recall, RecallItem, RecallRequest},
    space::{Locator, SpaceName},
};
use cairn_policy::Action;
use cairn_store::{SpaceTx, space::Scope};
use tokio::sync::OnceCell;

use crate::Memories;

const DEFAULT_LIMIT: u32 = 10;
const DEFAULT_TOKEN_BUDGET: u32 = 4000;

/// A checked request, which can be put to several spaces and is embedded once.
pub(crate) struct Query {
    text: String,
    limit: usize,
    budget: u32,
    scope: Scope,
    vector: OnceCell<Option<Vec<f32>>>,
}

/// What one or more spaces gave.
#[derive(Default)]
pub(crate) struct Found {
    pub items: Vec<RecallItem>,
    /// The size of everything that was searched.
    pub tokens: u64,
}

impl Query {
    pub fn new(request: RecallRequest) -> Result<Self> {
        let filter = Filter {
            status: vec![Status::Active, Status::Canonical],
            review: vec![Review::Unreviewed, Review::Reviewed],
            ..Filter::default()
        };
        Ok(Self {
            text: input::text("query", &request.query, limits::QUERY_BYTES)?,
            limit: input::within(
                "limit",
                request.limit.unwrap_or(DEFAULT_LIMIT),
                1..=limits::RECALL_ITEMS,
            )? as usize,
            budget: input::within(
                "token_budget",
                request.token_budget.unwrap_or(DEFAULT_TOKEN_BUDGET),
                1..=u32::MAX,
            )?,
            scope: Scope {
                filter,
                workspace: input::optional_line("workspace", request.workspace, limits::KEY_CHARS)?,
            },
            vector: OnceCell::new(),
        })
    }

    /// Packs the best of what was found.
    pub fn answer(&self, mut found: Found) -> Recall {
        found.items.sort_by(|a, b| b.score.total_cmp(&a.score));
        found.items.truncate(self.limit);
        let packed = context::pack(found.items, self.budget);

        let without_vector = matches!(self.vector.get(), Some(None));
        Recall {
            context: packed.context,
            tokens_used: packed.tokens,
            tokens_saved: found.tokens.saturating_sub(packed.tokens.into()),
            items: packed.items,
            degraded: Vec::from_iter(without_vector.then(|| "vector".to_owned())),
        }
    }
}

impl Memories {
    pub async fn recall(
        &self,
        caller: &Caller,
        space: &SpaceName,
        request: RecallRequest,
    ) -> Result<Recall> {
        let query = Query::new(request)?;
        let (mut tx, found) = self.search(caller, Locator::Own(space), &query).await?;
        let event = NewEvent::new("memory.recall").in_space(tx.space());
        let recall = query.answer(found);
        tx.record(event.listing(recall.items.iter().map(|item| (item.id, item.revision)))).await?;
        tx.commit().await?;
        Ok(recall)
    }

    pub(crate) async fn search(
        &self,
        caller: &Caller,
        at: Locator<'_>,
        query: &Query,
    ) -> Result<(SpaceTx, Found)> {
        // The model works on the query while Postgres looks up its words.
        let by_words = async {
            let mut tx = self.open(caller, at, Action::Read).await?;
            let totals = tx.totals().await?;
            let matches = words::search(&mut tx, &query.text, totals).await?;
            Ok::<_, Error>((tx, totals, matches))
        };
        let embed = async { Ok(query.vector.get_or_init(|| self.embed_query(&query.text)).await) };
        let (vector, (mut tx, totals, matches)) = tokio::try_join!(embed, by_words)?;

        let similarities = match vector {
            Some(vector) => tx.similarities(self.embedder.model(), vector).await?,
            None => Vec::new(),
        };
        let ranked = rank::fuse(&matches, &similarities, totals);
        let items = select::best(&mut tx, &ranked, &matches, &query.scope, query.limit).await?;
        Ok((tx, Found { items, tokens: totals.tokens.unsigned_abs() }))
    }

    async fn embed_query(&self, text: &str) -> Option<Vec<f32>> {
        self.embedder
            .embed_query(text)
            .await
            .inspect_err(|error| tracing::warn!(%error, "recalling without vectors"))
            .ok()
    }
}
