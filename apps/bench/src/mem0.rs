//! Runs mem0 on the same conversations, model and Postgres, through `peers/run_mem0.py`.

use std::{path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::json;

use crate::{datasets::Conversation, tenant::Server};

const SCRIPT: &str = include_str!("../peers/run_mem0.py");

#[derive(Deserialize)]
pub struct Answer {
    /// Positions in the conversation.
    pub returned: Vec<usize>,
    pub seconds: f64,
}

/// An answer to each question, in order.
pub fn ask(
    python: &Path,
    server: &Server,
    model: &Path,
    conversations: &[Conversation],
) -> Result<Vec<Answer>> {
    let texts = conversations.iter().map(|conversation| {
        json!({
            "memories": conversation.memories.iter().map(|memory| &memory.text).collect::<Vec<_>>(),
            "questions": conversation.questions.iter().map(|question| &question.text).collect::<Vec<_>>(),
        })
    });
    let task = json!({
        "database_url": server.admin(&["database-url"])?,
        "model": std::path::absolute(model)?,
        "conversations": texts.collect::<Vec<_>>(),
    });
    let home = tempfile::tempdir()?;
    std::fs::write(home.path().join("task.json"), task.to_string())?;

    // With none of the caller's keys or settings, and with its telemetry off.
    let mut script = Command::new(std::path::absolute(python)?);
    script.env_clear().env("HOME", home.path()).env("MEM0_TELEMETRY", "False");
    let status = script.current_dir(&home).args(["-c", SCRIPT]).status();
    let status = status.with_context(|| format!("cannot run {}", python.display()))?;
    ensure!(status.success(), "mem0 failed: {status}");
    Ok(serde_json::from_slice(&std::fs::read(home.path().join("answers.json"))?)?)
}
