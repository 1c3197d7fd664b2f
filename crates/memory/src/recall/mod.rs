//! Recall: scores passages by words and by meaning, ranks their memories with further signals, and
//! packs the best for a prompt. One engine serves private memory, runtime memory and domains.

mod candidates;
mod context;
mod meaning;
mod query;
mod select;
mod signals;
mod words;

use std::collections::{BTreeSet, HashMap};

use cairn_core::{
    Caller, Error, PassageId, Result,
    audit::NewEvent,
    recall::{Recall, RecallItem, RecallRequest, Signal},
    space::{Locator, SpaceName},
};
use cairn_policy::Action;
use cairn_store::{SpaceTx, space::Shown};
pub(crate) use query::Query;

use self::{candidates::Channels, select::Selection, signals::Scored};
use crate::Memories;

/// How many of the best memories the cross-encoder reads, and the points for each unit it gives.
const RERANKED: usize = 40;
const RERANK_WEIGHT: f32 = 0.35;
/// About the lowest that it scores, so that being read by it never costs a memory its place.
const RERANK_FLOOR: f32 = -12.0;

/// What one or more spaces gave.
#[derive(Default)]
pub(crate) struct Found {
    pub items: Vec<RecallItem>,
    /// The size of everything that was searched.
    tokens: u64,
    degraded: BTreeSet<&'static str>,
}

impl Found {
    pub fn merge(&mut self, other: Self) {
        let first = self.items.is_empty();
        self.items.extend(other.items);
        if !first {
            self.items.sort_by(|a, b| b.score.total_cmp(&a.score));
        }
        self.tokens += other.tokens;
        self.degraded.extend(other.degraded);
    }

    pub fn answer(mut self, query: &Query) -> Recall {
        self.items.truncate(query.limit);
        let nothing_relevant = self.items.is_empty();
        let packed = context::pack(self.items, query.budget);
        Recall {
            context: packed.context,
            tokens_used: packed.tokens,
            tokens_saved: self.tokens.saturating_sub(packed.tokens.into()),
            items: packed.items,
            nothing_relevant,
            degraded: self.degraded.into_iter().map(Into::into).collect(),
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
        let recall = found.answer(&query);
        let event = NewEvent::new("memory.recall").in_space(tx.space());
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
        let model = self.embedder.model();
        if query.rerank {
            // The first use may download the model, which no transaction should wait for.
            self.reranker.prepare().await;
        }
        // The model works on the query while Postgres looks up everything else.
        let look_up = async {
            let mut tx = self.open(caller, at, Action::Read).await?;
            let totals = tx.totals().await?;
            let words = words::search(&mut tx, &query.text, totals).await?;
            let channels = Channels::look_up(&mut tx, query, words).await?;
            let centroid = tx.centroid(model).await?;
            Ok::<_, Error>((tx, totals, channels, centroid))
        };
        let embed = async { Ok(query.vector.get_or_init(|| self.embed(query)).await.as_deref()) };
        let (vector, (mut tx, totals, mut channels, centroid)) = tokio::try_join!(embed, look_up)?;

        let mut found = Found { tokens: totals.tokens.unsigned_abs(), ..Found::default() };
        match vector {
            Some(vector) => {
                channels.meaning =
                    meaning::search(&mut tx, model, vector, centroid.as_ref()).await?
            }
            None => found.degraded.extend(query.uses(Signal::Meaning).then_some("vector")),
        }
        let candidates = channels.gather(&mut tx, query).await?;
        let mut ranked = signals::rank(&mut tx, query, &channels, candidates).await?;
        if query.rerank && !self.rerank(&mut tx, query, &mut ranked).await? {
            found.degraded.insert("rerank");
        }

        let mut selection = Selection::new(query, &channels.words, self.min_similarity);
        for batch in ranked.chunks(query.limit + 6) {
            let mut shown = read(&mut tx, batch, model, vector).await?;
            for one in batch {
                if let Some(shown) = shown.remove(&one.facts.passage) {
                    selection.offer(one, shown);
                }
            }
            if selection.is_full() {
                break;
            }
        }
        found.items = selection.finish();
        Ok((tx, found))
    }

    async fn embed(&self, query: &Query) -> Option<Vec<f32>> {
        if !query.uses(Signal::Meaning) {
            return None;
        }
        self.embedder
            .embed_query(&query.text)
            .await
            .inspect_err(|error| tracing::warn!(%error, "recalling without vectors"))
            .ok()
    }

    /// Adds the cross-encoder's opinion to the best scores. Returns whether it could be had.
    async fn rerank(&self, tx: &mut SpaceTx, query: &Query, ranked: &mut [Scored]) -> Result<bool> {
        let best = ranked.len().min(RERANKED);
        let mut shown = read(tx, &ranked[..best], "", None).await?;
        let text_of = |shown: Shown| {
            shown.title.into_iter().chain([shown.text]).collect::<Vec<_>>().join("\n")
        };
        let texts = ranked[..best]
            .iter()
            .map(|one| shown.remove(&one.facts.passage).map(text_of).unwrap_or_default());
        let opinions = match self.reranker.score(query.text.clone(), texts.collect()).await {
            Ok(opinions) => opinions,
            Err(error) => {
                tracing::warn!(%error, "recalling without the reranker");
                return Ok(false);
            }
        };
        for (one, opinion) in ranked.iter_mut().zip(opinions) {
            one.add(query, Signal::Rerank, RERANK_WEIGHT * (opinion - RERANK_FLOOR).max(0.0));
        }
        signals::sort(ranked);
        Ok(true)
    }
}

async fn read(
    tx: &mut SpaceTx,
    ranked: &[Scored],
    model: &str,
    vector: Option<&[f32]>,
) -> Result<HashMap<PassageId, Shown>> {
    let ids: Vec<PassageId> = ranked.iter().map(|one| one.facts.passage).collect();
    Ok(tx
        .shown(&ids, model, vector)
        .await?
        .into_iter()
        .map(|shown| (shown.passage, shown))
        .collect())
}
