//! Turns text into the terms that the word index stores and that queries look up.
//!
//! Terms are stored, so a change to what this module yields needs a migration that re-indexes.

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

use crate::stop_words;

/// Longer terms are cut here, in texts and queries alike.
const MAX_TERM_BYTES: usize = 96;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term<'a> {
    /// Folded and stemmed.
    pub key: String,
    /// As it was written.
    pub word: &'a str,
}

/// The terms of a text, in order and with repeats. Function words count only in a text that has
/// no other words.
pub fn of(text: &str) -> Vec<Term<'_>> {
    let mut terms =
        Terms { stemmer: Stemmer::create(Algorithm::English), content: vec![], stop: vec![] };
    for run in runs(text, is_unspaced) {
        if run.starts_with(is_unspaced) {
            terms.add_unspaced(run);
        } else {
            run.split(|c| !is_word_char(c) && !is_joiner(c))
                .for_each(|token| terms.add_token(token));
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
    stemmer: Stemmer,
    content: Vec<Term<'a>>,
    stop: Vec<Term<'a>>,
}

impl<'a> Terms<'a> {
    /// Scripts without spaces between words are indexed by characters and pairs of them.
    fn add_unspaced(&mut self, run: &'a str) {
        let starts: Vec<usize> = run.char_indices().map(|(at, _)| at).chain([run.len()]).collect();
        for width in [2, 3] {
            for window in starts.windows(width) {
                self.add_exact(&run[window[0]..window[width - 1]]);
            }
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
        if stop_words::contains(base) {
            push(&mut self.stop, base.to_owned(), word);
        } else if base.len() <= MAX_TERM_BYTES && base.bytes().all(|b| b.is_ascii_alphabetic()) {
            push(&mut self.content, self.stemmer.stem(base).into_owned(), word);
        } else {
            push(&mut self.content, base.to_owned(), word);
        }
    }
}

fn push<'a>(terms: &mut Vec<Term<'a>>, mut key: String, word: &'a str) {
    key.truncate(key.floor_char_boundary(MAX_TERM_BYTES));
    if !key.is_empty() {
        terms.push(Term { key, word });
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

/// Thai, kana, Han and Hangul. Korean has spaces, but its particles join the word before them.
fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{e01}'..='\u{e4e}' | '\u{3005}' | '\u{3041}'..='\u{30fa}' | '\u{30fc}'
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
    fn unspaced_scripts_count_by_characters_and_pairs() {
        assert_eq!(keys("用Rust写库"), "用 rust 写 库 写库");
    }

    #[test]
    fn function_words_count_when_there_is_nothing_else() {
        assert_eq!(keys("to be or not"), "to be or not");
    }
}
