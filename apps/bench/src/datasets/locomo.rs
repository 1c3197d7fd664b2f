//! LoCoMo (Maharana et al., ACL 2024).

use std::path::Path;

use anyhow::{Context, Result};
use chrono::NaiveDateTime;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::{Builder, Conversation, read_json};

#[derive(Deserialize)]
struct Sample {
    conversation: Value,
    qa: Vec<Qa>,
}

#[derive(Deserialize)]
struct Turn {
    speaker: String,
    dia_id: String,
    text: String,
    blip_caption: Option<String>,
}

#[derive(Deserialize)]
struct Qa {
    question: String,
    evidence: Vec<String>,
    category: u8,
}

pub fn read(path: &Path) -> Result<Vec<Conversation>> {
    read_json::<Vec<Sample>>(path)?.into_iter().map(conversation).collect()
}

fn conversation(sample: Sample) -> Result<Conversation> {
    let mut builder = Builder::new();
    for sitting in (1..).map(|number| format!("session_{number}")) {
        let Some(turns) = sample.conversation.get(&sitting) else { break };
        let date = sample.conversation[format!("{sitting}_date_time")].as_str().unwrap_or_default();
        let start = NaiveDateTime::parse_from_str(date, "%I:%M %p on %d %B, %Y")
            .with_context(|| format!("{sitting} has the date \"{date}\""))?;
        let turns = Vec::<Turn>::deserialize(turns)?.into_iter().map(|turn| {
            let photo =
                turn.blip_caption.map(|caption| format!(" [photo: {caption}]")).unwrap_or_default();
            (turn.dia_id, format!("{}: {}{photo}", turn.speaker, turn.text))
        });
        builder.add_sitting(&sitting, start.and_utc(), turns);
    }

    let turn_id = Regex::new(r"D\d+:\d+")?;
    for qa in sample.qa {
        let category = match qa.category {
            1 => "multi-hop",
            2 => "temporal",
            3 => "open-domain",
            4 => "single-hop",
            _ => continue,
        };
        let evidence = qa.evidence.join(" ");
        builder.add_question(
            qa.question,
            category,
            turn_id.find_iter(&evidence).map(|id| id.as_str().to_owned()),
        );
    }
    Ok(builder.conversation)
}
