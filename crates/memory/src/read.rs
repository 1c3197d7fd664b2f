//! Getting and listing memories.

use cairn_core::{
    Caller, Error, MemoryId, Page, PageRequest, Result, Timestamp,
    history::Moment,
    memory::{Filter, Memory},
    space::{Locator, SpaceName},
};
use cairn_policy::Action;
use cairn_store::Tx;
use chrono::Utc;

use crate::Memories;

impl Memories {
    /// As it stands, or as it stood.
    pub async fn get(
        &self,
        caller: &Caller,
        space: &SpaceName,
        id: MemoryId,
        as_of: Option<Timestamp>,
    ) -> Result<Memory> {
        let mut tx = self.open(caller, Locator::Own(space), Action::Read).await?;
        let memory = match as_of {
            Some(time) => tx.memory_as_of(id, time).await?,
            None => tx.memory(id).await?,
        };
        let memory = memory
            .filter(|memory| memory.forgotten_at.is_none())
            .ok_or(Error::NotFound("memory"))?;
        Ok(memory.faded(&tx.lifecycle_settings().await?, as_of.unwrap_or_else(Utc::now)))
    }

    /// Newest first. Writes made meanwhile cause neither gaps nor repeats in later pages.
    pub async fn list(
        &self,
        caller: &Caller,
        space: &SpaceName,
        filter: Filter,
        moment: Moment,
        forgotten: bool,
        page: &PageRequest,
    ) -> Result<Page<Memory>> {
        let (filter, before, limit) = (filter.checked()?, page.cursor()?, page.limit()?);
        let action = if forgotten { Action::Inspect } else { Action::Read };
        let mut tx = self.open(caller, Locator::Own(space), action).await?;
        let (settings, now) =
            (tx.lifecycle_settings().await?, moment.as_of.unwrap_or_else(Utc::now));
        let page = tx.list_memories(&filter, moment, forgotten, before, limit).await?;
        Ok(page.map(|memory| memory.faded(&settings, now)))
    }
}

/// With its confidence and salience as they are now.
pub(crate) async fn faded(tx: &mut Tx, memory: Memory) -> Result<Memory> {
    Ok(memory.faded(&tx.lifecycle_settings().await?, Utc::now()))
}

pub(crate) async fn all_faded(tx: &mut Tx, memories: Vec<Memory>) -> Result<Vec<Memory>> {
    let (settings, now) = (tx.lifecycle_settings().await?, Utc::now());
    Ok(memories.into_iter().map(|memory| memory.faded(&settings, now)).collect())
}
