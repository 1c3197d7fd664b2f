//! The word channel: BM25 over the space's own statistics.

use std::collections::HashMap;

use cairn_core::{PassageId, Result};
use cairn_store::{SpaceTx, space::Totals};
use cairn_text::terms;

const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.75;

pub(super) struct Matches {
    pub scores: HashMap<PassageId, f32>,
    /// Each query word that was found, with the sorted passages that hold it.
    found: Vec<(String, Vec<PassageId>)>,
}

impl Matches {
    pub fn words_in(&self, passage: PassageId) -> Vec<&str> {
        let holds =
            |(_, passages): &&(String, Vec<PassageId>)| passages.binary_search(&passage).is_ok();
        self.found.iter().filter(holds).map(|(word, _)| word.as_str()).collect()
    }
}

pub(super) async fn search(tx: &mut SpaceTx, query: &str, totals: Totals) -> Result<Matches> {
    let terms = terms::of(query);
    let words: HashMap<&str, &str> =
        terms.iter().map(|term| (term.key.as_str(), term.word)).collect();
    let passages = totals.passages.max(1) as f32;
    let average_length = (totals.terms as f32 / passages).max(1.0);

    let mut matches = Matches { scores: HashMap::new(), found: Vec::new() };
    for mut postings in tx.postings(&words.keys().copied().collect::<Vec<_>>()).await? {
        let holders = postings.passages as f32;
        let rarity = (1.0 + (passages - holders + 0.5) / (holders + 0.5)).ln();
        for ((&id, &frequency), &length) in
            postings.ids.iter().zip(&postings.frequencies).zip(&postings.lengths)
        {
            let frequency = f32::from(frequency);
            let norm = 1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * f32::from(length) / average_length;
            *matches.scores.entry(id).or_default() +=
                rarity * frequency * (SATURATION + 1.0) / (frequency + SATURATION * norm);
        }
        postings.ids.sort_unstable();
        matches.found.push((words[postings.term.as_str()].to_owned(), postings.ids));
    }
    Ok(matches)
}
