//! BEAM (Tavakoli et al., arXiv 2510.27246): a folder for each chat.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result};
use chrono::{NaiveDate, NaiveTime};
use serde::Deserialize;
use serde_json::Value;

use super::{Builder, Conversation, read_json};

#[derive(Deserialize)]
struct Batch {
    batch_number: u32,
    time_anchor: Option<String>,
    turns: Vec<Vec<Message>>,
}

#[derive(Deserialize)]
struct Message {
    id: u64,
    role: String,
    content: String,
    time_anchor: Option<String>,
}

#[derive(Deserialize)]
struct Probe {
    question: String,
    #[serde(default)]
    source_chat_ids: Value,
}

pub fn read(folder: &Path) -> Result<Vec<Conversation>> {
    let mut chats =
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    chats.retain(|chat| chat.join("chat.json").is_file());
    chats.sort();
    chats.iter().map(|chat| conversation(chat)).collect()
}

fn conversation(chat: &Path) -> Result<Conversation> {
    let mut builder = Builder::new();
    for batch in read_json::<Vec<Batch>>(&chat.join("chat.json"))? {
        let thread = format!("batch_{}", batch.batch_number);
        let messages = || batch.turns.iter().flatten();
        let anchor = batch
            .time_anchor
            .as_deref()
            .or_else(|| messages().find_map(|message| message.time_anchor.as_deref()));
        let date = NaiveDate::parse_from_str(anchor.unwrap_or_default(), "%B-%d-%Y");
        let date = date.with_context(|| {
            format!("{thread} of {} has no readable time_anchor", chat.display())
        })?;
        let turns = messages().map(|message| {
            let content = message.content.split("->->").next().unwrap_or_default();
            (message.id, format!("{}: {}", message.role, content.trim_end()))
        });
        builder.add_sitting(&thread, date.and_time(NaiveTime::MIN).and_utc(), turns);
    }

    let probes: BTreeMap<String, Vec<Probe>> =
        read_json(&chat.join("probing_questions/probing_questions.json"))?;
    for (category, probes) in probes {
        for probe in probes {
            builder.add_question(
                probe.question,
                &category,
                ids_in(&probe.source_chat_ids).into_iter(),
            );
        }
    }
    Ok(builder.conversation)
}

fn ids_in(value: &Value) -> Vec<u64> {
    match value {
        Value::Array(items) => items.iter().flat_map(ids_in).collect(),
        Value::Object(entries) => entries.values().flat_map(ids_in).collect(),
        other => Vec::from_iter(other.as_u64()),
    }
}
