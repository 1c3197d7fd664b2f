//! What a memory is made of for searching: its tags and its passages. Nothing here does I/O.

use std::collections::BTreeMap;

use cairn_core::{Error, Result, domain::Format, memory::Memory};
use cairn_store::NewPassage;
use cairn_text::{
    cues, dates, names, passages,
    sections::{self, Section},
    tags, terms, tokens,
};
use chrono::{Datelike, NaiveDate};
use serde_json::Value;
use sha2::{Digest, Sha256};
use uuid::Uuid;

/// Bounds what tags and metadata add to a memory's first passage.
const LABEL_TERMS: usize = 2000;

/// New memories with their passages. Making these takes long, so a request does it before its transaction.
pub(crate) struct Prepared {
    pub memories: Vec<Memory>,
    pub passages: Vec<NewPassage>,
}

impl Prepared {
    /// They keep the extracted tags that they have.
    pub fn as_they_are(memories: Vec<Memory>) -> Self {
        Self { passages: memories.iter().flat_map(analyse).collect(), memories }
    }

    pub fn of(mut memories: Vec<Memory>) -> Self {
        memories.iter_mut().for_each(extract_tags);
        Self::as_they_are(memories)
    }
}

pub(crate) async fn prepare(memories: Vec<Memory>) -> Result<Prepared> {
    off_thread(move || Ok(Prepared::of(memories))).await
}

/// Runs work that takes the processor for long, away from the async threads.
pub(crate) async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|_| Error::internal("text analysis panicked"))?
}

pub(super) fn extract_tags(memory: &mut Memory) {
    memory.extracted_tags = tags::of(memory.title.as_deref().unwrap_or_default(), &memory.text);
}

struct Part<'a> {
    heading: Vec<String>,
    text: &'a str,
    /// An observation's own day.
    day: Option<NaiveDate>,
}

/// Splits and analyses a memory. Title and headings count in every passage under them, and tags and
/// metadata in the first.
pub(crate) fn analyse(memory: &Memory) -> Vec<NewPassage> {
    let title = memory.title.as_deref().unwrap_or_default();
    let mut labels = memory.tags.join("\n");
    append_values(&memory.metadata, &mut labels);

    let analyse_passage = |(place, Part { heading, text, day }): (usize, Part)| {
        let above = format!("{title}\n{}", heading.join("\n"));
        let labels = if place == 0 { labels.as_str() } else { "" };
        let words = terms::of(&above).into_iter().chain(terms::of(text));
        let mut counts: BTreeMap<String, i16> = BTreeMap::new();
        words.for_each(|term| *counts.entry(term.key).or_default() += 1);
        // Labels do not add to the length, or rich metadata would count against the text's words.
        let length = counts.values().sum();
        for term in terms::of(labels).into_iter().take(LABEL_TERMS) {
            counts.entry(term.key).or_insert(1);
        }
        let named = [title, text].into_iter().flat_map(names::of);
        counts.extend(named.map(|name| (name, 1)));
        let period = dates::find(text, day.unwrap_or(memory.observed_locally().date_naive()))
            .into_iter()
            .next();
        let period = period.or_else(|| dates::Period::days(day?, 1));
        let period = period.filter(|period| period.from.year() > 1 && period.until.year() <= 9999);
        NewPassage {
            subject: cues::subject(if title.is_empty() { text } else { title }),
            first_person: cues::is_first_person(text),
            asks: cues::asks(text),
            names_from: period.map(|period| period.from),
            names_until: period.map(|period| period.until),
            memory_id: memory.id,
            first_revision: memory.revision,
            heading,
            text: text.to_owned(),
            tokens: tokens::count(text),
            digest: digest(&[
                &above,
                labels,
                text,
                &period.map(|period| period.from.to_string()).unwrap_or_default(),
            ]),
            length,
            frequencies: counts.values().copied().collect(),
            terms: counts.into_keys().collect(),
        }
    };
    split(memory).into_iter().enumerate().map(analyse_passage).collect()
}

/// No passage of Markdown spans two sections. An observation stands under its date.
fn split(memory: &Memory) -> Vec<Part<'_>> {
    let sections = match memory.kind.parse() {
        Ok(Format::Markdown) => sections::of(&memory.text),
        _ => vec![Section { path: Vec::new(), text: &memory.text }],
    };
    let split = sections.iter().flat_map(|section| {
        passages::split(section.text).into_iter().map(|text| Part {
            heading: section.path.clone(),
            text,
            day: None,
        })
    });
    let observations = memory.observations.iter().flat_map(|observation| {
        let day = observation.observed_locally().date_naive();
        let passages = passages::split(&observation.text).into_iter();
        passages.map(move |text| Part { heading: vec![day.to_string()], text, day: Some(day) })
    });
    split.chain(observations).collect()
}

/// All that a memory says, and when.
pub(crate) fn wording(memory: &Memory) -> impl PartialEq {
    (&memory.title, &memory.text, &memory.observations, memory.observed_at, memory.utc_offset)
}

fn append_values(value: &Value, text: &mut String) {
    match value {
        Value::Object(entries) => entries.values().for_each(|value| append_values(value, text)),
        Value::Array(items) => items.iter().for_each(|value| append_values(value, text)),
        Value::String(string) => text.extend(["\n", string]),
        Value::Number(number) => text.extend(["\n", &number.to_string()]),
        Value::Bool(_) | Value::Null => {}
    }
}

pub(crate) fn digest(parts: &[&str]) -> Uuid {
    let hash: [u8; 32] = Sha256::digest(parts.join("\0")).into();
    Uuid::from_bytes(std::array::from_fn(|index| hash[index]))
}
