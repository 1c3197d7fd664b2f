//! Turns text into the terms that the word index stores and that queries look up.
//!
//! Terms are stored, so a change to what this module yields needs a migration that re-indexes.

use std::ops::RangeInclusive;

use rust_stemmers::Stemmer;
use unicode_normalization::UnicodeNormalization;

use crate::{
    language::{Language, is_latin},
    stop_words,
};

/// Longer terms are cut here, in texts and queries alike.
const MAX_TERM_BYTES: usize = 96;
/// Outside English a word also counts by its first letters. They reach the compounds and endings that a
/// stemmer leaves, and serve the languages that have none.
const FRAGMENT: char = '*';
/// These write a compound as one word, so there a word also counts by each later run of as many letters.
const COMPOUNDING: [&str; 7] = ["de", "nl", "sv", "da", "no", "fi", "hu"];
/// Keeps the stems of other languages apart from English ones.
const FOREIGN: char = '=';
const LATIN_LETTERS: usize = 5;
const OTHER_LETTERS: usize = 4;
/// Some languages' lists of common words also have nouns and verbs, which are mostly longer.
const LONGEST_FUNCTION_WORD: usize = 7;
const CHINESE_PARTICLES: &str = "的了是在吗嗎呢和什么麼哪这這那个個";
/// No word's term starts with it.
const LANGUAGE: char = '~';

#[derive(Clone, Debug, PartialEq)]
pub struct Term<'a> {
    /// Folded and stemmed.
    pub key: String,
    /// As it was written.
    pub word: &'a str,
    /// How much of its word it stands for.
    pub share: f32,
}

impl Term<'_> {
    /// It is a part of a word that has a term of its own.
    pub fn is_fragment(&self) -> bool {
        self.key.starts_with(FRAGMENT)
    }
}

/// The term that every passage in a language other than English has, by which a space knows its languages.
pub fn of_language(language: Language) -> Option<String> {
    (language != Language::ENGLISH).then(|| format!("{LANGUAGE}{}", language.code()))
}

pub fn language_in(term: &str) -> Language {
    Language::with_code(term.trim_start_matches(LANGUAGE))
}

/// As [`read_as`], in English.
pub fn of(text: &str) -> Vec<Term<'_>> {
    read_as(Language::ENGLISH, text)
}

/// The terms of a text, in order and with repeats. Function words count only in a text that has
/// no other words.
pub fn read_as(language: Language, text: &str) -> Vec<Term<'_>> {
    let mut terms = Terms {
        language,
        stemmer: language.stemmer(),
        has_small_letters: text.contains(char::is_lowercase),
        may_name_will: !(text.starts_with("Will ") && text.trim_end().ends_with('?')),
        content: Vec::new(),
        stop: Vec::new(),
    };
    for run in runs(text, is_unspaced) {
        if run.starts_with(is_unspaced) {
            terms.add_unspaced(run);
        } else {
            run.split(|c| !is_word_char(c) && !is_joiner(c) && c != ',')
                .for_each(|token| terms.add_listed(token));
        }
    }
    if terms.content.is_empty() { terms.stop } else { terms.content }
}

/// Folds case, accents, width and ligatures.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    let letters = text.nfkd().filter(|&c| !is_accent(c)).nfc().flat_map(char::to_lowercase);
    for letter in letters {
        match letter {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            '’' => folded.push('\''),
            _ => folded.push(letter),
        }
    }
    folded
}

struct Terms<'a> {
    language: Language,
    stemmer: Option<Stemmer>,
    has_small_letters: bool,
    may_name_will: bool,
    content: Vec<Term<'a>>,
    stop: Vec<Term<'a>>,
}

impl<'a> Terms<'a> {
    /// Scripts without spaces between words are indexed by characters and pairs of them.
    fn add_unspaced(&mut self, run: &'a str) {
        let starts: Vec<usize> = run.char_indices().map(|(at, _)| at).chain([run.len()]).collect();
        for width in [2, 3] {
            for window in starts.windows(width) {
                let part = &run[window[0]..window[width - 1]];
                // Japanese writes its particles and endings in hiragana.
                let is_grammar = part.chars().all(|c| ('\u{3041}'..='\u{3096}').contains(&c))
                    || (width == 2 && CHINESE_PARTICLES.contains(part));
                push(if is_grammar { &mut self.stop } else { &mut self.content }, fold(part), part);
            }
        }
    }

    /// "12,500" is one number, which may also be written 12500, and "a,b" is two words.
    fn add_listed(&mut self, token: &'a str) {
        let token = token.trim_end_matches([',', '.', ':']);
        let mut groups = token.split([',', '.', '\'', '’', '_']);
        let digits = |group: &str, count: RangeInclusive<usize>| {
            count.contains(&group.len()) && group.bytes().all(|b| b.is_ascii_digit())
        };
        let is_grouped = groups.next().is_some_and(|first| digits(first, 1..=3) && first != "0");
        let thousands = Vec::from_iter(groups.clone().take_while(|group| digits(group, 3..=3)));
        // An address has four parts, and a price may end in cents.
        let is_a_number = is_grouped
            && !thousands.is_empty()
            && groups.count() <= thousands.len() + 1
            && token.matches('.').count() < 3;
        if is_a_number {
            let whole = token
                .chars()
                .filter(char::is_ascii_digit)
                .take(token.find(|c: char| !c.is_ascii_digit()).unwrap_or(0) + 3 * thousands.len());
            push(&mut self.content, whole.collect(), token);
        }
        if !is_a_number || !token.contains(',') {
            token.split(',').for_each(|token| self.add_token(token));
        }
    }

    /// An identifier, path, version or error code counts whole and by its parts.
    fn add_token(&mut self, token: &'a str) {
        let token = trim_token(token);
        let segments: Vec<&str> = token.split(['/', '\\', ':', '@']).map(trim_token).collect();
        if segments.len() > 1 {
            self.add_exact(token);
        }
        for segment in segments {
            let words = words_of(segment);
            if words.len() > 1 {
                self.add_exact(segment);
            }
            for word in words {
                self.add_word(word);
                let humps = camel_humps(word);
                if humps.len() > 1 {
                    humps.into_iter().for_each(|hump| self.add_word(hump));
                }
            }
        }
    }

    fn add_exact(&mut self, word: &'a str) {
        push(&mut self.content, fold(word), word);
    }

    fn add_word(&mut self, word: &'a str) {
        let folded = fold(word);
        let base = ["'s", "'re", "'ve", "'ll", "'d", "'m"]
            .iter()
            .find_map(|clitic| folded.strip_suffix(clitic))
            .unwrap_or(&folded);
        // "IT", "US" and "Will" are no function words.
        let is_capitals = self.has_small_letters
            && word.len() > 1
            && word.bytes().all(|b| b.is_ascii_uppercase());
        let is_a_name = (is_capitals && ["it", "us", "who"].contains(&base))
            || (self.may_name_will && word.starts_with("Will") && base == "will");
        if stop_words::contains(base) && !is_a_name {
            push(&mut self.stop, base.to_owned(), word);
        } else if let Some(number) = base
            .strip_suffix('s')
            .filter(|it| it.len() > 2 && it.bytes().all(|b| b.is_ascii_digit()))
        {
            push(&mut self.content, number.to_owned(), word);
        } else if base.len() > MAX_TERM_BYTES
            || base.contains(|c: char| c.is_numeric() || "+#".contains(c))
        {
            push(&mut self.content, base.to_owned(), word);
        } else if self.language != Language::ENGLISH {
            self.add_foreign(word);
        } else {
            let stemmer =
                self.stemmer.as_ref().filter(|_| base.bytes().all(|b| b.is_ascii_alphabetic()));
            push(
                &mut self.content,
                stemmer.map_or(base.into(), |it| it.stem(base).into_owned()),
                word,
            );
        }
    }

    fn add_foreign(&mut self, word: &'a str) {
        // In "l'avion" the word comes last, and in "Ankara'da" first.
        let bare = word.split(['\'', '’']).rev().max_by_key(|part| part.len()).unwrap_or(word);
        let small: String = bare.nfc().collect::<String>().replace('İ', "i").to_lowercase();
        if small.is_empty() {
            return;
        } else if self.language.is_common(&small) && small.chars().count() <= LONGEST_FUNCTION_WORD
        {
            return push(&mut self.stop, fold(&small), word);
        }
        let small = if self.language.code() == "de" { with_umlauts(&small) } else { small };
        let stem = fold(&self.stemmer.as_ref().map_or(small.as_str().into(), |it| it.stem(&small)));
        let width = if stem.starts_with(is_latin) { LATIN_LETTERS } else { OTHER_LETTERS };
        let letters = Vec::from_iter(stem.chars());
        let may_be_compound = letters.len() > width && COMPOUNDING.contains(&self.language.code());
        let (whole, beginning, rest) =
            if may_be_compound { (0.4, 0.3, 0.3) } else { (0.5, 0.5, 0.0) };
        let fragment = |letters: &[char]| [&FRAGMENT].into_iter().chain(letters).collect();
        let mut add = |key, share| push_part(&mut self.content, key, word, share);
        add(format!("{FOREIGN}{stem}"), whole);
        add(fragment(&letters[..width.min(letters.len())]), beginning);
        for later in letters.windows(width).skip(1).filter(|_| may_be_compound) {
            add(fragment(later), rest / (letters.len() - width) as f32);
        }
    }
}

/// Without the keys for them, people write "Kuendigung" for "Kündigung".
fn with_umlauts(word: &str) -> String {
    word.replace("ae", "ä").replace("oe", "ö").replace("ue", "ü")
}

fn push<'a>(terms: &mut Vec<Term<'a>>, key: String, word: &'a str) {
    push_part(terms, key, word, 1.0);
}

fn push_part<'a>(terms: &mut Vec<Term<'a>>, mut key: String, word: &'a str, share: f32) {
    key.truncate(key.floor_char_boundary(MAX_TERM_BYTES));
    if !key.is_empty() {
        terms.push(Term { key, word, share });
    }
}

/// Drops the punctuation around a token, and keeps the signs of `C++` and `C#`.
fn trim_token(token: &str) -> &str {
    let token = token.trim_start_matches(|c| !is_word_char(c));
    let bare = token.trim_end_matches(|c| !is_word_char(c));
    let signs = ["++", "#"].iter().find(|signs| token[bare.len()..].starts_with(**signs));
    &token[..bare.len() + signs.filter(|_| bare.len() == 1).map_or(0, |signs| signs.len())]
}

fn words_of(segment: &str) -> Vec<&str> {
    let words = segment.split_inclusive(['_', '-', '.', '+', '#']).map(trim_token);
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    if words.len() > 1 { words } else { vec![segment] }
}

/// `parseHTTPResponse` has the humps `parse`, `HTTP` and `Response`.
fn camel_humps(word: &str) -> Vec<&str> {
    let chars: Vec<(usize, char)> = word.char_indices().collect();
    let is_lower = |index: usize| chars.get(index).is_some_and(|(_, c)| c.is_lowercase());
    let mut humps = Vec::new();
    let mut start = 0;
    for (index, &(at, c)) in chars.iter().enumerate().skip(1) {
        // Two lower-case letters, so that the plural in `APIs` starts no hump.
        if c.is_uppercase() && (is_lower(index - 1) || (is_lower(index + 1) && is_lower(index + 2)))
        {
            humps.push(&word[start..at]);
            start = at;
        }
    }
    humps.push(&word[start..]);
    humps
}

/// Splits text wherever `class` changes its answer.
fn runs(mut text: &str, class: fn(char) -> bool) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = class(text.chars().next()?);
        let (run, rest) = text.split_at(text.find(|c| class(c) != first).unwrap_or(text.len()));
        text = rest;
        Some(run)
    })
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || (!c.is_ascii() && unicode_normalization::char::is_combining_mark(c))
}

fn is_joiner(c: char) -> bool {
    matches!(c, '_' | '-' | '.' | '/' | '\\' | ':' | '@' | '\'' | '’' | '+' | '#')
}

fn is_accent(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}')
}

/// Thai, Lao, Burmese, Khmer, kana, Han and Hangul. Korean has spaces, but its particles join the word before them.
fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{e01}'..='\u{e4e}' | '\u{e81}'..='\u{ecd}' | '\u{1000}'..='\u{103f}' | '\u{1780}'..='\u{17d3}'
        | '\u{3005}' | '\u{3041}'..='\u{30fa}' | '\u{30fc}'
        | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}' | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{323af}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(text: &str) -> String {
        of(text).into_iter().map(|term| term.key).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn words_are_folded_and_stemmed() {
        assert_eq!(keys("She's DEPLOYING Zoë’s cafés, isn't she?"), "deploy zoe cafe");
        assert_eq!(keys("Straße ＡＢＣ"), keys("strasse abc"));
    }

    #[test]
    fn identifiers_count_whole_and_by_parts() {
        assert_eq!(keys("ERR_CONN_RESET."), "err_conn_reset err conn reset");
        assert_eq!(keys("(src/db/pool.rs)"), "src/db/pool.rs src db pool.rs pool rs");
        assert_eq!(keys("v1.24.2"), "v1.24.2 v1 24 2");
        assert_eq!(keys("parseHTTPBody APIs"), "parsehttpbodi pars http bodi api");
        assert_eq!(keys("C++, C# and C"), "c++ c# c");
    }

    #[test]
    fn numbers_and_abbreviations_count_as_people_write_them() {
        assert_eq!(keys("$12,500.00, 502s and 1,2"), "12500 502 1 2");
        assert_eq!(keys("10.100.200.300"), "10.100.200.300 10 100 200 300");
        assert_eq!(keys("IT said it is for us"), "it said");
        assert_eq!([keys("Who is Will?"), keys("Will it rain?")], ["will", "rain"]);
    }

    #[test]
    fn another_language_has_its_own_stems() {
        let keys = |code, text| {
            Vec::from_iter(
                read_as(Language::with_code(code), text).into_iter().map(|term| term.key),
            )
        };
        for (code, one, other) in [
            ("de", "die Datenbanken", "Datenbank"),
            ("de", "Kuendigungsfristen", "Kündigungsfrist"),
            ("ru", "серверами", "сервер"),
            ("tr", "İşlemleri", "işlemler"),
        ] {
            assert_eq!(keys(code, one), keys(code, other));
        }
        assert_eq!(keys("de", "Wo ist, bitte, die Kantine?"), keys("de", "bitte Kantine"));
        assert_eq!(keys("de", "(Frist)."), ["=frist", "*frist"]);
        assert!(keys("de", "Kündigungsfrist").contains(&"*frist".into()));
    }

    #[test]
    fn unspaced_scripts_count_by_characters_and_pairs() {
        assert_eq!(keys("用Rust写库"), "用 rust 写 库 写库");
    }

    #[test]
    fn function_words_count_when_there_is_nothing_else() {
        assert_eq!(keys("to be or not"), "to be or not");
    }
}
