//! Getting and listing memories.

use cairn_core::{
    Caller, Error, MemoryId, Page, PageRequest, Result,
    memory::{Filter, Memory},
    space::{Locator, SpaceName},
};
use cairn_policy::Action;

use crate::Memories;

impl Memories {
    pub async fn get(&self, caller: &Caller, space: &SpaceName, id: MemoryId) -> Result<Memory> {
        let memory = self.open(caller, Locator::Own(space), Action::Read).await?.memory(id).await?;
        memory.filter(|memory| memory.forgotten_at.is_none()).ok_or(Error::NotFound("memory"))
    }

    /// Newest first. Writes made meanwhile cause neither gaps nor repeats in later pages.
    pub async fn list(
        &self,
        caller: &Caller,
        space: &SpaceName,
        filter: Filter,
        forgotten: bool,
        page: &PageRequest,
    ) -> Result<Page<Memory>> {
        let (filter, before, limit) = (filter.checked()?, page.cursor()?, page.limit()?);
        let mut tx = self.open(caller, Locator::Own(space), Action::Read).await?;
        if forgotten && caller.agent().is_some() {
            return Err(Error::forbidden("person_only", "only a person sees what was forgotten"));
        }
        tx.list_memories(&filter, forgotten, before, limit).await
    }
}
