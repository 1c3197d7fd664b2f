//! Which language a text is in, as far as its script and its function words tell.

use std::{collections::HashSet, sync::LazyLock};

use crate::stop_words;

const LANGUAGES: [&str; 16] = [
    "en", "de", "fr", "es", "pt", "it", "nl", "sv", "da", "pl", "tr", "id", "ru", "uk", "zh", "ja",
];
const WORDS_READ: usize = 200;

static COMMON_WORDS: LazyLock<[HashSet<&str>; LANGUAGES.len()]> =
    LazyLock::new(|| LANGUAGES.map(|code| ::stop_words::get(code).iter().copied().collect()));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Language(usize);

impl Language {
    pub const ENGLISH: Self = Self(0);

    /// English, unless there is good evidence of another.
    pub fn of(text: &str) -> Self {
        let words: Vec<String> = text
            .split_whitespace()
            .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase())
            .filter(|word| word.chars().nth(1).is_some())
            .take(WORDS_READ)
            .collect();
        let english = words.iter().filter(|word| stop_words::contains(word)).count();
        let hits = |language: Self| words.iter().filter(|word| language.is_common(word)).count();
        let others = (1..LANGUAGES.len()).rev().map(|place| (hits(Self(place)), Self(place)));
        let (most, best) = others.max_by_key(|(hits, _)| *hits).unwrap_or((0, Self::ENGLISH));
        let letters = || words.iter().flat_map(|word| word.chars()).filter(|c| c.is_alphabetic());
        let other_script = letters().filter(|c| !is_latin(*c)).count() * 2 > letters().count();
        let outnumbers = most >= 2 && most > 3 * english && most * 5 >= words.len();
        if other_script || outnumbers { best } else { Self::ENGLISH }
    }

    /// Whether a word in lower case is too common in it to say what a text is about.
    pub fn is_common(self, word: &str) -> bool {
        COMMON_WORDS[self.0].contains(word)
    }
}

fn is_latin(letter: char) -> bool {
    letter < '\u{250}' || ('\u{1e00}'..='\u{1eff}').contains(&letter)
}

#[test]
fn english_is_told_from_other_languages() {
    for english in [
        "Deploys freeze on Fridays.",
        "pnpm install",
        "José de la Cruz met us at the café",
        "die hard",
    ] {
        assert_eq!(Language::of(english), Language::ENGLISH, "{english}");
    }
    for other in [
        "Die Datenbank wird nachts gesichert.",
        "La base de datos se copia cada noche.",
        "数据库每晚备份",
    ] {
        assert_ne!(Language::of(other), Language::ENGLISH, "{other}");
    }
}
