//! How long an agent waits for each hook, from starting the process to its end.

use std::{
    env,
    io::Write,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use cairn_client::model::{PageRequest, memory::NewMemory};
use clap::Args;
use serde_json::{Value, json};

use crate::{
    latency::Latencies,
    tenant::{Member, Server},
};

const PROMPT: &str = "The job keeps timing out against postgres://app:hunter2@db.example/app. We decided to cap retries at three. Can you look at the token refresh?";
const SENTENCE: &str =
    "I read the worker's code, changed how it backs off, and ran the tests again. ";
/// Turns come apart in time, so the last one's delivery has ended.
const PAUSE: Duration = Duration::from_millis(150);

#[derive(Args)]
pub struct Options {
    #[arg(long, default_value_t = 200)]
    turns: usize,
}

/// It runs in the current folder, which should be a Git repository.
pub async fn run(server: &Server, options: &Options) -> Result<()> {
    let organization = server.new_organization()?;
    let token = |more: &[&str]| {
        server.admin(&[&["create-token", &organization.slug, "owner@bench.example"], more].concat())
    };
    let (person, agent, home) =
        (Member::new(server, token(&[])?)?, token(&["--agent", "codex"])?, tempfile::tempdir()?);
    let notes = (0..300).map(|n| {
        NewMemory::from_text(format!("Service{n} is deployed by its own pipeline, after review."))
    });
    person.store(&notes.collect::<Vec<_>>()).await?;
    person.wait_until_indexed().await?;

    let hook = |event: Value| -> Result<(Duration, Vec<u8>)> {
        let mut command = Command::new(env::current_exe()?.with_file_name("cairn"));
        command
            .args(["hook", "run", "--platform", "codex"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        command.env("CAIRN_HOME", home.path()).envs([
            ("CAIRN_URL", &server.url),
            ("CAIRN_TOKEN", &agent),
            ("CAIRN_QUEUE_KEY", &person.token),
        ]);
        let started = Instant::now();
        let mut child = command.spawn().context("cannot run cairn; build it")?;
        child.stdin.take().context("no stdin")?.write_all(event.to_string().as_bytes())?;
        let output = child.wait_with_output()?;
        Ok((started.elapsed(), output.stdout))
    };
    let mut times =
        ["SessionStart", "UserPromptSubmit", "Stop"].map(|event| (event, Latencies::default()));
    for turn in 0..options.turns {
        for (event, latencies) in &mut times {
            let (time, printed) = hook(json!({
                "hook_event_name": event, "session_id": "bench", "turn_id": turn.to_string(),
                "prompt": PROMPT, "last_assistant_message": SENTENCE.repeat(30),
            }))?;
            ensure!(
                (*event == "SessionStart") == String::from_utf8(printed)?.contains("Service"),
                "{event} printed the wrong thing"
            );
            latencies.add(time);
            tokio::time::sleep(PAUSE).await;
        }
    }
    let sources = person.client.sources(&PageRequest { limit: Some(1000), cursor: None }).await?;
    println!("{} of {} turns arrived", sources.items.len(), options.turns);
    times.iter().for_each(|(event, latencies)| println!("{event}: {latencies}"));
    Ok(())
}
