//! Updating, forgetting and restoring, which each make a revision, and erasing, which keeps none.

use cairn_core::{
    Caller, Error, MemoryId, Result,
    audit::NewEvent,
    memory::{Author, Forgotten, Memory, MemoryPatch},
    space::{Locator, SpaceName},
};
use cairn_policy::Action;
use cairn_store::SpaceTx;
use serde_json::json;

use crate::{Memories, index, quota};

/// A memory or a document.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub at: Locator<'a>,
    pub id: MemoryId,
}

impl Target<'_> {
    pub fn not_found(self) -> Error {
        Error::NotFound(if self.at.is_domain() { "document" } else { "memory" })
    }

    /// An event under the first name for a memory, and under the second for a document.
    fn event(self, tx: &SpaceTx, actions: [&'static str; 2]) -> NewEvent {
        NewEvent::new(actions[usize::from(self.at.is_domain())]).in_space(tx.space()).on(self.id.0)
    }
}

impl Memories {
    pub async fn update(
        &self,
        caller: &Caller,
        space: &SpaceName,
        id: MemoryId,
        patch: MemoryPatch,
    ) -> Result<Memory> {
        self.edit(caller, Target { at: Locator::Own(space), id }, |_, _| patch).await
    }

    pub async fn forget(
        &self,
        caller: &Caller,
        space: &SpaceName,
        id: MemoryId,
        erase: bool,
    ) -> Result<Forgotten> {
        self.remove(caller, Target { at: Locator::Own(space), id }, erase).await
    }

    pub async fn restore(
        &self,
        caller: &Caller,
        space: &SpaceName,
        id: MemoryId,
    ) -> Result<Memory> {
        self.bring_back(caller, Target { at: Locator::Own(space), id }).await
    }

    pub(crate) async fn edit(
        &self,
        caller: &Caller,
        target: Target<'_>,
        patch: impl FnOnce(&Memory, Author) -> MemoryPatch,
    ) -> Result<Memory> {
        let rule = |memory: &Memory, author| match memory.forgotten_at {
            Some(_) => Err(target.not_found()),
            None => memory.patched(patch(memory, author), author),
        };
        self.revise(caller, target, ["memory.update", "document.update"], rule).await
    }

    pub(crate) async fn bring_back(&self, caller: &Caller, target: Target<'_>) -> Result<Memory> {
        self.revise(caller, target, ["memory.restore", "document.restore"], Memory::restored).await
    }

    pub(crate) async fn remove(
        &self,
        caller: &Caller,
        target: Target<'_>,
        erase: bool,
    ) -> Result<Forgotten> {
        if erase {
            return self.erase(caller, target).await;
        }
        let rule = |memory: &Memory, author| Ok(memory.forgotten(author));
        let memory =
            self.revise(caller, target, ["memory.forget", "document.forget"], rule).await?;
        Ok(Forgotten { id: target.id, forgotten_at: memory.updated_at, erased: false })
    }

    async fn erase(&self, caller: &Caller, target: Target<'_>) -> Result<Forgotten> {
        let (mut tx, memory, author) = self.lock(caller, target).await?;
        if author.agent.is_some() {
            return Err(Error::forbidden(
                "person_only",
                "only a person can erase; an agent can forget",
            ));
        }
        index::retire(&mut tx, &memory).await?;
        tx.erase_memory(memory.id).await?;
        tx.refresh_centroid(self.embedder.model()).await?;
        let event = target.event(&tx, ["memory.erase", "document.erase"]);
        tx.record(event).await?;
        tx.commit().await?;
        Ok(Forgotten { id: memory.id, forgotten_at: author.at, erased: true })
    }

    async fn revise(
        &self,
        caller: &Caller,
        target: Target<'_>,
        actions: [&'static str; 2],
        rule: impl FnOnce(&Memory, Author) -> Result<Option<Memory>>,
    ) -> Result<Memory> {
        let (mut tx, before, author) = self.lock(caller, target).await?;
        let Some(after) = rule(&before, author)? else { return Ok(before) };

        tx.revise_memory(&after).await?;
        let overrun = tx.charge(&[after.id]).await?;
        // Forgetting must work however full the space is.
        if after.forgotten_at.is_none() {
            quota::enforce(overrun)?;
        }
        index::revise(&mut tx, &before, &after).await?;
        let event = target.event(&tx, actions).with(json!({ "revision": after.revision }));
        tx.record(event).await?;
        tx.commit().await?;
        self.work_queued.notify_one();
        Ok(after)
    }

    async fn lock(&self, caller: &Caller, target: Target<'_>) -> Result<(SpaceTx, Memory, Author)> {
        let mut tx = self.open(caller, target.at, Action::Write).await?;
        let author = Author::new(caller.require_member()?, tx.lock().await?);
        let memory = tx.memory(target.id).await?.ok_or_else(|| target.not_found())?;
        Ok((tx, memory, author))
    }
}
