//! Reads the best-ranked memories of each space, and keeps those that are relevant and differ.

use std::collections::HashMap;

use cairn_core::{MemoryId, Result, SpaceId, memory::Review, recall::Signal, workspace};
use cairn_store::{PassageKey, Shown, SpaceTx};

use super::{
    channels::Channels,
    query::Query,
    relevance::{Bar, Relevance},
    signals::{self, Scored},
};
use crate::models::SearchModel;

/// So many more than were asked for get a second look.
const SPARE: usize = 14;
/// Another passage of a document is shown if it has this share of the best one's relevance,
const NEARLY_AS_RELEVANT: f32 = 0.75;
/// or half of that and this share of the query that those before it lack.
const ADDS_WORDS: f32 = 0.15;

pub(super) struct Candidate {
    pub space: SpaceId,
    pub scored: Scored,
    pub shown: Shown,
    /// A document's other matching passages, best first.
    pub more: Vec<Shown>,
    /// The question before it in its thread, for the reranker.
    pub question: Option<String>,
    pub words: Vec<String>,
    pub similarity: Option<f32>,
    /// `None` unless the model knows its language.
    pub vector: Option<Vec<f32>>,
    pub is_convincing: bool,
    /// The memories that say the same and were folded into it.
    pub duplicates: Vec<MemoryId>,
}

/// One space's part in a shortlist.
pub(super) struct Ranked<'a> {
    pub query: &'a Query,
    pub channels: &'a Channels,
    pub scored: &'a [Scored],
    /// The embedder, and its vector for the query.
    pub compared_to: Option<(&'a SearchModel, &'a [f32])>,
}

pub(super) struct Shortlist {
    bar: Bar,
    wanted: usize,
    reranks: bool,
    by_wording: HashMap<String, Candidate>,
}

impl Shortlist {
    /// `reranked` is how many the reranker will read, if it is used.
    pub fn new(query: &Query, bar: Bar, reranked: Option<usize>) -> Self {
        let wanted = query.limit.max(reranked.unwrap_or_default());
        Self { bar, wanted, reranks: reranked.is_some(), by_wording: HashMap::new() }
    }

    pub async fn read(&mut self, tx: &mut SpaceTx, ranked: Ranked<'_>) -> Result<()> {
        let Ranked { query, channels, scored, compared_to } = ranked;
        if gets_a_second_look(query, &scored[..scored.len().min(query.limit)]) {
            self.wanted = self.wanted.max(query.limit + SPARE);
        }
        for batch in scored.chunks(self.wanted) {
            let least = self.least_score();
            let batch = batch.iter().filter(|one| one.score() >= least);
            let batch = Vec::from_iter(batch.map(|one| {
                (
                    one,
                    also_shown(query, channels, one, one.facts.passage == scored[0].facts.passage),
                )
            }));
            let question = |one: &Scored| one.answers.filter(|_| self.reranks);
            let passages = batch.iter().flat_map(|(one, more)| {
                more.iter().copied().chain(question(one)).chain([one.facts.passage])
            });
            let ids = Vec::from_iter(passages);
            if ids.is_empty() {
                break;
            }
            let read =
                tx.shown(&ids, &query.scope, compared_to.map(|(model, _)| model.name())).await?;
            let mut read: HashMap<_, _> =
                read.into_iter().map(|shown| (shown.passage, shown)).collect();
            let questions = Vec::from_iter(
                batch.iter().map(|(one, _)| Some(read.get(&question(one)?)?.text.clone())),
            );
            for ((one, more), question) in batch.into_iter().zip(questions) {
                let Some(shown) =
                    read.remove(&one.facts.passage).filter(|shown| applies(query, shown))
                else {
                    continue;
                };
                let vector = shown.vector();
                let similarity = vector.as_ref().zip(compared_to).map(|(own, (model, asked))| {
                    // As the model in use would put it.
                    self.bar.scale.of_default(model.scale.to_default(product(own, asked)))
                });
                let is_understood = channels.understood.include(one.facts.language.as_deref());
                let relevance =
                    self.bar.judge(query, channels, one, similarity.filter(|_| is_understood));
                if relevance != Relevance::None {
                    self.add(Candidate {
                        space: tx.space_of(shown.passage),
                        scored: one.clone(),
                        more: more.iter().filter_map(|id| read.remove(id)).collect(),
                        question,
                        words: channels
                            .words
                            .words_in(shown.passage)
                            .into_iter()
                            .map(Into::into)
                            .collect(),
                        shown,
                        similarity,
                        vector: vector.filter(|_| is_understood),
                        is_convincing: relevance == Relevance::Convincing,
                        duplicates: Vec::new(),
                    });
                }
            }
            if self.by_wording.len() >= query.limit {
                break;
            }
        }
        Ok(())
    }

    /// Best first. Nothing, unless at least one is convincing.
    pub fn finish(self) -> Vec<Candidate> {
        let mut all = Vec::from_iter(self.by_wording.into_values());
        all.sort_by_cached_key(|one| (signals::order(&one.scored), one.scored.facts.memory));
        all.truncate(self.wanted);
        if all.iter().any(|one| one.is_convincing) { all } else { Vec::new() }
    }

    /// What a memory needs in order to get on the list.
    fn least_score(&self) -> f32 {
        let mut scores = Vec::from_iter(self.by_wording.values().map(|one| one.scored.score()));
        scores.sort_by(|a, b| b.total_cmp(a));
        scores.get(self.wanted - 1).copied().unwrap_or(f32::MIN)
    }

    /// A copy is folded into the better one, but a reviewed memory is never hidden behind an unreviewed one.
    fn add(&mut self, new: Candidate) {
        let wording = wording(&new.shown);
        let Some(old) = self.by_wording.remove(&wording) else {
            self.by_wording.insert(wording, new);
            return;
        };
        let (mut kept, mut copy) = if signals::order(&new.scored) < signals::order(&old.scored) {
            (new, old)
        } else {
            (old, new)
        };
        if copy.shown.review == Review::Reviewed && kept.shown.review != Review::Reviewed {
            copy.scored.shares = std::mem::take(&mut kept.scored.shares);
            std::mem::swap(&mut kept, &mut copy);
        }
        kept.is_convincing |= copy.is_convincing;
        kept.duplicates.extend(copy.duplicates.into_iter().chain([copy.scored.facts.memory]));
        self.by_wording.insert(wording, kept);
    }
}

/// Whether one that is not among the best yet may be brought up by its date, or by resembling those.
fn gets_a_second_look(query: &Query, best: &[Scored]) -> bool {
    query.wanted_first.is_some()
        || (query.uses(Signal::Feedback) && best.iter().any(|one| one.facts.is_document))
}

pub(super) fn product(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn applies(query: &Query, shown: &Shown) -> bool {
    query.repositories.is_empty()
        || workspace::applies_in(shown.workspace.as_deref(), &query.repositories)
}

/// The passages of a document that are worth showing beside its best, and one more if the cap leaves any out.
fn also_shown(query: &Query, channels: &Channels, one: &Scored, is_best: bool) -> Vec<PassageKey> {
    // A question that matches the best page's introduction is about all of that page.
    let is_about_all = is_best && one.facts.is_introduction;
    let mut chosen = vec![one.facts.passage];
    for &(id, relevance) in
        one.others.iter().filter(|_| one.facts.is_document && query.passages > 1)
    {
        let (share, before) =
            (relevance / one.relevance.max(f32::EPSILON), channels.words.coverage(&chosen));
        let adds_words = query.uses(Signal::Words)
            && channels.words.coverage(&[&chosen[..], &[id]].concat()) >= before + ADDS_WORDS;
        if chosen.len() <= query.passages
            && (is_about_all
                || share >= NEARLY_AS_RELEVANT
                || (adds_words && share >= NEARLY_AS_RELEVANT / 2.0))
        {
            chosen.push(id);
        }
    }
    chosen.split_off(1)
}

/// What two passages share if they differ only in spacing, a final full stop, or capitals that begin
/// words. Any other may matter, as in `-d` and `-D`, and so does a key.
fn wording(shown: &Shown) -> String {
    let text = shown.text.trim_end_matches(['.', '!']);
    let above = shown.title.iter().chain(shown.heading.iter().filter(|_| shown.metadata.is_some()));
    let words = above.flat_map(|line| line.split_whitespace()).chain(text.split_whitespace());
    let is_plain = |word: &str| {
        word.starts_with(char::is_alphabetic)
            && word.chars().count() > 1
            && !word.chars().skip(1).any(char::is_uppercase)
    };
    let words = words.map(|word| if is_plain(word) { word.to_lowercase() } else { word.into() });
    Vec::from_iter(words.chain(shown.key.iter().map(|key| format!("\n{key}")))).join(" ")
}
