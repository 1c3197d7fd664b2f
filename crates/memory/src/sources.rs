//! Conversations that are submitted for extraction, and the sources that they become.

use cairn_core::{
    Caller, Error, Page, PageRequest, Result, SourceId, UtcOffset,
    audit::NewEvent,
    erasure::{Erased, Erasure},
    input, limits,
    memory::Author,
    review::Changed,
    secrets,
    source::{Message, NewConversation, Source, SourceState, checked_messages},
    space::{Locator, SpaceName},
};
use cairn_policy::Action;
use cairn_store::{SourceContext, SpaceTx, Task};

use crate::{Memories, Stored, erasure, index, quota, review, revising::Revising};

/// What a turn has beyond a conversation.
pub(crate) struct Captured {
    pub conversation: Option<String>,
    pub context: SourceContext,
}

impl Memories {
    /// Keeps the text encrypted until its facts have been extracted.
    pub async fn submit_conversation(
        &self,
        caller: &Caller,
        space: &SpaceName,
        new: NewConversation,
    ) -> Result<Stored<Source>> {
        let mut space = self.lock(caller, Locator::Own(space), Action::Write).await?;
        // Or an agent could deliver here what the policy refuses from its hooks.
        if caller.agent().is_some() && !space.tx.capture_policy().await?.enabled {
            return Err(Error::forbidden("capture_off", "the organization has turned capture off"));
        }
        let stored = self.receive(&mut space, new, None).await?;
        self.commit(space).await?;
        Ok(stored)
    }

    pub(crate) async fn receive(
        &self,
        space: &mut Revising,
        new: NewConversation,
        turn: Option<Captured>,
    ) -> Result<Stored<Source>> {
        let kind = if turn.is_some() { "turn" } else { "conversation" };
        let (conversation, context) =
            turn.map(|turn| (turn.conversation, turn.context)).unwrap_or_default();
        let redacted = secrets::fields_with_secrets(&new);
        let messages = checked_messages(new.messages)?;
        let external_id = input::optional_line("external_id", new.external_id, limits::KEY_CHARS)?;
        let workspace = input::optional_line("workspace", new.workspace, limits::KEY_CHARS)?;
        // The same name always gives the same id, so a tombstone need not keep the name.
        let named = |name: &String| SourceId(index::digest(&[kind, name]));
        let id = external_id.as_ref().map_or_else(SourceId::generate, named);

        if let Some(value) = space.tx.source(id).await? {
            return Ok(Stored { value, replayed: true });
        }
        if !space.tx.erased_among(&[id.0]).await?.is_empty() {
            return Err(Error::conflict(
                "erased",
                "a conversation with this external_id has been erased",
            ));
        }
        let Author { member, agent, at, .. } = space.author;
        let observed = new.observed_at.unwrap_or(at.into());
        let source = Source {
            id,
            kind: kind.into(),
            external_id,
            workspace,
            conversation: input::optional_line("conversation", conversation, limits::KEY_CHARS)?,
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
        self.add_source(space, &source, Some(&messages), &context).await?;
        let event = space.event(["source.store"; 2]).on(id.0);
        space.tx.record(event).await?;
        Ok(Stored { value: source, replayed: false })
    }

    /// Newest first, without their texts.
    pub async fn sources(
        &self,
        caller: &Caller,
        space: &SpaceName,
        page: &PageRequest,
    ) -> Result<Page<Source>> {
        let mut tx = self.open(caller, Locator::Own(space), Action::Inspect).await?;
        let sources = tx.sources(page.cursor()?, page.limit()? + 1).await?;
        Ok(Page::new(sources, page.limit()?, |(position, _)| position.to_string())
            .map(|(_, source)| source))
    }

    /// Only the person is given a retained text.
    pub async fn source(&self, caller: &Caller, space: &SpaceName, id: SourceId) -> Result<Source> {
        let mut tx = self.open(caller, Locator::Own(space), Action::Read).await?;
        let mut source = tx.source(id).await?.ok_or(Error::NotFound("source"))?;
        if source.retained && caller.agent().is_none() {
            source.messages = self.unseal(&mut tx, id).await?;
            let event = NewEvent::new("source.read").in_space(tx.space()).on(id.0);
            tx.record(event).await?;
            tx.commit().await?;
        }
        Ok(source)
    }

    /// Forgets all that came from a source, and stops its extraction if that has not run.
    pub async fn withdraw_source(
        &self,
        caller: &Caller,
        space: &SpaceName,
        id: SourceId,
    ) -> Result<Changed> {
        let mut space = self.lock(caller, Locator::Own(space), Action::Review).await?;
        if space.tx.source(id).await?.ok_or(Error::NotFound("source"))?.state
            == SourceState::Pending
        {
            space.tx.settle_source(id, SourceState::Withdrawn, 0).await?;
        }
        let facts = space.tx.from_source(id).await?;
        let concerned = review::withdraw(&mut space, &facts).await?;
        self.finish(space, concerned).await
    }

    pub async fn erase_source(
        &self,
        caller: &Caller,
        space: &SpaceName,
        id: SourceId,
    ) -> Result<Erasure> {
        let mut space = self.lock(caller, Locator::Own(space), Action::Review).await?;
        space.tx.source(id).await?.ok_or(Error::NotFound("source"))?;
        let receipt = erasure::erase(&mut space, Erased::Source, id.0).await?;
        self.commit(space).await?;
        Ok(receipt)
    }

    pub(crate) async fn add_source(
        &self,
        space: &mut Revising,
        source: &Source,
        messages: Option<&[Message]>,
        kept_with_it: &SourceContext,
    ) -> Result<()> {
        let mut sealed = None;
        if let Some(messages) = messages {
            let text = serde_json::to_vec(messages).map_err(Error::internal)?;
            let context = context(&space.tx, source.id);
            sealed = Some(self.keyring.encrypt(&mut space.tx, &context, &text).await?);
        }
        space.tx.insert_source(source, sealed.as_deref(), kept_with_it).await?;
        quota::enforce(space.tx.charge(&[], sealed.map_or(0, |sealed| sealed.len())).await?)?;
        if source.state == SourceState::Pending {
            space.tx.enqueue(&[Task::Extract { source: source.id }]).await?;
        }
        Ok(())
    }

    pub(crate) async fn unseal(
        &self,
        tx: &mut SpaceTx,
        id: SourceId,
    ) -> Result<Option<Vec<Message>>> {
        let Some(sealed) = tx.sealed_text(id).await? else { return Ok(None) };
        let context = context(tx, id);
        let text = self.keyring.decrypt(tx, &context, &sealed).await?;
        let messages = text.and_then(|text| serde_json::from_slice(&text).ok());
        messages.map(Some).ok_or_else(|| Error::internal("a source's text cannot be decrypted"))
    }
}

/// A ciphertext that is moved to another row does not open.
fn context(tx: &SpaceTx, id: SourceId) -> String {
    format!("source {} {id}", tx.space())
}
