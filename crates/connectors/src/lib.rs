//! Turns remote sources and files into memories that are ready to be checked. It stores nothing.

pub mod files;
pub mod remote;

use cairn_core::{
    Timestamp,
    domain::Format,
    file::Skipped,
    limits,
    memory::{Layer, NewMemory},
};

/// What one page or file holds.
#[derive(Default)]
pub struct Content {
    /// A document, or rows with their lines. None if it is empty.
    pub parts: Vec<(Option<u64>, NewMemory)>,
    /// A page's address.
    pub url: Option<String>,
    pub edited_at: Option<Timestamp>,
    /// What was left out of it.
    pub skipped: Vec<Skipped>,
}

impl Content {
    fn document(format: Format, title: &str, text: &str) -> Self {
        let title = one_line(title, limits::TITLE_CHARS);
        let document = NewMemory {
            title: Some(if title.is_empty() { "Untitled".into() } else { title }),
            kind: Some(format.to_string()),
            layer: Some(Layer::Knowledge),
            ..NewMemory::from_text(text.trim_start_matches(['\r', '\n']).trim_end())
        };
        let parts = (!text.trim().is_empty()).then_some((None, document));
        Self { parts: parts.into_iter().collect(), ..Self::default() }
    }

    /// An odd tag is no reason to lose a document.
    fn tagged<'a>(mut self, tags: impl Iterator<Item = &'a str>) -> Self {
        let tags =
            tags.map(|tag| one_line(tag.trim().trim_start_matches('#'), limits::TAG_CHARS / 2));
        let tags: Vec<String> = tags.filter(|tag| !tag.is_empty()).take(limits::TAGS).collect();
        self.parts.iter_mut().for_each(|(_, document)| document.tags = Some(tags.clone()));
        self
    }
}

fn one_line(text: &str, most_chars: usize) -> String {
    let words =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").chars().take(most_chars).collect()
}

fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("the pattern is fixed")
}
