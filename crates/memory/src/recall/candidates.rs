//! Narrows a space to the memories worth ranking, each by its best passage.

use std::collections::{HashMap, HashSet};

use cairn_core::{PassageId, Result, recall::Signal};
use cairn_store::{SpaceTx, space::Facts};
use cairn_text::cues;
use chrono::TimeDelta;

use super::{Query, signals, words::Matches};

/// Passages whose facts are read for every query.
const FIRST_LOOK: usize = 96;
/// Passages read for each period or phrase that the query names.
const PER_PERIOD: i64 = 2000;
const PER_PHRASE: usize = 200;

/// What the indexes say of each passage, before any is read.
pub(super) struct Channels {
    pub words: Matches,
    pub meaning: HashMap<PassageId, f32>,
    pub during: HashSet<PassageId>,
    pub with_phrase: HashSet<PassageId>,
}

impl Channels {
    /// Everything but meaning, which has to wait for the model.
    pub async fn look_up(tx: &mut SpaceTx, query: &Query, words: Matches) -> Result<Self> {
        let (mut during, mut with_phrase) = (HashSet::new(), HashSet::new());
        for window in query.windows.iter().filter(|_| query.uses(Signal::Time)) {
            let told_by = window.until + TimeDelta::days(signals::DAYS_TO_TELL as i64);
            during.extend(tx.passages_during(window.from, told_by, PER_PERIOD).await?);
        }
        for phrase in &query.phrases {
            let possible: Vec<PassageId> = words.holding_all(phrase).take(PER_PHRASE).collect();
            for shown in tx.shown(&possible, "", None).await? {
                if shown
                    .title
                    .iter()
                    .chain([&shown.text])
                    .any(|text| cues::wording(text).contains(phrase))
                {
                    with_phrase.insert(shown.passage);
                }
            }
        }
        Ok(Self { words, meaning: HashMap::new(), during, with_phrase })
    }

    /// The best memories in scope. However narrow the scope, there are enough if enough exist.
    pub async fn gather(&self, tx: &mut SpaceTx, query: &Query) -> Result<Vec<Facts>> {
        let mut queue = self.by_promise(query);
        let (mut gathered, mut seen) = (Vec::new(), HashSet::new());
        let mut step = FIRST_LOOK.max(query.limit * 3);
        for round in 0.. {
            // A poor first look means a narrow scope: list what is in it, and read only those.
            if round == 1 {
                let in_scope: HashSet<PassageId> =
                    tx.passages_in(&query.scope).await?.into_iter().collect();
                queue.retain(|(id, _)| in_scope.contains(id));
            }
            let batch = take_best(&mut queue, step);
            let mut found: HashMap<PassageId, Facts> = tx
                .facts(&batch, &query.scope)
                .await?
                .into_iter()
                .map(|facts| (facts.passage, facts))
                .collect();
            gathered.extend(
                batch
                    .iter()
                    .filter_map(|id| found.remove(id))
                    .filter(|facts| seen.insert(facts.memory)),
            );
            if queue.is_empty() || gathered.len() >= query.limit * 2 {
                break;
            }
            step *= 2;
        }
        Ok(gathered)
    }

    fn by_promise(&self, query: &Query) -> Vec<(PassageId, f32)> {
        let best = self.words.scores.values().copied().fold(0.0, f32::max);
        let by_words = self.words.scores.keys().filter(|id| !self.meaning.contains_key(id));
        let by_time = self
            .during
            .iter()
            .filter(|id| !self.meaning.contains_key(id) && !self.words.scores.contains_key(id));
        let all = self.meaning.keys().chain(by_words).chain(by_time);
        all.map(|&id| (id, signals::promise(self, query, id, best))).collect()
    }
}

/// Removes the best from the queue, and returns them in order; of equals, the newest first.
fn take_best(queue: &mut Vec<(PassageId, f32)>, count: usize) -> Vec<PassageId> {
    let worst_first =
        |a: &(PassageId, f32), b: &(PassageId, f32)| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0));
    let cut = queue.len().saturating_sub(count);
    if cut > 0 {
        queue.select_nth_unstable_by(cut, worst_first);
    }
    let mut best = queue.split_off(cut);
    best.sort_unstable_by(worst_first);
    best.into_iter().rev().map(|(id, _)| id).collect()
}
