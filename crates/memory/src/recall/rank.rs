//! Fuses the channels. Each score is measured in its channel's standard deviations over the
//! space, so the channel that tells passages apart more sharply for this query counts more.

use std::collections::HashMap;

use cairn_core::PassageId;
use cairn_store::space::Totals;

use super::words::Matches;

pub(super) struct Ranked {
    pub passage: PassageId,
    pub score: f32,
    pub similarity: Option<f32>,
}

/// Best first; of equals, the one written last.
pub(super) fn fuse(
    matches: &Matches,
    similarities: &[(PassageId, f32)],
    totals: Totals,
) -> Vec<Ranked> {
    let passages = (totals.passages as usize).max(matches.scores.len());
    let (_, word_spread) = mean_and_spread(matches.scores.values().copied(), passages);
    let (usual, spread) = mean_and_spread(similarities.iter().map(|&(_, s)| s), similarities.len());

    let mut ranked: HashMap<PassageId, Ranked> = HashMap::with_capacity(passages);
    for &(passage, similarity) in similarities {
        let score = (similarity - usual) / spread.max(0.05);
        ranked.insert(passage, Ranked { passage, score, similarity: Some(similarity) });
    }
    for (&passage, score) in &matches.scores {
        let entry =
            ranked.entry(passage).or_insert(Ranked { passage, score: 0.0, similarity: None });
        entry.score += score / word_spread.max(0.5);
    }
    let mut ranked: Vec<Ranked> = ranked.into_values().collect();
    ranked.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(b.passage.cmp(&a.passage)));
    ranked
}

/// Over `count` values, of which those not listed are zero.
fn mean_and_spread(values: impl Iterator<Item = f32>, count: usize) -> (f32, f32) {
    let count = count.max(1) as f32;
    let (sum, squares) = values.fold((0.0, 0.0), |(sum, squares), v| (sum + v, squares + v * v));
    let mean = sum / count;
    (mean, (squares / count - mean * mean).max(0.0).sqrt())
}
