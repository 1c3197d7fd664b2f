//! Storing new memories.

use cairn_core::{
    Caller, Error, ProposalId, Result, Timestamp, limits,
    memory::{Author, Memory, NewMemory},
    space::SpaceName,
};
use cairn_policy::Action;
use chrono::Utc;

use super::{
    keys::{Given, add_or_revise},
    service::Memories,
};
use crate::space::{Access, Contents, Prepared, StoringKey, Writing, off_thread, resolve_names};

/// New memories that have been checked and analysed, which holds neither connection nor lock.
pub(crate) struct Storing {
    key: Option<StoringKey>,
    prepared: Prepared,
    given: Vec<Given>,
}

pub struct Stored {
    pub memory: Memory,
    /// It did not go to a memory that had its key.
    pub is_new: bool,
    /// That memory is reviewed, and unchanged until the person agrees.
    pub proposal_id: Option<ProposalId>,
}

/// Where a request has its memories, which decides how errors name their fields.
#[derive(Clone, Copy)]
pub(crate) enum Shape {
    One,
    Batch,
    /// One of several operations, at this place.
    Item(usize),
}

impl Memories {
    pub async fn store(
        &self,
        caller: &Caller,
        space: &SpaceName,
        new: NewMemory,
    ) -> Result<Stored> {
        let storing = Storing::prepare(caller, vec![new], Shape::One).await?;
        self.spaces
            .write_in_parts(caller, Access::own(space, Action::Write), async |space| {
                storing.add_one(space).await
            })
            .await
    }

    /// Stores all of the items, in order, or none of them.
    pub async fn store_batch(
        &self,
        caller: &Caller,
        space: &SpaceName,
        items: Vec<NewMemory>,
    ) -> Result<Vec<Memory>> {
        if !(1..=limits::BATCH_ITEMS).contains(&items.len()) {
            return Err(Error::invalid(
                "items",
                format!("must hold 1 to {} memories", limits::BATCH_ITEMS),
            ));
        }
        let storing = Storing::prepare(caller, items, Shape::Batch).await?;
        self.spaces
            .write_in_parts(caller, Access::own(space, Action::Write), async |space| {
                let stored = storing.add(space).await?;
                if let Some(place) = stored.iter().position(|one| one.proposal_id.is_some()) {
                    let message = format!(
                        "items[{place}] has the key of a reviewed memory, whose change waits for the person; store it alone"
                    );
                    return Err(Error::conflict("awaits_review", message));
                }
                Ok(stored.into_iter().map(|one| one.memory).collect())
            })
            .await
    }
}

impl Storing {
    pub async fn prepare(caller: &Caller, items: Vec<NewMemory>, shape: Shape) -> Result<Self> {
        let (author, caller) = (Author::new(caller.require_member()?, Utc::now()), caller.clone());
        off_thread(move || {
            let item = if let Shape::Item(place) = shape { Some(place) } else { None };
            let key = StoringKey::of(&caller, item, &items);
            let given = items.iter().map(Given::in_request).collect();
            let check = |(index, item): (usize, NewMemory)| {
                item.written_by(author).map_err(|error| match shape {
                    Shape::Batch => error.within(format_args!("items[{index}]")),
                    _ => error,
                })
            };
            let memories = items.into_iter().enumerate().map(check).collect::<Result<_>>()?;
            Ok(Self { key, prepared: Prepared::of(memories), given })
        })
        .await
    }

    pub async fn add_one(self, space: &mut Writing<'_>) -> Result<Stored> {
        self.add(space).await?.pop().ok_or(space.contents.absent())
    }

    async fn add(mut self, space: &mut Writing<'_>) -> Result<Vec<Stored>> {
        for (memory, given) in self.prepared.memories.iter_mut().zip(&self.given) {
            stamp(memory, space.author.at, !given.observed_at);
        }
        if space.contents == Contents::Memories {
            let names = Vec::from_iter(
                self.prepared.memories.iter_mut().map(|memory| &mut memory.workspace),
            );
            resolve_names(space.tx, names).await?;
        }
        let drafts = Vec::from_iter(self.prepared.memories.iter().map(|memory| memory.id));
        let mut is_repeated = true;
        let store = async |space: &mut Writing<'_>| {
            is_repeated = false;
            add_or_revise(space, self.prepared, &self.given).await
        };
        let (memories, mut stored) = (space.store_once(self.key, store).await?, Vec::new());
        for (memory, draft) in memories.into_iter().zip(drafts) {
            // Looked up, so that a repeated request is told of it too.
            let may_wait = memory.key.is_some() && memory.is_settled() && !space.author.is_person();
            let proposal = if may_wait { space.tx.own_open_edit(memory.id).await? } else { None };
            let was_new = memory.key.is_none() || (memory.revision == 1 && proposal.is_none());
            let is_new = if is_repeated { was_new } else { memory.id == draft };
            stored.push(Stored {
                memory,
                is_new,
                proposal_id: proposal.map(|proposal| proposal.id),
            });
        }
        Ok(stored)
    }
}

/// Dates a memory by the database's clock, which orders all changes to a space.
fn stamp(memory: &mut Memory, now: Timestamp, undated: bool) {
    memory.reinforced_at = now;
    if undated {
        let made_with_it =
            memory.observations.iter_mut().filter(|one| one.observed_at == memory.observed_at);
        made_with_it.for_each(|observation| observation.observed_at = now);
        memory.observed_at = now;
    }
}
