//! Getting and listing memories.

use cairn_core::{
    Caller, Error, MemoryId, Page, PageRequest, Result, Timestamp,
    history::Moment,
    memory::{Filter, Memory, MemoryView},
    space::SpaceName,
};
use cairn_policy::Action;
use cairn_store::{SpaceTx, Tx};
use chrono::Utc;

use super::{
    links::{relative_levels, relatives},
    service::Memories,
    tags::add_synonyms,
};
use crate::space::{Access, note_read, resolve_name};

impl Memories {
    /// As it stands, or as it stood, with its relatives up to `related` links away.
    pub async fn get(
        &self,
        caller: &Caller,
        space: &SpaceName,
        id: MemoryId,
        as_of: Option<Timestamp>,
        related: Option<u32>,
    ) -> Result<MemoryView> {
        self.spaces
            .read(caller, Access::own(space, Action::Read), async |tx| {
                let memory = match as_of {
                    Some(time) => {
                        tx.memory_as_of(id, time).await?.map(|it| it.as_confirmed_at(time))
                    }
                    None => tx.memory(id).await?,
                };
                let memory = memory
                    .filter(|memory| memory.forgotten_at.is_none())
                    .filter(|memory| !memory.has_expired(as_of.unwrap_or_else(Utc::now)))
                    .ok_or(Error::NotFound("memory"))?;
                note_read(tx, [&memory]);
                Ok(MemoryView {
                    memory: memory
                        .faded(&tx.lifecycle_settings().await?, as_of.unwrap_or_else(Utc::now)),
                    related: relatives(tx, &[id], relative_levels(related)?).await?.pop(),
                    similar: None,
                    proposal_id: None,
                })
            })
            .await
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
        let (mut filter, before, limit) = (filter.checked()?, page.cursor()?, page.limit()?);
        let action = if forgotten { Action::Inspect } else { Action::Read };
        self.spaces
            .read(caller, Access::own(space, action), async |tx| {
                resolve(tx, &mut filter).await?;
                let (settings, now) =
                    (tx.lifecycle_settings().await?, moment.as_of.unwrap_or_else(Utc::now));
                let page = tx.list_memories(&filter, moment, forgotten, before, limit).await?;
                note_read(tx, &page.items);
                Ok(page.map(|memory| memory.faded(&settings, now)))
            })
            .await
    }
}

/// Puts a checked filter into the space's own terms.
pub(crate) async fn resolve(tx: &mut SpaceTx, filter: &mut Filter) -> Result<()> {
    resolve_name(tx, &mut filter.workspace).await?;
    add_synonyms(tx, &mut filter.about).await
}

/// With its confidence and salience as they are now.
pub(crate) async fn faded(tx: &mut Tx, memory: Memory) -> Result<Memory> {
    Ok(memory.faded(&tx.lifecycle_settings().await?, Utc::now()))
}

pub(crate) async fn all_faded(tx: &mut Tx, memories: Vec<Memory>) -> Result<Vec<Memory>> {
    let (settings, now) = (tx.lifecycle_settings().await?, Utc::now());
    Ok(memories.into_iter().map(|memory| memory.faded(&settings, now)).collect())
}
