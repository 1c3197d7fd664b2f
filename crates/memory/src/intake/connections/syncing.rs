//! One transaction of a run: makes a space's memories say what their pages or files say.

use std::collections::HashMap;

use cairn_core::{
    Error, MemoryId, Result,
    connection::{Connection, SyncRun},
    memory::{Memory, Reason},
};
use cairn_store::SyncItem;
use serde_json::json;

use crate::{
    intake::drafts::{Draft, Drafts},
    space::Writing,
};

pub(super) struct Syncing {
    pub connection: Connection,
    pub run: SyncRun,
    added: Vec<Memory>,
    items: HashMap<String, SyncItem>,
}

impl Syncing {
    /// Goes on with the run of this number, if that is still under way.
    pub fn resume(mut connection: Connection, number: i32) -> Result<Self> {
        let run = connection.last_run.take().filter(|run| run.number == number && run.is_running());
        let run = run.ok_or_else(|| {
            Error::conflict("run_ended", "this run has ended, or another has begun")
        })?;
        Ok(Self { connection, run, added: Vec::new(), items: HashMap::new() })
    }

    /// The version is kept only if the item gave something, so that the next run tries it again otherwise.
    pub async fn apply(
        &mut self,
        space: &mut Writing<'_>,
        mut item: SyncItem,
        version: Option<String>,
        drafts: Drafts,
    ) -> Result<()> {
        drafts
            .skipped
            .into_iter()
            .for_each(|skipped| self.run.skipped.add(&drafts.origin, skipped));
        (item.version, item.gone) = (
            version.filter(|_| drafts.usable.as_ref().is_some_and(|usable| !usable.is_empty())),
            false,
        );
        if let Some(usable) = drafts.usable {
            self.replace(space, &mut item, usable).await?;
        }
        self.done(item);
        Ok(())
    }

    pub async fn remove(&mut self, space: &mut Writing<'_>, mut item: SyncItem) -> Result<()> {
        self.replace(space, &mut item, Vec::new()).await?;
        self.done(SyncItem { gone: true, version: None, ..item });
        Ok(())
    }

    pub fn done(&mut self, item: SyncItem) {
        self.keep(SyncItem { done_in: self.run.number, cursor: None, attempts: 0, ..item });
    }

    pub fn keep(&mut self, item: SyncItem) {
        self.items.insert(item.key.clone(), item);
    }

    pub fn end(&mut self, space: &mut Writing<'_>, failure: Option<&str>) {
        self.run.end(failure, space.author.at);
        let SyncRun { added, changed, removed, skipped, .. } = &self.run;
        let counts = json!({ "added": added, "changed": changed, "removed": removed, "skipped": skipped.count, "failure": failure });
        let event = space.event("connection.sync").on(self.connection.id.0).with(counts);
        space.tx.record(event);
    }

    pub async fn save(self, space: &mut Writing<'_>) -> Result<SyncRun> {
        space.tx.work_in_bulk();
        space.add_drafts(self.added).await?;
        space
            .tx
            .save_sync_items(self.connection.id, &self.items.into_values().collect::<Vec<_>>())
            .await?;
        space.tx.save_run(self.connection.id, &self.run).await?;
        Ok(self.run)
    }

    /// A document goes on as the same memory. Rows do while their text stays.
    async fn replace(
        &mut self,
        space: &mut Writing<'_>,
        item: &mut SyncItem,
        drafts: Vec<Draft>,
    ) -> Result<()> {
        let old = match item.memory_ids.as_slice() {
            [] => Vec::new(),
            ids => space.tx.memories(ids).await?,
        };
        let (had, has) =
            (old.iter().any(|memory| memory.forgotten_at.is_none()), !drafts.is_empty());
        let is_single = old.len() == 1 && drafts.len() == 1;
        let likeness =
            |memory: &Memory| if is_single { String::new() } else { memory.text.clone() };
        let mut unpaired: HashMap<String, Vec<Memory>> = HashMap::new();
        old.into_iter()
            .rev()
            .for_each(|memory| unpaired.entry(likeness(&memory)).or_default().push(memory));

        let (mut ids, mut changed): (Vec<MemoryId>, bool) = (Vec::new(), false);
        for draft in drafts {
            match unpaired.get_mut(&likeness(&draft.memory)).and_then(Vec::pop) {
                Some(before) => {
                    ids.push(before.id);
                    changed |= self.revise(space, &before, draft).await?;
                }
                None => {
                    ids.push(draft.memory.id);
                    self.added
                        .push(Memory { connection_id: Some(self.connection.id), ..draft.memory });
                    changed = true;
                }
            }
        }
        for before in unpaired.into_values().flatten() {
            if let Some(after) = before.forgotten(space.author) {
                space.revise(&before, after.because(Reason::Synced)).await?;
                changed = true;
            }
        }
        match (had, has) {
            (false, false) => {}
            (false, true) => self.run.added += 1,
            (true, false) => self.run.removed += 1,
            (true, true) if changed => self.run.changed += 1,
            (true, true) => self.run.unchanged += 1,
        }
        if has {
            item.memory_ids = ids;
        }
        Ok(())
    }

    async fn revise(
        &mut self,
        space: &mut Writing<'_>,
        before: &Memory,
        Draft { mut memory, dated }: Draft,
    ) -> Result<bool> {
        memory.workspace.clone_from(&before.workspace);
        if !dated && memory.text == before.text {
            (memory.observed_at, memory.utc_offset) = (before.observed_at, before.utc_offset);
        }
        let Some(after) = before.following(memory, space.author) else { return Ok(false) };
        space.revise(before, after).await.map(|_| true)
    }
}
