//! Walks the ranked passages until it has enough different memories that are in scope.

use std::collections::{HashMap, HashSet};

use cairn_core::{Result, memory::Review, recall::RecallItem};
use cairn_store::{
    SpaceTx,
    space::{Candidate, Scope},
};

use super::{rank::Ranked, words::Matches};

pub(super) async fn best(
    tx: &mut SpaceTx,
    mut ranked: &[Ranked],
    matches: &Matches,
    scope: &Scope,
    limit: usize,
) -> Result<Vec<RecallItem>> {
    let mut items: Vec<RecallItem> = Vec::new();
    let mut seen = HashSet::new();
    let mut place_of_text: HashMap<String, usize> = HashMap::new();
    let mut step = limit * 2;

    while items.len() < limit && !ranked.is_empty() {
        let (batch, rest) = ranked.split_at(step.min(ranked.len()));
        (ranked, step) = (rest, (step * 4).min(4096));
        let by_id: HashMap<_, _> = batch.iter().map(|ranked| (ranked.passage, ranked)).collect();
        let ids: Vec<_> = batch.iter().map(|ranked| ranked.passage).collect();

        for candidate in tx.candidates(&ids, scope).await? {
            if !seen.insert(candidate.memory) {
                continue;
            }
            let wording = wording(&candidate);
            let item = item(by_id[&candidate.passage], candidate, matches);
            match place_of_text.get(&wording) {
                Some(&place) => fold(&mut items[place], item),
                None => {
                    place_of_text.insert(wording, items.len());
                    items.push(item);
                }
            }
        }
    }
    items.truncate(limit);
    Ok(items)
}

/// What two passages share if they differ only in case, spacing or a final full stop.
fn wording(candidate: &Candidate) -> String {
    let text = candidate.text.trim_end_matches(['.', '!']);
    let words = candidate
        .title
        .iter()
        .flat_map(|title| title.split_whitespace())
        .chain(text.split_whitespace());
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}

/// A reviewed memory is never hidden behind an unreviewed copy.
fn fold(kept: &mut RecallItem, mut copy: RecallItem) {
    if copy.review == Review::Reviewed && kept.review != Review::Reviewed {
        copy.score = kept.score;
        copy.duplicates = std::mem::take(&mut kept.duplicates);
        std::mem::swap(kept, &mut copy);
    }
    kept.duplicates.push(copy.id);
}

fn item(ranked: &Ranked, candidate: Candidate, matches: &Matches) -> RecallItem {
    let words = matches.words_in(ranked.passage);
    let by_words = (!words.is_empty()).then(|| format!("words: {}", words.join(", ")));
    let by_meaning =
        ranked.similarity.map(|similarity| format!("meaning: similarity {similarity:.2}"));
    RecallItem {
        id: candidate.memory,
        revision: candidate.revision,
        citation: 0,
        title: candidate.title,
        domain: None,
        heading: candidate.heading,
        text: candidate.text,
        score: ranked.score,
        why: by_words.into_iter().chain(by_meaning).collect(),
        kind: candidate.kind,
        review: candidate.review,
        status: candidate.status,
        workspace: candidate.workspace,
        observed_at: candidate.observed_at,
        duplicates: Vec::new(),
    }
}
