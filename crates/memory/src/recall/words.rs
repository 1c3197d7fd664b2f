//! The word channel: BM25 over the space's own statistics.

use std::collections::HashMap;

use cairn_core::{PassageId, Result};
use cairn_store::{SpaceTx, space::Totals};
use cairn_text::terms;

const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.5;
/// The most postings that one query reads. It only ever binds in a large space.
const POSTINGS_BUDGET: i64 = 30_000;

#[derive(Default)]
pub(super) struct Matches {
    pub scores: HashMap<PassageId, f32>,
    /// The rarity of all the query's terms together, those that the space lacks included.
    pub asked: f32,
    found: Vec<FoundTerm>,
}

struct FoundTerm {
    key: String,
    word: String,
    rarity: f32,
    /// Sorted.
    passages: Vec<PassageId>,
}

impl Matches {
    pub fn words_in(&self, passage: PassageId) -> Vec<&str> {
        self.terms_in(passage).map(|term| term.word.as_str()).collect()
    }

    /// How much of the query a passage holds, from 0 to 1, with rare words counting most.
    pub fn coverage(&self, passage: PassageId) -> f32 {
        self.terms_in(passage).map(|term| term.rarity).sum::<f32>() / self.asked.max(f32::EPSILON)
    }

    /// The passages that hold all of a phrase's terms that were looked up, newest first.
    pub fn holding_all(&self, phrase: &str) -> impl Iterator<Item = PassageId> {
        let keys: Vec<String> = terms::of(phrase).into_iter().map(|term| term.key).collect();
        let lists: Vec<&[PassageId]> = self
            .found
            .iter()
            .filter(|term| keys.contains(&term.key))
            .map(|term| &term.passages[..])
            .collect();
        let rarest = lists.first().copied().unwrap_or_default();
        rarest
            .iter()
            .rev()
            .copied()
            .filter(move |id| lists.iter().all(|list| list.binary_search(id).is_ok()))
    }

    fn terms_in(&self, passage: PassageId) -> impl Iterator<Item = &FoundTerm> {
        self.found.iter().filter(move |term| term.passages.binary_search(&passage).is_ok())
    }
}

pub(super) async fn search(tx: &mut SpaceTx, query: &str, totals: Totals) -> Result<Matches> {
    let terms = terms::of(query);
    let words: HashMap<&str, &str> =
        terms.iter().map(|term| (term.key.as_str(), term.word)).collect();
    let passages = totals.passages.max(1) as f32;
    let average_length = (totals.terms as f32 / passages).max(1.0);
    let rarity_of =
        |holders: f32| (1.0 + (passages - holders + 0.5).max(0.5) / (holders + 0.5)).ln();

    let lists = tx.postings(&words.keys().copied().collect::<Vec<_>>(), POSTINGS_BUDGET).await?;
    let mut matches = Matches {
        asked: (words.len() - lists.len()) as f32 * rarity_of(1.0),
        ..Matches::default()
    };
    for postings in lists.into_iter().filter(|postings| !postings.ids.is_empty()) {
        let rarity = rarity_of(postings.passages as f32);
        for ((&id, &frequency), &length) in
            postings.ids.iter().zip(&postings.frequencies).zip(&postings.lengths)
        {
            let frequency = f32::from(frequency);
            let norm = 1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * f32::from(length) / average_length;
            *matches.scores.entry(id).or_default() +=
                rarity * frequency * (SATURATION + 1.0) / (frequency + SATURATION * norm);
        }
        matches.asked += rarity;
        let word = words[postings.term.as_str()].to_owned();
        matches.found.push(FoundTerm { key: postings.term, word, rarity, passages: postings.ids });
    }
    Ok(matches)
}
