//! Keeps a memory's passages, words and queued embeddings in step with its text.

use std::collections::{BTreeMap, HashSet};

use cairn_core::{PassageId, Result, domain::Format, memory::Memory};
use cairn_store::{NewPassage, SpaceTx, Task};
use cairn_text::{
    cues, dates, names, passages,
    sections::{self, Section},
    tags, terms, tokens,
};
use chrono::{Datelike, NaiveDate};
use serde_json::Value;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::off_thread;

/// Small enough that another tenant's job never waits long behind one.
pub(crate) const PASSAGES_PER_JOB: usize = 128;
const TOKENS_PER_JOB: u32 = 6000;
/// Bounds what tags and metadata add to a memory's first passage.
const LABEL_TERMS: usize = 2000;

/// Gives a new memory its extracted tags, and returns its passages.
pub(crate) fn prepare(memory: &mut Memory) -> Vec<NewPassage> {
    extract_tags(memory);
    analyse(memory)
}

pub(crate) async fn prepare_all(
    mut memories: Vec<Memory>,
) -> Result<(Vec<Memory>, Vec<NewPassage>)> {
    off_thread(move || {
        let passages = memories.iter_mut().flat_map(prepare).collect();
        Ok((memories, passages))
    })
    .await
}

pub(crate) fn extract_tags(memory: &mut Memory) {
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

/// Stores passages and queues their embedding.
pub(crate) async fn add(tx: &mut SpaceTx, passages: &[NewPassage]) -> Result<()> {
    if passages.is_empty() {
        return Ok(());
    }
    let first = tx.insert_passages(passages).await?;
    // A job's passages are consecutive, so that vectors lie on disk in the order that they are read.
    let (mut jobs, mut tokens): (Vec<Vec<PassageId>>, u32) = (Vec::new(), 0);
    for (passage, id) in passages.iter().zip(first..) {
        tokens += passage.tokens;
        match jobs.last_mut() {
            Some(job) if job.len() < PASSAGES_PER_JOB && tokens <= TOKENS_PER_JOB => job.push(id),
            _ => {
                jobs.push(vec![id]);
                tokens = passage.tokens;
            }
        }
    }
    tx.enqueue(&jobs.into_iter().map(|passages| Task::Embed { passages }).collect::<Vec<_>>()).await
}

/// Indexes a memory's next revision. Passages that it leaves unchanged keep their vectors.
pub(crate) async fn revise(tx: &mut SpaceTx, before: &Memory, after: &Memory) -> Result<()> {
    let stored = tx.current_passages(before.id).await?;
    let tokens_before: i64 = stored.iter().map(|passage| i64::from(passage.tokens)).sum();
    let mut tokens_after = tokens_before;

    if indexed_parts(before) != indexed_parts(after) {
        let memory = after.clone();
        let mut wanted = off_thread(move || Ok(analyse(&memory))).await?;
        let digests: HashSet<Uuid> = wanted.iter().map(|passage| passage.digest).collect();
        let (kept, gone): (Vec<_>, Vec<_>) =
            stored.iter().partition(|p| digests.contains(&p.digest));
        let kept_digests: HashSet<Uuid> = kept.iter().map(|passage| passage.digest).collect();
        wanted.retain(|passage| !kept_digests.contains(&passage.digest));

        tokens_after = kept.iter().map(|p| i64::from(p.tokens)).sum::<i64>() + token_total(&wanted);
        tx.retire_passages(&gone.iter().map(|p| p.id).collect::<Vec<_>>(), before.revision).await?;
        add(tx, &wanted).await?;
    }

    let counted = |memory: &Memory, tokens| if memory.forgotten_at.is_none() { tokens } else { 0 };
    tx.add_tokens(counted(after, tokens_after) - counted(before, tokens_before)).await
}

/// Takes all of a memory's passages out of the space's statistics.
pub(crate) async fn retire(tx: &mut SpaceTx, memory: &Memory) -> Result<()> {
    let stored = tx.current_passages(memory.id).await?;
    if memory.forgotten_at.is_none() {
        tx.add_tokens(-stored.iter().map(|passage| i64::from(passage.tokens)).sum::<i64>()).await?;
    }
    tx.retire_passages(
        &stored.iter().map(|passage| passage.id).collect::<Vec<_>>(),
        memory.revision,
    )
    .await
}

/// All that a memory says, and when.
pub(crate) fn wording(memory: &Memory) -> impl PartialEq {
    (&memory.title, &memory.text, &memory.observations, memory.observed_at, memory.utc_offset)
}

fn indexed_parts(memory: &Memory) -> impl PartialEq {
    (wording(memory), &memory.kind, &memory.tags, &memory.metadata)
}

pub(crate) fn token_total<'a>(passages: impl IntoIterator<Item = &'a NewPassage>) -> i64 {
    passages.into_iter().map(|passage| i64::from(passage.tokens)).sum()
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
