//! Finds the decisions, preferences, procedures, fixes and facts in English text, with no language model.
//!
//! A fact is one or two sentences as they were written. A small linear model scores each sentence;
//! docs/benchmarks.md has its precision and recall.

mod cues;
mod features;
mod model;
mod sentences;
#[cfg(test)]
mod tests;

use self::features::{Candidate, candidates};
use crate::terms;

const MOST_BYTES: usize = 700;
/// How likely the best sentence of a message must be to be a fact, and how likely any other.
const BEST: f32 = 0.55;
const OTHER: f32 = 0.8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    pub kind: &'static str,
    pub text: String,
}

/// The facts in what a person said, and in the reply to it.
pub fn of_turn(prompt: &str, response: &str) -> Vec<Fact> {
    candidates(prompt, response).iter().flat_map(|message| of_message(message)).collect()
}

fn of_message(sentences: &[Candidate]) -> Vec<Fact> {
    let sentences =
        sentences.rsplit(|sentence| sentence.has("RETRACTION")).next().unwrap_or_default();
    let verified = sentences.iter().any(|one| one.has("REMEDIED"))
        && !sentences.iter().any(|one| one.has("UNSURE") || one.has("UNSOLVED"));
    let likelihoods: Vec<f32> =
        sentences.iter().map(|sentence| likelihood(sentence, verified)).collect();
    let best = likelihoods.iter().copied().fold(BEST, f32::max);
    let mut facts = Vec::new();
    let mut rest = sentences.iter().zip(likelihoods).peekable();
    while let Some((sentence, likelihood)) = rest.next() {
        if likelihood < best.min(OTHER) {
            continue;
        }
        let (kind, mut text) = (kind_of(sentence), sentence.text.clone());
        // A cause is of little use without its remedy.
        let remedy = |(next, _): &(&Candidate, f32)| {
            kind == "fix" && next.has("REMEDY") && text.len() + next.text.len() < MOST_BYTES
        };
        if let Some((next, _)) = rest.next_if(remedy) {
            text.extend([" ", &next.text]);
        }
        facts.push(Fact { kind, text });
    }
    facts
}

/// `verified` says that its message reports a fix that worked.
fn likelihood(sentence: &Candidate, verified: bool) -> f32 {
    let stands_alone = !sentence.has("DEPENDENT")
        && !sentence.text.ends_with('?')
        && terms::of(&sentence.text).len() >= 2;
    // These are facts however short, and the model has learnt that few short sentences are.
    let standing = sentence.has("PERSONAL")
        || sentence.has("DECLARED")
        || (sentence.has("RECURRING") && !sentence.has("ERRAND"));
    let plainly_stated = sentence.by_person
        && standing
        && !["UNSURE", "PASSING", "QUOTED"].iter().any(|cue| sentence.has(cue));
    match () {
        () if !stands_alone || sentence.text.len() > MOST_BYTES => 0.0,
        () if plainly_stated || (verified && sentence.has("DIAGNOSIS")) => {
            model::likelihood(&sentence.features).max(OTHER)
        }
        () => model::likelihood(&sentence.features),
    }
}

fn kind_of(sentence: &Candidate) -> &'static str {
    let kinds = [
        ("procedural", sentence.has("PROCEDURE")),
        ("fix", sentence.has("CAUSE") && (!sentence.by_person || sentence.has("REMEDIED"))),
        ("decision", sentence.has("DECISION")),
        ("preference", sentence.has("PREFERENCE")),
    ];
    kinds.into_iter().find_map(|(kind, fits)| fits.then_some(kind)).unwrap_or("semantic")
}

/// Whether a sentence says little more than a note that is kept already, as an agent does that has been given the note.
pub fn echoes(sentence: &str, note: &str) -> bool {
    const ADDED_TERMS: usize = 5;
    let keys = |text| {
        terms::of(text).into_iter().map(|term| term.key).collect::<std::collections::HashSet<_>>()
    };
    let (said, kept) = (keys(sentence), keys(note));
    let shared = said.intersection(&kept).count();
    let same_sense = cues::REVERSAL.is_match(sentence) == cues::REVERSAL.is_match(note);
    let new_number = said.difference(&kept).any(|term| term.contains(char::is_numeric));
    kept.len() >= 2
        && shared * 10 >= kept.len() * 9
        && said.len() - shared <= ADDED_TERMS
        && same_sense
        && !new_number
}
