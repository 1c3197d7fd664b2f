//! Updating, forgetting and restoring. Each makes a revision and keeps the one before.

use cairn_core::{
    Caller, Error, MemoryId, Result,
    audit::NewEvent,
    memory::{Author, Forgotten, Memory, MemoryPatch},
    space::SpaceName,
};
use cairn_policy::Action;
use serde_json::json;

use crate::{Memories, index};

impl Memories {
    pub async fn update(
        &self,
        caller: &Caller,
        space: &SpaceName,
        id: MemoryId,
        patch: MemoryPatch,
    ) -> Result<Memory> {
        self.change(caller, space, id, "memory.update", |memory, author| {
            match memory.forgotten_at {
                Some(_) => Err(Error::NotFound("memory")),
                None => memory.patched(patch, author),
            }
        })
        .await
    }

    pub async fn forget(
        &self,
        caller: &Caller,
        space: &SpaceName,
        id: MemoryId,
    ) -> Result<Forgotten> {
        let memory = self
            .change(caller, space, id, "memory.forget", |memory, author| {
                Ok(memory.forgotten(author))
            })
            .await?;
        Ok(Forgotten { id, forgotten_at: memory.updated_at })
    }

    pub async fn restore(
        &self,
        caller: &Caller,
        space: &SpaceName,
        id: MemoryId,
    ) -> Result<Memory> {
        self.change(caller, space, id, "memory.restore", Memory::restored).await
    }

    async fn change(
        &self,
        caller: &Caller,
        space: &SpaceName,
        id: MemoryId,
        action: &'static str,
        rule: impl FnOnce(&Memory, Author) -> Result<Option<Memory>>,
    ) -> Result<Memory> {
        let mut tx = self.open(caller, space, Action::Write).await?;
        let author = Author::new(caller.require_member()?, tx.lock().await?);
        let before = tx.memory(id).await?.ok_or(Error::NotFound("memory"))?;
        let Some(after) = rule(&before, author)? else { return Ok(before) };

        tx.revise_memory(&after).await?;
        index::revise(&mut tx, &before, &after).await?;
        let event = NewEvent::new(action).in_space(tx.space()).on(id.0);
        tx.record(event.with(json!({ "revision": after.revision }))).await?;
        tx.commit().await?;
        self.work_queued.notify_one();
        Ok(after)
    }
}
