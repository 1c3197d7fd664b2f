//! Narrows a space to the passages worth ranking.

use cairn_core::Result;
use cairn_store::{Facts, PassageKey, SpaceTx};
use foldhash::{HashMap, HashSet, HashSetExt};

use super::{channels::Channels, narrowing::few_passages, query::Query, signals};

/// Passages whose facts are read for every query.
const FIRST_LOOK: usize = 64;
/// More are read until they are of so many memories for each that was asked for.
const MEMORIES_PER_ITEM: usize = 4;
/// Passages that one channel hands to the other, in a large space.
const FAVOURED: usize = 100;
/// A scope is narrow if fewer than one in this many of the best passages are in it.
const NARROW: usize = 12;
/// Past this many memories, an index lists them no faster than all can be read.
const MOST_LISTED: usize = 100_000;

impl Channels {
    /// The best passages in scope. However narrow the scope, they are of enough memories if enough exist.
    pub async fn gather(&mut self, tx: &mut SpaceTx, query: &Query) -> Result<Vec<Facts>> {
        if let Some(few) = self.among.take() {
            return self.gather_among(tx, query, few).await;
        }
        // Where a channel has seen only a part of the space, it is shown what the others favour.
        if self.meaning.partial || self.words.partial {
            let mut unmeasured = self.by_promise(query);
            let mut measured: Vec<_> =
                unmeasured.extract_if(.., |(id, _)| self.meaning.scores.contains_key(id)).collect();
            let favoured =
                [&mut measured, &mut unmeasured].map(|queue| take_best(queue, FAVOURED)).concat();
            self.meaning.measure(tx, &favoured).await?;
            self.words.complete(tx, &favoured).await?;
        }
        if let Some(gathered) = self.read_best(tx, query, None).await? {
            return Ok(gathered);
        }

        let listed = match self.meaning.partial || self.words.partial {
            true if tx.entered().len() == 1 => few_passages(tx, &query.scope, MOST_LISTED).await?,
            _ => None,
        };
        let among = match listed {
            Some(listed) => listed,
            None => tx.passages_in(&query.scope).await?,
        };
        self.gather_among(tx, query, among).await
    }

    /// `among` has every passage in scope, and maybe others.
    async fn gather_among(
        &mut self,
        tx: &mut SpaceTx,
        query: &Query,
        among: Vec<PassageKey>,
    ) -> Result<Vec<Facts>> {
        self.meaning.measure(tx, &among).await?;
        if self.words.partial {
            self.words.narrow(tx, &among).await?;
        }
        let among = among.into_iter().collect();
        Ok(self.read_best(tx, query, Some(&among)).await?.unwrap_or_default())
    }

    /// Reads passages, the most promising first. Unless it is told which may be in scope, it gives up
    /// when too few of them are.
    async fn read_best(
        &mut self,
        tx: &mut SpaceTx,
        query: &Query,
        in_scope: Option<&HashSet<PassageKey>>,
    ) -> Result<Option<Vec<Facts>>> {
        let mut queue = self.by_promise(query);
        queue.retain(|(id, _)| in_scope.is_none_or(|in_scope| in_scope.contains(id)));
        let (mut gathered, mut seen) = (Vec::new(), HashSet::new());
        let mut step = FIRST_LOOK.max(query.limit * 3);
        while seen.len() < query.limit * MEMORIES_PER_ITEM && !queue.is_empty() {
            let batch = take_best(&mut queue, step);
            let found = tx.facts(&batch, &query.scope).await?;
            if in_scope.is_none() && found.len() * NARROW < batch.len() {
                return Ok(None);
            }
            self.meaning.measure(tx, &batch).await?;
            let mut found: HashMap<_, _> =
                found.into_iter().map(|facts| (facts.passage, facts)).collect();
            let in_order = batch.iter().filter_map(|id| found.remove(id));
            gathered.extend(in_order.inspect(|facts| _ = seen.insert(facts.memory_key())));
            step *= 2;
        }
        let more_unseen = self.meaning.partial || self.words.partial;
        let short = in_scope.is_none() && more_unseen && seen.len() < query.limit;
        Ok((!short).then_some(gathered))
    }

    /// Every passage that an index has offered, with its likely score.
    fn by_promise(&self, query: &Query) -> Vec<(PassageKey, f32)> {
        let (meaning, words) = (&self.meaning.scores, &self.words.scores);
        let full = signals::full_words(self, self.words.best_score());
        let by_words = words.keys().filter(|id| !meaning.contains_key(id));
        let by_time =
            self.during.iter().filter(|id| !meaning.contains_key(id) && !words.contains_key(id));
        let all = meaning.keys().chain(by_words).chain(by_time);
        all.map(|&id| (id, signals::promise(self, query, id, full))).collect()
    }
}

/// Removes the best from the queue, and returns them in order; of equals, the newest first.
fn take_best(queue: &mut Vec<(PassageKey, f32)>, count: usize) -> Vec<PassageKey> {
    let worst_first =
        |a: &(PassageKey, f32), b: &(PassageKey, f32)| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0));
    let cut = queue.len().saturating_sub(count);
    if cut > 0 {
        queue.select_nth_unstable_by(cut, worst_first);
    }
    let mut best = queue.split_off(cut);
    best.sort_unstable_by(worst_first);
    best.into_iter().rev().map(|(id, _)| id).collect()
}
