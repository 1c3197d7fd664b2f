//! Adds a cross-encoder's opinion to the best scores. Alone it ranks worse than they do.

use cairn_core::{PassageId, Result, recall::Signal};
use cairn_inference::local::OnDemand;
use cairn_store::SpaceTx;

use super::{
    query::Query,
    select::read,
    signals::{self, Scored},
};

/// How many of the best memories it reads, and the points for each unit that it gives.
const RERANKED: usize = 30;
const WEIGHT: f32 = 0.35;
/// About the lowest that it scores, so that being read by it never costs a memory its place.
const FLOOR: f32 = -12.0;

/// What it is to read of the best.
pub(super) async fn texts(
    tx: &mut SpaceTx,
    query: &Query,
    ranked: &[Scored],
) -> Result<Vec<String>> {
    // An answer is read after its question, without which it may say nothing.
    let passages = |one: &Scored| one.answers.into_iter().chain([one.facts.passage]);
    let ids: Vec<PassageId> = ranked.iter().take(RERANKED).flat_map(passages).collect();
    let shown = read(tx, &ids, query, None).await?;
    let text_of = |one: &Scored| {
        let parts = passages(one).filter_map(|id| shown.get(&id));
        let lines = parts.flat_map(|part| part.title.iter().chain([&part.text]));
        lines.map(String::as_str).collect::<Vec<_>>().join("\n")
    };
    Ok(ranked.iter().take(RERANKED).map(text_of).collect())
}

/// Returns whether the opinion could be had.
pub(super) async fn apply(
    reranker: &OnDemand,
    query: &Query,
    texts: Vec<String>,
    ranked: &mut [Scored],
) -> bool {
    let opinions = match reranker.score(query.text.clone(), texts).await {
        Ok(opinions) => opinions,
        Err(error) => {
            tracing::warn!(%error, "recalling without the reranker");
            return false;
        }
    };
    for (one, opinion) in ranked.iter_mut().zip(opinions) {
        one.add(query, Signal::Rerank, WEIGHT * (opinion - FLOOR).max(0.0));
    }
    signals::sort(ranked);
    true
}
