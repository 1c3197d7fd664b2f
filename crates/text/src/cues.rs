//! Plain features of English text that bear on what it is evidence for.

use crate::{stop_words, terms::fold};

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether the writer speaks of themselves.
pub fn is_first_person(text: &str) -> bool {
    words(text)
        .any(|word| ["i", "me", "my", "we", "our"].iter().any(|own| word.eq_ignore_ascii_case(own)))
}

/// Whether it ends in a question, apart from a note in brackets.
pub fn asks(text: &str) -> bool {
    let before_note = text
        .strip_suffix(']')
        .and_then(|text| text.rsplit_once('['))
        .map_or(text, |(before, _)| before);
    before_note.trim_end().ends_with(['?', '？'])
}

/// Whether the answer to a query would be a time.
pub fn asks_when(query: &str) -> bool {
    let start = fold(&words(query).take(2).collect::<Vec<_>>().join(" ")) + " ";
    ["when ", "how long ", "what year ", "what date ", "which year ", "which month "]
        .iter()
        .any(|opening| start.starts_with(opening))
}

/// Whom or what a text is about: the name that it opens with, as a speaker or a subject.
pub fn subject(text: &str) -> Option<String> {
    let first =
        words(text).next().filter(|word| word.starts_with(char::is_uppercase) && word.len() <= 64);
    first.map(fold).filter(|name| !stop_words::contains(name))
}

/// The subjects that a query could be naming, however it capitalizes them.
pub fn names(query: &str) -> Vec<String> {
    words(query).map(fold).collect()
}

/// The phrases between double quotes, each as [`wording`] gives it.
pub fn phrases(query: &str) -> Vec<String> {
    let parts: Vec<&str> = query.split(['"', '“', '”']).collect();
    let quoted = parts[..parts.len() - 1].iter().skip(1).step_by(2);
    quoted.map(|phrase| wording(phrase)).filter(|phrase| !phrase.trim().is_empty()).collect()
}

/// The words alone, folded, each with a space on either side.
pub fn wording(text: &str) -> String {
    words(&fold(text)).fold(" ".into(), |wording, word| wording + word + " ")
}
