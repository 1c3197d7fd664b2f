//! Recall: scores passages by words and by meaning, ranks their memories with further signals, and
//! packs the best for a prompt. One engine serves private memory, runtime memory and domains.

mod bootstrap;
mod candidates;
mod context;
mod meaning;
mod query;
mod ranking;
mod rerank;
mod select;
mod signals;
mod similar;
mod words;

use std::{
    collections::{BTreeSet, HashMap},
    time::Duration,
};

use cairn_core::{
    Caller, Error, MemoryId, PassageId, Result,
    audit::NewEvent,
    recall::{Recall, RecallItem, RecallRequest, Signal},
    space::{Locator, SpaceName},
};
use cairn_policy::Action;
use cairn_store::{Overview, Shown, SpaceTx};
use cairn_text::names;

use self::{candidates::Channels, meaning::Vectors, select::Selection};
use crate::{Memories, links, read::resolve, turns::Turn, workspaces};

pub(crate) use query::Query;

const REPLICA_DEADLINE: Duration = Duration::from_secs(10);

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
        let packed = context::pack(self.items, query.budget, u32::MAX);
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
        let related = links::levels(request.related)?;
        let only_browsing = request.reinforce == Some(false);
        let mut query = Query::new(request)?;
        let _turn = self.turn_for(caller, &query).await?;
        let mut tx = self.open_to_search(caller, Locator::Own(space), &query).await?;
        resolve(&mut tx, &mut query.scope.filter).await?;
        workspaces::update_names(&mut tx, [&mut query.scope.workspace]).await?;
        let mut recall = self.search(&mut tx, &query).await?.answer(&query);

        let ids: Vec<MemoryId> = recall.items.iter().map(|item| item.id).collect();
        for (item, relatives) in
            recall.items.iter_mut().zip(links::relatives(&mut tx, &ids, related).await?)
        {
            item.related = Some(relatives);
        }
        let event = NewEvent::new("memory.recall").in_space(tx.space());
        let mut event = event.listing(recall.items.iter().map(|item| (item.id, item.revision)));
        if only_browsing {
            event.detail["reinforce"] = false.into();
        }
        tx.record(event).await?;
        self.note_recall(caller.org, tx.space());
        tx.commit().await?;
        Ok(recall)
    }

    pub(crate) async fn turn_for(&self, caller: &Caller, query: &Query) -> Result<Option<Turn>> {
        Ok(if query.rerank { Some(self.turns.wait(caller).await?) } else { None })
    }

    pub(crate) async fn open_to_search(
        &self,
        caller: &Caller,
        at: Locator<'_>,
        query: &Query,
    ) -> Result<SpaceTx> {
        if query.rerank && !self.reranker.is_loaded() {
            // The first use may download the model, which no transaction should wait for.
            self.open(caller, at, Action::Read).await?.commit().await?;
            self.reranker.prepare().await;
        }
        self.open(caller, at, Action::Read).await
    }

    pub(crate) async fn search(&self, tx: &mut SpaceTx, query: &Query) -> Result<Found> {
        if let Some(mut copy) = tx.on_replica().await? {
            match tokio::time::timeout(REPLICA_DEADLINE, self.search_in(&mut copy, query)).await {
                Ok(Ok(found)) => return Ok(found),
                _ => {
                    tracing::warn!("a search failed on the replica, and is repeated on the primary")
                }
            }
        }
        self.search_in(tx, query).await
    }

    async fn search_in(&self, tx: &mut SpaceTx, query: &Query) -> Result<Found> {
        let model = self.embedder.model();
        let Overview { totals, centroid, frequent: speakers } =
            tx.overview(model, &names::possible_speakers(&query.text)).await?;
        let large = self.large_spaces.include(totals);
        // The model works on the query while Postgres looks up everything else.
        let look_up = async {
            let channels = Channels::look_up(tx, query, totals, large).await?;
            let vectors = Vectors::of(tx, model, centroid, large).await?;
            Ok::<_, Error>((channels, vectors))
        };
        let embed = async { Ok(self.embed(query, &speakers).await) };
        let (vector, (mut channels, vectors)) = tokio::try_join!(embed, look_up)?;
        let vector = vector.as_deref();

        let mut found = Found { tokens: totals.tokens.unsigned_abs(), ..Found::default() };
        match vector {
            Some(vector) => {
                channels.meaning =
                    vectors.search(tx, vector, meaning::breadth(totals, query.limit)).await?
            }
            None => found.degraded.extend(query.uses(Signal::Meaning).then_some("vector")),
        }
        let mut ranked = ranking::rank(tx, query, &mut channels).await?;
        if query.rerank && !rerank::apply(&self.reranker, tx, query, &mut ranked).await? {
            found.degraded.insert("rerank");
        }

        let mut selection = Selection::new(query, &channels.words, self.min_similarity);
        for batch in ranked.chunks(query.limit + 2) {
            let ids: Vec<PassageId> = batch.iter().map(|one| one.facts.passage).collect();
            let mut shown = read(tx, &ids, query, vector.map(|vector| (model, vector))).await?;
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
        Ok(found)
    }

    /// A query that is put to several spaces is embedded once, unless one has it reworded.
    async fn embed(&self, query: &Query, speakers: &[String]) -> Option<Vec<f32>> {
        let embed = async |text: &str| {
            let vector = self.embedder.embed_query(text).await;
            vector.inspect_err(|error| tracing::warn!(%error, "recalling without vectors")).ok()
        };
        if !query.uses(Signal::Meaning) {
            None
        } else if speakers.is_empty() || !query.uses(Signal::Entity) {
            query.vector.get_or_init(|| embed(&query.text)).await.clone()
        } else {
            embed(&names::in_own_words(&query.text, speakers)).await
        }
    }
}

async fn read(
    tx: &mut SpaceTx,
    ids: &[PassageId],
    query: &Query,
    compared_to: Option<(&str, &[f32])>,
) -> Result<HashMap<PassageId, Shown>> {
    Ok(tx
        .shown(ids, &query.scope, compared_to)
        .await?
        .into_iter()
        .map(|shown| (shown.passage, shown))
        .collect())
}
