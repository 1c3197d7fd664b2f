//! The word channel: BM25 over the statistics of all that is searched, and the names that passages mention.

use std::{collections::BTreeSet, sync::Arc};

use cairn_core::Result;
use cairn_store::{PassageKey, Postings, SpaceTx, Totals};
use cairn_text::{names, terms};
use foldhash::HashMap;

use super::{asked::Asked, query::Query};

const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.5;
/// A rare word is weighted more steeply than in textbook BM25.
const STEEPNESS: f32 = 1.5;
const USUAL_PASSAGES: f32 = 500.0;
/// The most postings that one query reads in full. It only ever binds in a large space.
const POSTINGS_BUDGET: usize = 10_000;

/// Of all the spaces in a search together, so that a score does not depend on how they are divided.
#[derive(Default)]
pub(super) struct Statistics {
    pub passages: f32,
    terms: f32,
    holders: HashMap<String, i32>,
}

impl Statistics {
    pub fn add(&mut self, totals: Totals, matches: &Matches) {
        self.passages += totals.passages as f32;
        self.terms += totals.terms as f32;
        for postings in &matches.lists {
            *self.holders.entry(postings.term.clone()).or_default() += postings.passages;
        }
    }

    fn holders(&self, key: &str) -> i32 {
        self.holders.get(key).copied().unwrap_or_default()
    }

    fn rarity(&self, key: &str) -> f32 {
        let holders = self.holders(key).max(1) as f32;
        (1.0 + (self.passages - holders + 0.5).max(0.5) / (holders + 0.5)).ln()
    }

    /// A rarity that takes every space to be of one size, so that storing unrelated notes never changes
    /// whether a note answers a query.
    fn telling(&self, key: &str) -> f32 {
        (1.0 + USUAL_PASSAGES / (self.holders(key).max(1) as f32 + 0.5)).ln()
    }
}

#[derive(Clone, Default)]
pub(super) struct Matches {
    pub scores: HashMap<PassageKey, f32>,
    /// For each passage that mentions names in the query, how telling they are, from 0 to 1.
    pub mentions: HashMap<PassageKey, f32>,
    /// Some postings were left unread.
    pub partial: bool,
    asked: Asked,
    /// As they were read, until they are weighed.
    lists: Vec<Postings>,
    found: Vec<FoundTerm>,
    /// The terms that are too common to read in full.
    unread: Vec<String>,
    statistics: Arc<Statistics>,
}

#[derive(Clone)]
struct FoundTerm {
    key: String,
    /// Sorted.
    passages: Vec<PassageKey>,
    /// What it adds to the score of each.
    points: Vec<f32>,
}

impl Matches {
    pub async fn look_up(tx: &mut SpaceTx, query: &Query, languages: &[String]) -> Result<Self> {
        let (asked, names) =
            (Asked::new(&query.text, languages), names::possible_mentions(&query.text));
        let keys = Vec::from_iter(asked.terms.keys().chain(&names).map(String::as_str));
        let mut lists = tx.postings(&keys, POSTINGS_BUDGET).await?;

        let is_here = |key: &str| lists.iter().any(|list| list.term == key && list.passages > 0);
        let lacks = |key: &str| !asked.has_word_of(key, is_here);
        let slips = if asked.whole[0].iter().any(|key| lacks(key)) {
            query.slips.of(&query.text)
        } else {
            &[]
        };
        let meant = slips.iter().filter(|(key, _)| lacks(key)).flat_map(|(_, meant)| meant);
        let meant =
            Vec::from_iter(meant.filter(|key| !asked.terms.contains_key(*key)).map(String::as_str));
        if !meant.is_empty() {
            lists.append(&mut tx.postings(&meant, POSTINGS_BUDGET).await?);
        }
        Ok(Self { asked, lists, ..Self::default() })
    }

    /// The passages that hold all of a phrase's terms that were read, newest first.
    pub fn holding_all(&self, phrase: &str) -> impl Iterator<Item = PassageKey> {
        self.asked.languages.iter().flat_map(move |&language| {
            let keys =
                Vec::from_iter(terms::read_as(language, phrase).into_iter().map(|term| term.key));
            let lists =
                self.lists.iter().filter(|list| keys.contains(&list.term) && !list.ids.is_empty());
            let lists = Vec::from_iter(lists.map(|list| &list.ids[..]));
            let rarest = lists.first().copied().unwrap_or_default().iter().copied();
            rarest.filter(move |id| {
                lists.iter().all(|list| list.binary_search_by(|other| id.cmp(other)).is_ok())
            })
        })
    }

    /// Scores what was looked up.
    pub fn weigh(&mut self, query: &Query, statistics: Arc<Statistics>) {
        let may_have_slipped = self
            .lists
            .iter()
            .any(|it| !self.asked.terms.contains_key(&it.term) && !names::is_mention(&it.term));
        for (key, meant) in if may_have_slipped { query.slips.of(&query.text) } else { &[] } {
            let likeliest = meant
                .iter()
                .filter(|it| statistics.holders(it) > 0)
                .max_by_key(|it| statistics.holders(it));
            if let Some(meant) = likeliest
                .filter(|_| !self.asked.has_word_of(key, |key| statistics.holders(key) > 0))
            {
                self.asked.replace(key, meant);
            }
        }
        self.statistics = statistics;
        for postings in std::mem::take(&mut self.lists) {
            self.partial |= postings.ids.len() < postings.passages as usize;
            if postings.ids.is_empty() && postings.passages > 0 {
                self.unread.push(postings.term);
            } else {
                self.add(postings);
            }
        }
    }

    /// Counts the commonest terms too, for these passages.
    pub async fn complete(&mut self, tx: &mut SpaceTx, among: &[PassageKey]) -> Result<()> {
        let unread = std::mem::take(&mut self.unread);
        let terms = Vec::from_iter(unread.iter().map(String::as_str));
        if !terms.is_empty() {
            tx.postings_among(&terms, POSTINGS_BUDGET, among)
                .await?
                .into_iter()
                .for_each(|one| self.add(one));
        }
        Ok(())
    }

    /// Begins again, with every term, for these passages alone.
    pub async fn narrow(&mut self, tx: &mut SpaceTx, among: &[PassageKey]) -> Result<()> {
        (self.scores, self.found) = Default::default();
        self.unread = self.asked.terms.keys().cloned().collect();
        self.complete(tx, among).await
    }

    fn add(&mut self, Postings { term: key, ids, frequencies, lengths, .. }: Postings) {
        let statistics = &self.statistics;
        if names::is_mention(&key) {
            let share = statistics.rarity(&key) / statistics.rarity("");
            for id in ids {
                let telling = self.mentions.entry(id).or_default();
                *telling = (*telling + share).min(1.0);
            }
            return;
        }
        let Some((_, share)) = self.asked.terms.get(&key) else { return };
        let average_length = (statistics.terms / statistics.passages.max(1.0)).max(1.0);
        let weight = share * statistics.rarity(&key).powf(STEEPNESS);
        let points = frequencies.into_iter().zip(lengths).rev().map(|(frequency, length)| {
            let frequency = f32::from(frequency);
            let norm = 1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * f32::from(length) / average_length;
            weight * frequency * (SATURATION + 1.0) / (frequency + SATURATION * norm)
        });
        let term =
            FoundTerm { key, passages: ids.into_iter().rev().collect(), points: points.collect() };
        for (&id, points) in term.passages.iter().zip(&term.points) {
            *self.scores.entry(id).or_default() += points;
        }
        self.found.push(term);
    }

    pub fn best_score(&self) -> f32 {
        self.scores.values().copied().fold(0.0, f32::max)
    }

    /// About what a passage with all of the query's terms would score.
    pub fn full_score(&self) -> f32 {
        let weight = |key: &str| self.statistics.rarity(key).powf(STEEPNESS);
        self.asked
            .whole
            .iter()
            .map(|reading| self.sum(reading, weight))
            .reduce(f32::min)
            .unwrap_or_default()
    }

    pub fn words_in(&self, passage: PassageKey) -> Vec<&str> {
        let mut words = Vec::new();
        for word in self.terms_in(&[passage]).map(|key| self.asked.terms[key].0.as_str()) {
            if !words.contains(&word) {
                words.push(word);
            }
        }
        words
    }

    /// How much of the query these passages hold together, from 0 to 1, with rare words counting most.
    pub fn coverage(&self, passages: &[PassageKey]) -> f32 {
        let held = Vec::from_iter(self.terms_in(passages));
        let share =
            |reading| self.share_of(reading, Statistics::telling, |key| held.contains(&key));
        self.asked.readings().map(share).fold(0.0, f32::max)
    }

    /// The share of the query that a passage holds, less the share that nothing searched holds.
    pub fn balance(&self, passage: PassageKey) -> f32 {
        let held = Vec::from_iter(self.terms_in(&[passage]));
        let balance = |reading| {
            self.share_of(reading, Statistics::rarity, |key| held.contains(&key))
                - self
                    .share_of(reading, Statistics::rarity, |key| self.statistics.holders(key) <= 0)
        };
        self.asked.readings().map(balance).fold(-1.0, f32::max)
    }

    /// What the terms that others hold would add to a passage's score.
    pub fn missed_by(&self, passage: PassageKey, others: &[PassageKey]) -> f32 {
        let missed = |term: &FoundTerm| {
            let points = |id| term.passages.binary_search(id).map_or(0.0, |at| term.points[at]);
            (others.iter().map(points).fold(0.0, f32::max) - points(&passage)).max(0.0)
        };
        self.found.iter().map(missed).sum()
    }

    fn share_of(
        &self,
        reading: &BTreeSet<String>,
        weight: fn(&Statistics, &str) -> f32,
        counts: impl Fn(&str) -> bool,
    ) -> f32 {
        let weight = |key: &str| weight(&self.statistics, key);
        self.sum(reading, |key| if counts(key) { weight(key) } else { 0.0 })
            / self.sum(reading, weight).max(f32::EPSILON)
    }

    fn sum(&self, reading: &BTreeSet<String>, weight: impl Fn(&str) -> f32) -> f32 {
        let read = reading.iter().filter(|key| !self.unread.contains(key));
        read.map(|key| self.asked.terms[key].1 * weight(key)).sum()
    }

    fn terms_in<'a>(&'a self, passages: &[PassageKey]) -> impl Iterator<Item = &'a str> + use<'a> {
        let is_held =
            |term: &&FoundTerm| passages.iter().any(|id| term.passages.binary_search(id).is_ok());
        Vec::from_iter(self.found.iter().filter(is_held).map(|term| term.key.as_str())).into_iter()
    }
}
