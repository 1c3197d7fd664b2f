//! The two hooks that make a turn: one has its prompt, and the other its response. Neither waits
//! for the network.

use std::{fs, path::PathBuf, time::Duration};

use anyhow::Result;
use cairn_client::model::{capture::Turn, limits, secrets};
use chrono::Utc;

use super::{
    deliver::{self, CachedPolicy},
    event::Event,
    queue::Queue,
    sealed::{Key, digest},
    status,
};
use crate::{
    account::{Account, supplied_queue_key},
    home::{self, Durability, Home},
    platform::Platform,
};

/// A turn that was interrupted never ends, so its prompt is dropped after this long.
const PROMPT_LIFETIME: Duration = Duration::from_hours(24);
/// These are the platform speaking in the person's place.
const NOT_THE_PERSON: [&str; 5] =
    ["<task-notification", "<system-reminder", "<command-name", "<local-command", "<bash-"];

/// A prompt waits for its response under a key made from the ids of its session and turn. The
/// platform sends those again with the response, and cairn stores them nowhere.
struct Waiting {
    path: PathBuf,
    key: Key,
}

impl Waiting {
    fn of(home: &Home, platform: Platform, event: &Event) -> Option<Self> {
        let (session, turn) = (event.session_id.as_deref()?, event.turn().unwrap_or_default());
        let name = hex::encode(&digest(&["prompt name", platform.name(), session, turn])[..16]);
        Some(Self {
            path: home.path.join("prompts").join(name),
            key: Key::derive(&["prompt key", platform.name(), session, turn]),
        })
    }

    fn take(self) -> Option<String> {
        let sealed = fs::read(&self.path).ok()?;
        fs::remove_file(&self.path).ok()?;
        String::from_utf8(self.key.open(&sealed)?).ok()
    }
}

pub fn keep_prompt(account: &Account, platform: Platform, event: Event) -> Result<()> {
    let (Some(waiting), Some(prompt)) =
        (Waiting::of(&account.home, platform, &event), &event.prompt)
    else {
        return Ok(());
    };
    let allowed =
        CachedPolicy::read(account).policy().is_none_or(|policy| policy.enabled && policy.prompts);
    let own_words = !NOT_THE_PERSON.iter().any(|tag| prompt.trim_start().starts_with(tag));
    if !allowed
        || !own_words
        || status::is_paused(account)
        || !account.has_agent(platform)
        || event.workspace().opted_out
    {
        // Where turns have no ids, an earlier prompt would otherwise be taken for this one.
        waiting.take();
        return Ok(());
    }
    account.home.folder("prompts")?;
    home::replace(&waiting.path, &waiting.key.seal(filtered(prompt).as_bytes())?, Durability::Lax)
}

pub fn finish_turn(account: &Account, platform: Platform, event: Event) -> Result<()> {
    let prompt = Waiting::of(&account.home, platform, &event).and_then(Waiting::take);
    let response = event.last_assistant_message.as_deref().map(filtered);
    let workspace = event.workspace();
    if status::is_paused(account) || workspace.opted_out || (prompt.is_none() && response.is_none())
    {
        return Ok(());
    }
    // An agent can stop several times for one prompt, each time with another response.
    let which =
        [event.session_id.as_deref(), event.turn().or(prompt.as_deref()), response.as_deref()];
    let turn = Turn {
        platform: platform.name().into(),
        turn_id: hex::encode(&digest(&which.map(Option::unwrap_or_default))[..16]),
        prompt,
        response,
        workspace: Some(workspace.name),
        observed_at: Some(Utc::now()),
        policy_revision: 0,
    };
    // Asking a keyring takes longer than the rest of the hook, so the process that delivers does that.
    let queued = supplied_queue_key().is_some() && enqueue(account, &turn);
    deliver::spawn(account, platform, (!queued).then_some(&turn))
}

/// Returns false if there is no key, no fresh policy that allows it, or no room.
pub fn enqueue(account: &Account, turn: &Turn) -> bool {
    let permitted =
        CachedPolicy::read(account).policy().and_then(|policy| policy.apply(turn.clone()).ok());
    permitted
        .is_some_and(|turn| Queue::open(account).is_some_and(|queue| queue.push(&turn).is_ok()))
}

pub fn drop_stale_prompts(home: &Home) {
    for file in fs::read_dir(home.path.join("prompts")).into_iter().flatten().flatten() {
        let age =
            file.metadata().and_then(|file| file.modified()).ok().and_then(|at| at.elapsed().ok());
        if age.is_some_and(|age| age > PROMPT_LIFETIME) {
            // Another process may have been quicker.
            let _ = fs::remove_file(file.path());
        }
    }
}

/// It is cut after the filter has read it, so that no secret is cut in half and missed.
fn filtered(text: &str) -> String {
    let mut text =
        secrets::redact(&text[..text.floor_char_boundary(2 * limits::TEXT_BYTES)]).into_owned();
    text.truncate(text.floor_char_boundary(limits::TEXT_BYTES));
    text
}
