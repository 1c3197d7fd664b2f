//! Scratchpads. Each belongs to one member and agent, and lives in the member's private space.

use cairn_core::{
    Caller, Error, Result,
    directory::ToolGroup,
    input, limits,
    scratchpad::{NewNote, Note},
    secrets,
};
use cairn_policy::Action;

use crate::space::{Access, Spaces};

const DEFAULT_SECONDS: u32 = 3600;

/// Keeps values under keys for a while.
pub struct Scratchpads {
    spaces: Spaces,
}

impl Scratchpads {
    pub(crate) fn new(spaces: Spaces) -> Self {
        Self { spaces }
    }

    /// Replaces what the key held, and its time to live.
    pub async fn put_note(&self, caller: &Caller, key: &str, new: NewNote) -> Result<Note> {
        self.spaces
            .write(caller, scratchpad(Action::Write), async |space| {
                let tx = &mut *space.tx;
                let redacted = secrets::fields_with_secrets(&new);
                let (key, value) = (checked(key)?, input::json("value", new.value)?);
                let seconds = input::within(
                    "ttl_seconds",
                    new.ttl_seconds.unwrap_or(DEFAULT_SECONDS),
                    1..=limits::SCRATCHPAD_SECONDS,
                )?;
                tx.drop_expired_notes().await?;
                let note = tx.put_note(&key, &value, seconds).await?;
                if tx.notes().await?.len() > limits::SCRATCHPAD_KEYS {
                    let message =
                        format!("a scratchpad holds {} keys; delete some", limits::SCRATCHPAD_KEYS);
                    return Err(Error::conflict("scratchpad_full", message));
                }
                Ok(Note { redacted, ..note })
            })
            .await
    }

    pub async fn note(&self, caller: &Caller, key: &str) -> Result<Note> {
        self.spaces
            .read(caller, scratchpad(Action::Read), async |tx| {
                tx.note(&checked(key)?).await?.ok_or(Error::NotFound("key"))
            })
            .await
    }

    pub async fn notes(&self, caller: &Caller) -> Result<Vec<Note>> {
        self.spaces.read(caller, scratchpad(Action::Read), async |tx| tx.notes().await).await
    }

    pub async fn delete_note(&self, caller: &Caller, key: &str) -> Result<()> {
        self.spaces
            .write(caller, scratchpad(Action::Write), async |space| {
                let tx = &mut *space.tx;
                if !tx.delete_note(&checked(key)?).await? {
                    return Err(Error::NotFound("key"));
                }
                Ok(())
            })
            .await
    }
}

fn scratchpad(action: Action) -> Access<'static> {
    Access::usual(action).through(ToolGroup::Scratchpad)
}

fn checked(key: &str) -> Result<String> {
    input::line("key", key, limits::KEY_CHARS)
}
