//! Conversations that are submitted for extraction, and the sources that they become.

use std::sync::Arc;

use cairn_core::{
    Caller, Error, Page, PageRequest, Result, SourceId, UtcOffset,
    audit::NewEvent,
    erasure::{Erased, Erasure},
    input, limits,
    memory::Author,
    review::Changed,
    secrets,
    source::{Message, NewConversation, Source, SourceState, checked_messages},
    space::SpaceName,
};
use cairn_keys::Keyring;
use cairn_policy::Action;
use cairn_store::{Organizations, SourceContext};
use serde::{Deserialize, Serialize};

use super::{
    growing::{marks, take_in_news},
    transcripts::{seal, unseal},
};
use crate::{
    models::Inference,
    review::{changed, withdraw},
    space::{Access, Spaces, Writing, digest},
};

#[derive(Serialize, Deserialize)]
pub struct Received {
    pub source: Source,
    /// All of it had come before, under the same name.
    pub is_repeated: bool,
}

/// What a turn has beyond a conversation.
pub(super) struct Captured {
    pub conversation: Option<String>,
    pub commit: Option<String>,
    pub context: SourceContext,
}

/// Takes conversations and turns, and extracts their facts.
pub struct Conversations {
    pub(super) spaces: Spaces,
    pub(super) organizations: Organizations,
    pub(super) keyring: Arc<Keyring>,
    pub(super) models: Arc<Inference>,
}

impl Conversations {
    pub(crate) fn new(
        spaces: Spaces,
        organizations: Organizations,
        keyring: Arc<Keyring>,
        models: Arc<Inference>,
    ) -> Self {
        Self { spaces, organizations, keyring, models }
    }

    /// Keeps the text encrypted until its facts have been extracted.
    pub async fn submit_conversation(
        &self,
        caller: &Caller,
        space: &SpaceName,
        new: NewConversation,
    ) -> Result<Received> {
        self.spaces
            .write(caller, Access::own(space, Action::Write), async |space| {
                // Or an agent could deliver here what the policy refuses from its hooks.
                if caller.agent().is_some() && !space.tx.capture_policy().await?.enabled {
                    return Err(Error::forbidden(
                        "capture_off",
                        "the organization has turned capture off",
                    ));
                }
                let stored = self.receive(space, new, None).await?;
                Ok(stored)
            })
            .await
    }

    pub(super) async fn receive(
        &self,
        space: &mut Writing<'_>,
        mut new: NewConversation,
        turn: Option<Captured>,
    ) -> Result<Received> {
        let may_grow = turn.is_none();
        let kind = if may_grow { "conversation" } else { "turn" };
        let (conversation, commit, mut context) =
            turn.map(|turn| (turn.conversation, turn.commit, turn.context)).unwrap_or_default();
        let external_id =
            input::optional_line("external_id", new.external_id.clone(), limits::KEY_CHARS)?;
        // The same name always gives the same id, so a tombstone need not keep the name.
        let named = |name: &String| SourceId(digest(&[kind, name]));
        let id = external_id.as_ref().map_or_else(SourceId::generate, named);
        let (earlier, is_a_thread) =
            (space.tx.source(id).await?, may_grow && external_id.is_some());

        // A step of a thread may hold only an image, or a tool's result.
        let may_be_silent = is_a_thread && !new.messages.is_empty();
        if !earlier.as_ref().map_or(new.retain, |source| source.retained) {
            new.messages.retain(Message::is_read_for_facts);
        }
        let redacted = secrets::fields_with_secrets(&new);
        let messages = checked_messages(new.messages)?;
        if messages.is_empty() && !may_be_silent {
            return Err(Error::invalid(
                "messages",
                "must hold a text from the user or the assistant",
            ));
        }
        let workspace = input::optional_line("workspace", new.workspace, limits::KEY_CHARS)?;
        let Author { member, agent, at, .. } = space.author;
        let observed = new.observed_at.unwrap_or(at.into());
        if let Some(mut source) = earlier {
            let has_grown = may_grow
                && take_in_news(&self.keyring, space, &mut source, messages, observed).await?;
            return Ok(Received { source: Source { redacted, ..source }, is_repeated: !has_grown });
        }
        context.marks = is_a_thread.then(|| marks(id, &messages));
        if !space.tx.erased_among(&[id.0]).await?.is_empty() {
            return Err(Error::conflict(
                "erased",
                "a conversation with this external_id has been erased",
            ));
        }
        let source = Source {
            id,
            kind: kind.into(),
            external_id,
            workspace,
            conversation: input::optional_line("conversation", conversation, limits::KEY_CHARS)?,
            commit: cairn_core::code::optional_commit_id(commit)?,
            notes: None,
            state: SourceState::Pending,
            retained: new.retain,
            observed_at: observed.to_utc(),
            utc_offset: UtcOffset::of(observed),
            created_at: at,
            created_by_member: member,
            created_by_agent: agent,
            messages: None,
            redacted,
        };
        seal(&self.keyring, space, &source, Some(&messages), &context).await?;
        let event = space.event("source.store").on(id.0);
        space.tx.record(event);
        Ok(Received { source, is_repeated: false })
    }

    /// Newest first, without their texts.
    pub async fn sources(
        &self,
        caller: &Caller,
        space: &SpaceName,
        page: &PageRequest,
    ) -> Result<Page<Source>> {
        self.spaces
            .read(caller, Access::own(space, Action::Inspect), async |tx| {
                let sources = tx.sources(page.cursor()?, page.limit()? + 1).await?;
                Ok(Page::new(sources, page.limit()?, |(position, _)| position.to_string())
                    .map(|(_, source)| source))
            })
            .await
    }

    /// Only the person is given a retained text.
    pub async fn source(&self, caller: &Caller, space: &SpaceName, id: SourceId) -> Result<Source> {
        self.spaces
            .read(caller, Access::own(space, Action::Read), async |tx| {
                let mut source = tx.source(id).await?.ok_or(Error::NotFound("source"))?;
                if source.retained && caller.agent().is_none() {
                    source.messages = unseal(&self.keyring, tx, id).await?;
                    let event = NewEvent::new("source.read").in_space(tx.space()).on(id.0);
                    tx.record(event);
                }
                Ok(source)
            })
            .await
    }

    /// Forgets all that came from a source, and stops its extraction if that has not run.
    pub async fn withdraw_source(
        &self,
        caller: &Caller,
        space: &SpaceName,
        id: SourceId,
    ) -> Result<Changed> {
        self.spaces
            .write(caller, Access::own(space, Action::Review), async |space| {
                if space.tx.source(id).await?.ok_or(Error::NotFound("source"))?.state
                    == SourceState::Pending
                {
                    space.tx.settle_source(id, SourceState::Withdrawn, 0).await?;
                }
                let facts = space.tx.from_source(id).await?;
                let concerned = withdraw(space, &facts).await?;
                changed(space, concerned).await
            })
            .await
    }

    pub async fn erase_source(
        &self,
        caller: &Caller,
        space: &SpaceName,
        id: SourceId,
    ) -> Result<Erasure> {
        self.spaces
            .write(caller, Access::own(space, Action::Review), async |space| {
                space.tx.source(id).await?.ok_or(Error::NotFound("source"))?;
                let receipt = space.erase(Erased::Source, id.0).await?;
                Ok(receipt)
            })
            .await
    }
}
