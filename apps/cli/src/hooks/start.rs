//! The hook at the start of a conversation: reviewed memory for the model, and a line for the person.

use std::{
    io::{self, Write},
    time::Duration,
};

use anyhow::Result;
use cairn_client::model::recall::{Bootstrap, BootstrapRequest};
use serde_json::json;

use super::{deliver, event::Event, status};
use crate::{
    account::{Account, is_keyring_fault},
    exit::NotSignedIn,
    output::{counted, note},
    platform::Platform,
};

const PATIENCE: Duration = Duration::from_millis(750);
const TOKENS: u32 = 2000;
/// Beyond 10,000 characters Claude Code shows the model a preview instead, and Codex does beyond
/// 2,500 tokens, which it takes to be four bytes each.
const MOST_BYTES: usize = 9500;

pub async fn inject(account: &Account, platform: Platform, event: &Event) -> Result<()> {
    let mut output = json!({});
    let mut news = Vec::new();
    match bootstrap(account, platform, event).await {
        Ok(bootstrap) => {
            if !bootstrap.context.is_empty() {
                output["hookSpecificOutput"] = json!({ "hookEventName": "SessionStart", "additionalContext": bootstrap.context });
            }
            let waiting = counted(bootstrap.awaiting_review, "fact awaits", "facts await");
            news.extend(
                (bootstrap.awaiting_review > 0)
                    .then(|| format!("{waiting} your review; run `cairn review`.")),
            );
        }
        Err(error) if is_keyring_fault(&error) => news.push("the keyring that holds your sign-in is locked or out of reach, so nothing is recalled or captured.".into()),
        Err(error) if has_lapsed(&error) => news.push(
            "your sign-in has lapsed, so nothing is recalled or delivered; run `cairn login`."
                .into(),
        ),
        Err(error) => {
            note(format_args!("cairn: {error:#}"));
            news.push("your memory is out of reach for now.".into());
        }
    }
    news.extend(status::is_paused(account).then(|| "Capture is paused.".into()));
    if !news.is_empty() {
        output["systemMessage"] = format!("Cairn: {}", news.join(" ")).into();
    }
    if output != json!({}) {
        writeln!(io::stdout(), "{output}")?;
    }
    deliver::spawn(account, platform, None)
}

async fn bootstrap(account: &Account, platform: Platform, event: &Event) -> Result<Bootstrap> {
    let client = account.agent(Some(platform))?.impatient(PATIENCE);
    let (workspace, mut tokens) = (Some(event.workspace().name), TOKENS);
    loop {
        let bootstrap = client
            .bootstrap(&BootstrapRequest {
                workspace: workspace.clone(),
                token_budget: Some(tokens),
            })
            .await?;
        if bootstrap.context.len() <= MOST_BYTES {
            return Ok(bootstrap);
        }
        tokens = (tokens.min(bootstrap.tokens_used) as usize * MOST_BYTES / bootstrap.context.len()
            * 9
            / 10) as u32;
    }
}

fn has_lapsed(error: &anyhow::Error) -> bool {
    let problem =
        error.downcast_ref::<cairn_client::Error>().and_then(cairn_client::Error::problem);
    error.is::<NotSignedIn>() || problem.is_some_and(|problem| problem.status == 401)
}
