//! A key names at most one current memory of a workspace. Writers of a space take turns, which makes
//! storing under one atomic.

use std::collections::HashMap;

use cairn_core::{
    Caller, Error, MemoryId, Result,
    export::ExportedMemory,
    input, limits,
    memory::{Memory, MemoryPatch, NewMemory, NewObservation},
    space::SpaceName,
};
use cairn_policy::Action;
use cairn_store::SpaceTx;

use super::{changing::edit, reading::faded, service::Memories};
use crate::space::{
    Access, ChangeSet, Derivation, Derived, Prepared, Writing, note_read, resolve_name,
};

type Slot = (Option<String>, String);

/// What a request said beyond a memory's content. The next revision keeps the rest as it was.
#[derive(Clone, Copy)]
pub(super) struct Given {
    pub observed_at: bool,
    status: bool,
    layer: bool,
    confidence: bool,
    salience: bool,
}

impl Given {
    pub fn in_request(new: &NewMemory) -> Self {
        Self {
            observed_at: new.observed_at.is_some(),
            status: new.status.is_some(),
            layer: new.layer.is_some(),
            confidence: new.confidence.is_some(),
            salience: new.salience.is_some(),
        }
    }
}

impl Memories {
    pub async fn get_by_key(
        &self,
        caller: &Caller,
        space: &SpaceName,
        mut workspace: Option<String>,
        key: &str,
    ) -> Result<Memory> {
        let key = Memory::checked_key(key)?;
        workspace = input::optional_line("workspace", workspace, limits::KEY_CHARS)?;
        self.spaces
            .read(caller, Access::own(space, Action::Read), async |tx| {
                resolve_name(tx, &mut workspace).await?;
                let holder = tx.key_holders(&[(workspace.as_deref(), &key)]).await?.pop();
                let found =
                    tx.memories(&Vec::from_iter(holder.map(|holder| holder.id))).await?.pop();
                let memory = found.ok_or(Error::NotFound("memory"))?;
                note_read(tx, [&memory]);
                faded(tx, memory).await
            })
            .await
    }
}

/// Adds those whose key is free, and makes each other a revision of the memory that has it. Returns them in order.
pub(super) async fn add_or_revise(
    space: &mut Writing<'_>,
    mut new: Prepared,
    given: &[Given],
) -> Result<Vec<Memory>> {
    let order = Vec::from_iter(new.memories.iter().map(|memory| memory.id));
    let given: HashMap<MemoryId, &Given> = order.iter().copied().zip(given).collect();
    let mut holders = holders(space.tx, &new.memories).await?;
    let revisions = new.take_out(|memory| {
        slot(memory).is_some_and(|slot| *holders.entry(slot).or_insert(memory.id) != memory.id)
    });
    let added = if new.memories.is_empty() { Vec::new() } else { space.add(new).await? };
    let mut stored: HashMap<_, _> = added.into_iter().map(|memory| (memory.id, memory)).collect();
    for draft in revisions {
        let Some(&holder) = slot(&draft).and_then(|slot| holders.get(&slot)) else { continue };
        let updated =
            edit(space, holder, |now, _| replacing(now, &draft, given[&draft.id])).await?;
        // The agent has come back to what the person reviewed, so what it asked for meanwhile is void.
        if updated.proposal_id.is_none() && updated.memory.is_settled() && !space.author.is_person()
        {
            space.tx.withdraw_own_edit(holder).await?;
        }
        stored.insert(draft.id, Memory { redacted: draft.redacted, ..updated.memory });
    }
    Ok(order.iter().filter_map(|id| stored.remove(id)).collect())
}

/// Saying the same again makes no revision.
fn replacing(now: &Memory, draft: &Memory, given: &Given) -> MemoryPatch {
    let is_news = given.observed_at || draft.text != now.text;
    let unheard = draft
        .observations
        .iter()
        .filter(|new| now.observations.iter().all(|old| old.text != new.text));
    MemoryPatch {
        text: Some(draft.text.clone()),
        title: Some(draft.title.clone()),
        kind: Some(draft.kind.clone()),
        tags: Some(draft.tags.clone()),
        metadata: draft.metadata.as_object().cloned(),
        thread: Some(draft.thread.clone()),
        expires_at: Some(draft.expires_at),
        observed_at: is_news.then(|| draft.observed_locally()),
        status: given.status.then_some(draft.status),
        layer: given.layer.then_some(draft.layer),
        confidence: given.confidence.then_some(draft.confidence),
        salience: given.salience.then_some(draft.salience),
        add_observations: unheard
            .map(|new| NewObservation {
                text: new.text.clone(),
                observed_at: Some(new.observed_locally()),
                source: new.source.clone(),
                confidence: new.confidence,
            })
            .collect(),
        ..MemoryPatch::default()
    }
}

/// An imported memory whose key another has here arrives without it.
pub(crate) async fn give_up_taken_keys(
    tx: &mut SpaceTx,
    arriving: &mut [ExportedMemory],
) -> Result<()> {
    let taken = holders(tx, arriving.iter().map(|item| &item.memory)).await?;
    for ExportedMemory { memory, .. } in arriving {
        if memory.is_current() && slot(memory).is_some_and(|slot| taken.contains_key(&slot)) {
            memory.key = None;
        }
    }
    Ok(())
}

/// Refuses a change that would bring a memory back, or move it, to where its key is taken.
pub(crate) struct Keys;

impl Derivation for Keys {
    fn follow<'a>(&self, space: &'a mut Writing<'_>, changes: &'a ChangeSet) -> Derived<'a> {
        Box::pin(async move {
            for (before, after) in changes.net() {
                let arrives = after.is_current()
                    && (!before.is_current() || before.workspace != after.workspace);
                if let Some(key) = after.key.as_deref().filter(|_| arrives && !changes.is_imported)
                    && space.tx.key_holders(&[(after.workspace.as_deref(), key)]).await?.len() > 1
                {
                    return Err(key_taken(key));
                }
            }
            Ok(())
        })
    }
}

pub(super) fn key_taken(key: &str) -> Error {
    let message = format!(
        "two memories of one workspace would have the key {key:?}; forget one of them first"
    );
    Error::conflict("key_taken", message)
}

fn slot(memory: &Memory) -> Option<Slot> {
    Some((memory.workspace.clone(), memory.key.clone()?))
}

async fn holders<'a>(
    tx: &mut SpaceTx,
    wanting: impl IntoIterator<Item = &'a Memory>,
) -> Result<HashMap<Slot, MemoryId>> {
    let keys =
        wanting.into_iter().filter_map(|one| Some((one.workspace.as_deref(), one.key.as_deref()?)));
    let keys = Vec::from_iter(keys);
    let found = tx.key_holders(&keys).await?;
    Ok(found.into_iter().map(|holder| ((holder.workspace, holder.key), holder.id)).collect())
}
