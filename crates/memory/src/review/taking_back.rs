//! Undoing any change, and withdrawing what came from a bad source.

use std::collections::{HashMap, HashSet};

use cairn_core::{
    Caller, ChangeId, Error, MemoryId, Result, limits,
    memory::{Memory, Reason},
    review::Changed,
    space::SpaceName,
};
use cairn_policy::Action;

use super::service::Reviews;
use crate::{
    memories::all_faded,
    space::{Access, Writing},
};

impl Reviews {
    /// Takes back a change, whoever made it, if its memories are as it left them.
    pub async fn undo(
        &self,
        caller: &Caller,
        space: &SpaceName,
        change: ChangeId,
    ) -> Result<Changed> {
        self.spaces
            .write(caller, Access::own(space, Action::Review), async |space| {
                let revised = space.tx.revised_in(change).await?;
                if space.tx.reopen_proposals(change).await? == 0 && revised.is_empty() {
                    return Err(Error::NotFound("change"));
                }
                space.tx.drop_former_workspace(change, None).await?;
                for some in revised.chunks(limits::BATCH_ITEMS) {
                    undo(space, some).await?;
                }
                changed(space, revised.into_iter().map(|(id, ..)| id).collect()).await
            })
            .await
    }

    /// Forgets a memory and its copies with everything else from its source, and all that was derived from those.
    pub async fn withdraw(
        &self,
        caller: &Caller,
        space: &SpaceName,
        id: MemoryId,
    ) -> Result<Changed> {
        self.spaces
            .write(caller, Access::own(space, Action::Review), async |space| {
                let mut roots = space.tx.with_descendants(&[id], true).await?;
                if let Some(source) = space.memory(id).await?.source_id {
                    roots.extend(space.tx.from_source(source).await?);
                }
                let concerned = withdraw(space, &roots).await?;
                changed(space, concerned).await
            })
            .await
    }
}

/// Each memory comes with the first and the last revision that the change made.
async fn undo(space: &mut Writing<'_>, revised: &[(MemoryId, i32, i32)]) -> Result<()> {
    let ids = Vec::from_iter(revised.iter().map(|&(id, ..)| id));
    let firsts = Vec::from_iter(revised.iter().map(|&(id, first, _)| (id, first)));
    let earlier = space.tx.revisions_below(&firsts).await?;
    let mut earlier: HashMap<MemoryId, Memory> =
        earlier.into_iter().map(|one| (one.id, one)).collect();
    let mut undone = Vec::new();
    for (memory, &(id, _, last)) in space.tx.memories(&ids).await?.into_iter().zip(revised) {
        if memory.revision != last {
            let as_left = space.tx.revisions(id, last + 1, 1, true).await?.pop();
            if !as_left.is_some_and(|as_left| as_left.says_the_same_as(&memory)) {
                memory.check_revision(Some(last))?;
            }
        }
        let after = memory.undone(earlier.remove(&id), space.author);
        undone.push((memory, after));
    }
    space.revise_all(undone).await
}

/// Returns the memories concerned. A copy from another source stands on its own.
pub(crate) async fn withdraw(space: &mut Writing<'_>, roots: &[MemoryId]) -> Result<Vec<MemoryId>> {
    let ids = space.tx.with_descendants(roots, false).await?;
    space.forget_all(&ids, Reason::Withdrawn).await?;
    space.note_gone(&ids);
    Ok(ids)
}

/// These memories as the change has left them, with those that it opened again.
pub(crate) async fn changed(
    space: &mut Writing<'_>,
    mut concerned: Vec<MemoryId>,
) -> Result<Changed> {
    space.settle().await?;
    concerned.append(&mut space.reopened);
    let mut seen = HashSet::new();
    concerned.retain(|id| seen.insert(*id));
    let memories = space.tx.memories(&concerned).await?;
    Ok(Changed { change_id: space.author.change_id, items: all_faded(space.tx, memories).await? })
}
