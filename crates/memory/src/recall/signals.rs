//! A memory's score is a sum of signals.
//!
//! docs/benchmarks.md shows what each signal is worth.

use std::collections::{BTreeMap, HashMap};

use cairn_core::{MemoryId, PassageId, Result, recall::Signal};
use cairn_store::{SpaceTx, space::Facts};
use cairn_text::passages;

use super::{Query, candidates::Channels, query::Window};

const MEANING: f32 = 14.0;
const WORDS: f32 = 6.5;
/// So that an identifier buried in a long text beats a short one that only sounds alike.
const ALL_WORDS: f32 = 3.0;
const PHRASE: f32 = 9.0;
const IN_PERIOD: f32 = 5.0;
const TELLS_WHEN: f32 = 1.5;
const ABOUT_NAME: f32 = 2.0;
const ABOUT_ASKER: f32 = 2.0;
const IN_WORKSPACE: f32 = 0.5;
/// A long memory has many passages with which to match by chance, and a very short one says little.
const PER_LOG_PASSAGES: f32 = -1.25;
const MOST_PASSAGES_HELD_AGAINST: f32 = 12.0;
const PER_LOG_SHORTNESS: f32 = -0.5;
const FULL_LENGTH_TERMS: f32 = 40.0;

/// The shares of its relevance that a memory lends to those near it in its thread.
const TO_NEXT: f32 = 0.08;
const TO_ANSWER: f32 = 0.3;
const TO_PREVIOUS: f32 = 0.18;
const TO_SECOND: f32 = 0.08;
/// How far a memory is drawn up towards the best in its thread.
const TO_THREAD: f32 = 0.3;
/// How many of the best memories lend.
const LENDERS: usize = 24;

/// Things are often written down some days after they happen.
pub(super) const DAYS_TO_TELL: f32 = 5.0;
/// The best match counts in full only if it scores at least this share of what the query asked.
const FULL_MATCH: f32 = 0.4;

pub(super) struct Scored {
    pub facts: Facts,
    pub shares: BTreeMap<Signal, f32>,
    /// Its words and meaning: the part that it can lend.
    relevance: f32,
}

impl Scored {
    pub fn score(&self) -> f32 {
        self.shares.values().sum()
    }

    pub fn has(&self, signal: Signal) -> bool {
        self.shares.contains_key(&signal)
    }

    pub fn add(&mut self, query: &Query, signal: Signal, points: f32) {
        if points != 0.0 && query.uses(signal) {
            *self.shares.entry(signal).or_default() += points;
        }
    }
}

/// A passage's likely score, from the indexes alone.
pub(super) fn promise(channels: &Channels, query: &Query, id: PassageId, best_words: f32) -> f32 {
    let during = if channels.during.contains(&id) { IN_PERIOD / 2.0 } else { 0.0 };
    let shares = channel_shares(channels, id, best_words)
        .into_iter()
        .filter(|(signal, _)| query.uses(*signal));
    during + shares.map(|(_, points)| points).sum::<f32>()
}

/// Scores the candidates and their neighbours. Best first; of equals, the most recent.
pub(super) async fn rank(
    tx: &mut SpaceTx,
    query: &Query,
    channels: &Channels,
    candidates: Vec<Facts>,
) -> Result<Vec<Scored>> {
    let best_words = candidates
        .iter()
        .filter_map(|facts| channels.words.scores.get(&facts.passage))
        .copied()
        .fold(0.0, f32::max);
    let score = |facts| score_alone(query, channels, facts, best_words);
    let mut scored: Vec<Scored> = candidates.into_iter().map(score).collect();
    if query.uses(Signal::Thread) {
        lend_along_threads(tx, query, &mut scored, score).await?;
    }
    sort(&mut scored);
    Ok(scored)
}

pub(super) fn sort(scored: &mut [Scored]) {
    // Rounded, so that the noise in two copies' vectors does not outweigh recency.
    scored.sort_by_cached_key(|one| {
        std::cmp::Reverse((
            (one.score() * 50.0).round() as i32,
            one.facts.observed_at,
            one.facts.passage,
        ))
    });
}

fn channel_shares(channels: &Channels, id: PassageId, best_words: f32) -> [(Signal, f32); 3] {
    let full = best_words.max(FULL_MATCH * channels.words.asked);
    // Until a passage is embedded, its words stand in for its meaning too.
    let awaits_vector = !channels.meaning.is_empty() && !channels.meaning.contains_key(&id);
    let words = if awaits_vector { 2.0 * WORDS } else { WORDS };
    [
        (Signal::Meaning, channels.meaning.get(&id).map_or(0.0, |nearness| MEANING * nearness)),
        (Signal::Words, channels.words.scores.get(&id).map_or(0.0, |score| words * score / full)),
        (Signal::Phrase, if channels.with_phrase.contains(&id) { PHRASE } else { 0.0 }),
    ]
}

fn score_alone(query: &Query, channels: &Channels, facts: Facts, best_words: f32) -> Scored {
    let when = |holds: bool, points: f32| if holds { points } else { 0.0 };
    let passages = (facts.memory_bytes as f32 / passages::MAX_BYTES as f32)
        .ceil()
        .clamp(1.0, MOST_PASSAGES_HELD_AGAINST);
    let length = PER_LOG_PASSAGES * passages.ln();
    let shortness = (FULL_LENGTH_TERMS / (f32::from(facts.length) + 1.0)).max(1.0).ln();
    let in_period = query
        .windows
        .iter()
        .map(|window| window.likelihood * overlap(window, &facts))
        .fold(0.0, f32::max);
    let named = facts.subject.as_ref().is_some_and(|subject| query.names.contains(subject));
    let others = [
        (Signal::Words, when(channels.words.coverage(facts.passage) > 0.99, ALL_WORDS)),
        (Signal::Length, PER_LOG_SHORTNESS * shortness),
        (
            Signal::Time,
            IN_PERIOD * in_period + when(query.asks_when && facts.names_from.is_some(), TELLS_WHEN),
        ),
        (
            Signal::Entity,
            when(named, ABOUT_NAME) + when(query.first_person && facts.first_person, ABOUT_ASKER),
        ),
        (
            Signal::Workspace,
            when(query.scope.workspace.is_some() && facts.has_workspace, IN_WORKSPACE),
        ),
    ];

    let own = channel_shares(channels, facts.passage, best_words);
    let mut scored = Scored { facts, shares: BTreeMap::new(), relevance: 0.0 };
    own.into_iter()
        .chain([(Signal::Length, length)])
        .for_each(|(signal, points)| scored.add(query, signal, points));
    scored.relevance = scored.score().max(0.0);
    others.into_iter().for_each(|(signal, points)| scored.add(query, signal, points));
    scored
}

/// 1 for a memory observed in the window or about it, and less for one observed soon after.
fn overlap(window: &Window, facts: &Facts) -> f32 {
    let about_it = facts.names_from.zip(facts.names_until).is_some_and(|(from, until)| {
        // "Last year" is no answer to a question about one day.
        let comparable = until - from <= (window.days.until - window.days.from) * 7;
        comparable && from < window.days.until && window.days.from < until
    });
    let days_late = (facts.observed_at - window.until).num_minutes() as f32 / 1440.0;
    if about_it || (window.from..window.until).contains(&facts.observed_at) {
        1.0
    } else if (0.0..DAYS_TO_TELL * 2.0).contains(&days_late) {
        0.7 * (-days_late / DAYS_TO_TELL).exp()
    } else {
        0.0
    }
}

/// An answer often has none of its question's words, and a relevant thread has more to say.
async fn lend_along_threads(
    tx: &mut SpaceTx,
    query: &Query,
    scored: &mut Vec<Scored>,
    score: impl Fn(Facts) -> Scored,
) -> Result<()> {
    scored.sort_by(|a, b| b.relevance.total_cmp(&a.relevance));
    let in_threads = scored.iter().filter(|one| one.facts.thread.is_some() && one.relevance > 0.0);
    let lenders: Vec<MemoryId> = in_threads.take(LENDERS).map(|one| one.facts.memory).collect();
    if lenders.is_empty() {
        return Ok(());
    }

    let mut places: HashMap<MemoryId, usize> =
        scored.iter().enumerate().map(|(place, one)| (one.facts.memory, place)).collect();
    for neighbour in tx.neighbours(&lenders, &query.scope).await? {
        let lender = &scored[places[&neighbour.of]];
        let share = match neighbour.places {
            1 if lender.facts.asks => TO_ANSWER,
            1 => TO_NEXT,
            -1 => TO_PREVIOUS,
            _ => TO_SECOND,
        };
        let points = share * lender.relevance;
        let place = *places.entry(neighbour.facts.memory).or_insert_with(|| {
            scored.push(score(neighbour.facts));
            scored.len() - 1
        });
        scored[place].add(query, Signal::Thread, points);
    }

    let mut best_in: HashMap<String, f32> = HashMap::new();
    for one in scored.iter() {
        if let Some(thread) = &one.facts.thread {
            let best = best_in.entry(thread.clone()).or_default();
            *best = best.max(one.relevance);
        }
    }
    for one in scored {
        let best = one.facts.thread.as_ref().map_or(one.relevance, |thread| best_in[thread]);
        one.add(query, Signal::Thread, TO_THREAD * (best - one.relevance));
    }
    Ok(())
}
