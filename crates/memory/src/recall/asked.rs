//! The terms of a query, in each of the ways that it can be read.

use std::{collections::BTreeSet, sync::OnceLock};

use cairn_text::{cues, language::Language, spelling, terms};
use foldhash::HashMap;

/// What a word such as "today" counts for.
const FRAMING: f32 = 0.2;
/// The same for a word of the sentences around a question.
const LEADING_UP: f32 = 0.5;
/// A longer query has enough other words to go by.
const MOST_WORDS_FOR_SLIPS: usize = 16;

#[derive(Clone, Default)]
pub(super) struct Asked {
    /// Each term's word, and how much of that it stands for.
    pub terms: HashMap<String, (String, f32)>,
    /// A query is too short to tell its language, so it is read in each that the space has.
    pub whole: Vec<BTreeSet<String>>,
    /// The same for its question alone, if other sentences surround that.
    pub question: Vec<BTreeSet<String>>,
    pub languages: Vec<Language>,
}

impl Asked {
    pub fn new<'a>(text: &'a str, others: &[String]) -> Self {
        let languages = Vec::from_iter(
            [Language::ENGLISH]
                .into_iter()
                .chain(others.iter().map(|term| terms::language_in(term))),
        );
        let mut asked = Self { languages: languages.clone(), ..Self::default() };
        // "Der" is rare among passages that were taken for English, and says nothing there either.
        let readings =
            Vec::from_iter(languages.iter().map(|&language| terms::read_as(language, text)));
        let words =
            |terms: &[terms::Term<'a>]| BTreeSet::from_iter(terms.iter().map(|term| term.word));
        let content =
            readings.iter().map(|terms| words(terms)).min_by_key(BTreeSet::len).unwrap_or_default();
        let question = cues::question_in(text);
        let is_a_question = question.is_some_and(|it| it.trim_end().ends_with('?'));
        for (language, mut all) in languages.into_iter().zip(readings) {
            all.retain(|term| content.contains(term.word));
            let has_more = all.iter().any(|term| !cues::only_frames(term.word));
            let counts = |term: &terms::Term| !(has_more && cues::only_frames(term.word));
            let keys = |terms: Vec<terms::Term>| {
                BTreeSet::from_iter(terms.into_iter().filter(counts).map(|term| term.key))
            };
            let (whole, question) =
                (keys(all.clone()), question.map(|it| keys(terms::read_as(language, it))));
            // "Any ideas?" is no question by itself.
            let question = question.filter(|keys| keys.len() > 1 && keys.is_subset(&whole));
            for term in &all {
                let leads_up = question.as_ref().is_some_and(|keys| !keys.contains(&term.key));
                let worth = if !counts(term) {
                    FRAMING
                } else if leads_up && is_a_question {
                    LEADING_UP
                } else {
                    1.0
                };
                let share = term.share * worth;
                if asked.terms.get(&term.key).is_none_or(|(_, other)| *other <= share) {
                    asked.terms.insert(term.key.clone(), (term.word.into(), share));
                }
            }
            asked.question.extend(question);
            asked.whole.push(whole);
        }
        asked
    }

    pub fn readings(&self) -> impl Iterator<Item = &BTreeSet<String>> {
        self.whole.iter().chain(&self.question)
    }

    /// Reads a slip as the term that was meant.
    pub fn replace(&mut self, slip: &str, meant: &str) {
        let Some(word) = self.terms.remove(slip) else { return };
        self.terms.insert(meant.into(), word);
        for reading in self.whole.iter_mut().chain(&mut self.question) {
            if reading.remove(slip) {
                reading.insert(meant.into());
            }
        }
    }

    /// Whether a space has a term's word, in any language.
    pub fn has_word_of(&self, key: &str, has: impl Fn(&str) -> bool) -> bool {
        let word = self.terms.get(key).map(|(word, _)| word);
        self.terms.iter().any(|(key, (other, _))| Some(other) == word && has(key))
    }
}

/// A query's rare words, each with the terms that it may be a slip for. They are worked out when first needed.
#[derive(Default)]
pub(super) struct Slips(OnceLock<Vec<(String, BTreeSet<String>)>>);

impl Slips {
    pub fn of(&self, text: &str) -> &[(String, BTreeSet<String>)] {
        self.0.get_or_init(|| {
            let all = Some(terms::of(text))
                .filter(|all| all.len() <= MOST_WORDS_FOR_SLIPS)
                .unwrap_or_default();
            let slips = all.into_iter().map(|term| (term.key, spelling::neighbours(term.word)));
            slips.filter(|(_, neighbours)| !neighbours.is_empty()).collect()
        })
    }
}
