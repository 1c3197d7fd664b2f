//! Scores the candidates, and lets the best lend relevance along their threads and links.

use std::collections::{HashMap, HashSet};

use cairn_core::{Result, recall::Signal};
use cairn_store::{Facts, Linked, MemoryKey, PassageKey, SpaceTx};

use super::{
    channels::Channels,
    query::Query,
    signals::{self, Scored},
};

/// The shares of its relevance that a memory lends to those near it in its thread.
const TO_ANSWER: f32 = 0.4;
const TO_PREVIOUS: f32 = 0.16;
const TO_SECOND: f32 = 0.1;
/// The points for the query's words that a memory lacks and those near it have.
const WORDS_NEARBY: f32 = 2.6;
/// How far a memory is drawn up towards the best in its thread.
const TO_THREAD: f32 = 0.4;
/// A memory of this length borrows nothing from its thread.
const SELF_CONTAINED_BYTES: f32 = 450.0;
/// The same towards the best that it is linked to, at each hop.
const TO_LINKED: f32 = 0.7;
/// Links are followed from memories with this share of the best score.
const STRONG_ENOUGH_TO_LINK: f32 = 0.5;
/// How many of the best memories lend.
const LENDERS: usize = 24;
/// How many of a memory's links are followed in each direction.
const LINKS_FOLLOWED: i64 = 50;

struct Ranking<'a> {
    query: &'a Query,
    channels: &'a mut Channels,
    full_words: f32,
    scored: Vec<Scored>,
    places: HashMap<MemoryKey, usize>,
}

/// Best first; of equals, the most recent.
pub(super) async fn rank(
    tx: &mut SpaceTx,
    query: &Query,
    channels: &mut Channels,
) -> Result<Vec<Scored>> {
    let candidates = channels.gather(tx, query).await?;
    let by_words = candidates.iter().filter_map(|facts| channels.words.scores.get(&facts.passage));
    let best_words = by_words.copied().fold(0.0, f32::max);
    let full_words = signals::full_words(channels, best_words);
    let (mut places, mut memories) = (HashMap::new(), Vec::<Vec<Scored>>::new());
    for facts in candidates {
        let place = *places.entry(facts.memory_key()).or_insert(memories.len());
        memories.resize_with(memories.len().max(place + 1), Vec::new);
        memories[place].push(signals::score_alone(query, channels, facts, full_words));
    }
    let scored = memories
        .into_iter()
        .filter_map(|passages| signals::score_together(query, channels, passages))
        .collect();
    let mut ranking = Ranking { query, channels, full_words, scored, places };
    if query.uses(Signal::Thread) {
        ranking.lend_along_threads(tx).await?;
    }
    if query.uses(Signal::Link) {
        ranking.lend_along_links(tx).await?;
    }
    ranking.scored.sort_by_cached_key(signals::order);
    Ok(ranking.scored)
}

impl Ranking<'_> {
    /// The memory's score, made now if it has none.
    fn admit(&mut self, facts: Facts) -> &mut Scored {
        let place = *self.places.entry(facts.memory_key()).or_insert_with(|| {
            self.scored.push(signals::score_alone(
                self.query,
                self.channels,
                facts,
                self.full_words,
            ));
            self.scored.len() - 1
        });
        &mut self.scored[place]
    }

    /// An answer often has none of its question's words, and a relevant thread has more to say.
    async fn lend_along_threads(&mut self, tx: &mut SpaceTx) -> Result<()> {
        let query = self.query;
        let in_threads = self.scored.iter().filter(|one| one.facts.thread.is_some());
        let lenders = lenders(in_threads.map(|one| (&one.facts, one.relevance)));
        if lenders.is_empty() {
            return Ok(());
        }
        let neighbours = tx.neighbours(&lenders, &query.scope).await?;
        let passages: Vec<_> = neighbours.iter().map(|one| one.facts.passage).collect();
        self.channels.meaning.measure(tx, &passages).await?;
        let mut near: HashMap<MemoryKey, (f32, Vec<PassageKey>)> = HashMap::new();
        for neighbour in neighbours {
            let place = self.places[&neighbour.facts.key_beside(neighbour.of)];
            let lender = &self.scored[place];
            let answered =
                (neighbour.places == 1 && lender.facts.asks).then_some(lender.facts.passage);
            let share = match neighbour.places {
                1 => answered.map_or(0.0, |_| TO_ANSWER),
                -1 => TO_PREVIOUS,
                _ => TO_SECOND,
            };
            let (points, passages) = near.entry(neighbour.facts.memory_key()).or_default();
            *points += share * lender.relevance;
            passages.push(lender.facts.passage);

            let asked =
                (neighbour.places == -1 && neighbour.facts.asks).then_some(neighbour.facts.passage);
            let lender = &mut self.scored[place];
            lender.answers = lender.answers.or(asked);
            let borrower = self.admit(neighbour.facts);
            borrower.answers = borrower.answers.or(answered);
        }

        let mut best_in: HashMap<String, f32> = HashMap::new();
        for one in &self.scored {
            if let Some(thread) = &one.facts.thread {
                let best = best_in.entry(thread.clone()).or_default();
                *best = best.max(one.relevance);
            }
        }
        for one in &mut self.scored {
            let best = one.facts.thread.as_ref().map_or(one.relevance, |thread| best_in[thread]);
            let (mut points, lenders) = near.remove(&one.facts.memory_key()).unwrap_or_default();
            if query.uses(Signal::Words) {
                points += WORDS_NEARBY * self.channels.words.missed_by(one.facts.passage, &lenders)
                    / self.full_words;
            }
            points += TO_THREAD * (best - one.relevance);
            // A long memory has a context of its own.
            let need = (1.0 - one.facts.memory_bytes as f32 / SELF_CONTAINED_BYTES).max(0.0);
            one.add(query, Signal::Thread, points * need);
        }
        Ok(())
    }

    /// A memory rises towards the best one linked to it and never past it, so cycles add nothing.
    async fn lend_along_links(&mut self, tx: &mut SpaceTx) -> Result<()> {
        let query = self.query;
        let best = self.scored.iter().map(Scored::score).fold(0.0, f32::max);
        let strong = self.scored.iter().filter(|one| one.score() >= best * STRONG_ENOUGH_TO_LINK);
        let mut risen: HashSet<MemoryKey> = strong.map(|one| one.facts.memory_key()).collect();
        for _ in 0..query.graph_hops {
            let before: HashMap<MemoryKey, f32> =
                risen.drain().map(|id| (id, self.scored[self.places[&id]].score())).collect();
            let worth =
                before.iter().map(|(id, &score)| (&self.scored[self.places[id]].facts, score));
            let lenders = lenders(worth);
            let mut linked = tx.linked(&lenders, LINKS_FOLLOWED, &query.scope).await?;
            let passages: Vec<_> = linked.iter().map(|one| one.facts.passage).collect();
            self.channels.meaning.measure(tx, &passages).await?;

            let lent = |one: &Linked| before[&one.facts.key_beside(one.of)];
            linked.sort_by(|a, b| lent(b).total_cmp(&lent(a)));
            for one in linked {
                let (lent, borrower) = (lent(&one), self.admit(one.facts));
                let gap = lent - borrower.score();
                if gap > 0.0 && !borrower.has(Signal::Link) {
                    borrower.add(query, Signal::Link, TO_LINKED * gap);
                    risen.insert(borrower.facts.memory_key());
                }
            }
        }
        Ok(())
    }
}

/// Those with the most to lend.
fn lenders<'a>(worth: impl Iterator<Item = (&'a Facts, f32)>) -> Vec<&'a Facts> {
    let mut worth: Vec<_> = worth.filter(|(_, points)| *points > 0.0).collect();
    worth.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.memory.cmp(&a.0.memory)));
    worth.into_iter().take(LENDERS).map(|(facts, _)| facts).collect()
}
