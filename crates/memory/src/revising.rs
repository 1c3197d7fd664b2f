//! The one way that memories are added and revised, whoever asks for it.

use cairn_core::{
    Actor, ChangeId, Error, MemoryId, Result,
    audit::NewEvent,
    limits,
    memory::{Author, Change, Memory, Reason, Review},
};
use cairn_store::{NewPassage, SpaceTx, Task};
use serde_json::json;
use uuid::Uuid;

use crate::{graph, index, lifecycle, quota, workspaces};

/// Memories are compared with earlier ones in jobs of this many.
const RECONCILED_PER_JOB: usize = 128;

/// A space that is locked, and who is changing it.
pub(crate) struct Revising {
    pub tx: SpaceTx,
    pub author: Author,
    /// The facts that were opened again along the way.
    pub reopened: Vec<MemoryId>,
    /// Documents are outside review and the lifecycle.
    pub is_domain: bool,
}

impl Revising {
    pub async fn lock(mut tx: SpaceTx, is_domain: bool) -> Result<Self> {
        let now = tx.lock().await?;
        let author = match &tx.caller().actor {
            Actor::Member(acting) => Author::new(acting, now),
            _ => Author::cairn(now),
        };
        Ok(Self { tx, author, reopened: Vec::new(), is_domain })
    }

    /// What follows can be undone apart from what came before.
    pub fn next_change(&mut self) -> ChangeId {
        self.author.change_id = ChangeId::generate();
        self.author.change_id
    }

    pub async fn memory(&mut self, id: MemoryId) -> Result<Memory> {
        self.tx.memory(id).await?.ok_or_else(|| self.absent())
    }

    pub async fn unforgotten(&mut self, id: MemoryId) -> Result<Memory> {
        self.tx.unforgotten(id).await?.ok_or_else(|| self.absent())
    }

    fn absent(&self) -> Error {
        Error::NotFound(if self.is_domain { "document" } else { "memory" })
    }

    /// Adds memories that have just been written, with their passages.
    pub async fn add(&mut self, memories: &mut [Memory], passages: &[NewPassage]) -> Result<()> {
        if memories.iter().all(|memory| memory.review == Review::Unreviewed) {
            let digests: Vec<Uuid> = memories.iter().map(wording_digest).collect();
            let rejected = self.tx.rejected_among(&digests).await?;
            for (memory, _) in
                memories.iter_mut().zip(digests).filter(|(_, digest)| rejected.contains(digest))
            {
                (memory.review, memory.reason) = (Review::Rejected, Some(Reason::RejectedBefore));
            }
        }
        workspaces::update_names(
            &mut self.tx,
            memories.iter_mut().map(|memory| &mut memory.workspace),
        )
        .await?;
        for memory in &*memories {
            if let Some(trace) = memory.trace_id
                && !self.tx.conclude_trace(trace, memory.id).await?
            {
                return Err(Error::NotFound("trace"));
            }
        }
        self.insert(memories, passages).await?;
        self.reconcile_later(memories).await?;
        let event = self.event(["memory.store", "document.store"]);
        self.tx.record(event.listing(memories.iter().map(|memory| (memory.id, 1)))).await
    }

    /// As [`Self::add`], for memories that have not been analysed.
    pub async fn add_drafts(&mut self, mut drafts: Vec<Memory>) -> Result<()> {
        while !drafts.is_empty() {
            let (mut memories, passages) =
                index::prepare_all(drafts.drain(..drafts.len().min(limits::BATCH_ITEMS)).collect())
                    .await?;
            memories.iter_mut().for_each(|memory| {
                (memory.created_at, memory.updated_at) = (self.author.at, self.author.at)
            });
            self.add(&mut memories, &passages).await?;
        }
        Ok(())
    }

    /// Stores and indexes memories as they are.
    pub async fn insert(&mut self, memories: &[Memory], passages: &[NewPassage]) -> Result<()> {
        self.tx.insert_memories(memories).await?;
        let ids: Vec<MemoryId> = memories.iter().map(|memory| memory.id).collect();
        let overrun = self.tx.charge(&ids, 0).await?;
        // What Cairn derives is small, and refusing it would stop the pass that frees space.
        if self.author.member.is_some() {
            quota::enforce(overrun)?;
        }
        index::add(&mut self.tx, passages).await?;
        graph::analyse_later(
            &mut self.tx,
            memories.iter().map(|memory| (memory.id, memory.text.len())),
        )
        .await?;
        let forgotten: Vec<MemoryId> =
            memories.iter().filter(|one| one.forgotten_at.is_some()).map(|one| one.id).collect();
        let counted = passages.iter().filter(|passage| !forgotten.contains(&passage.memory_id));
        self.tx.add_tokens(index::token_total(counted)).await
    }

    /// Makes `after` the memory's next revision, and records that.
    pub async fn save(&mut self, before: &Memory, mut after: Memory) -> Result<Memory> {
        if after.reason != Some(Reason::Synced) {
            before.check_editable(&after)?;
        }
        if (&before.title, &before.text) != (&after.title, &after.text) {
            index::extract_tags(&mut after);
        }
        let reworded = after.text != before.text;
        let corrected = reworded
            && after.change == Change::Edited
            && self.author.is_person()
            && !self.is_domain;
        // Found by the old words, so before those leave the index.
        let copies = if corrected { self.waiting_copies_of(before).await? } else { Vec::new() };
        self.replace(before, &after).await?;
        if after.change == Change::Edited && !self.is_domain {
            // Approving a conflict approves its rival, which must be the one that was shown.
            self.tx.drop_open_conflicts(after.id).await?;
        }
        let returns = after.change == Change::Restored && before.forgotten_at.is_some();
        if after.change == Change::Edited || returns {
            self.reconcile_later(std::slice::from_ref(&after)).await?;
        }
        if corrected {
            self.retire_wording(before, &after, copies).await?;
        } else if reworded {
            if after.change == Change::Undone && after.review != Review::Rejected {
                self.tx.set_rejection(after.id, None).await?;
            }
            // A fact stays closed only while what closed it stands and says the same.
            self.reopen_closed_by(&[after.id], Reason::Duplicate).await?;
        }
        if matches!(after.change, Change::Rejected | Change::Forgotten)
            || (reworded && !self.author.is_person())
        {
            self.reopen_closed_by(&[after.id], Reason::Contradicted).await?;
        }
        let event = self.event(match after.change {
            Change::Approved => ["memory.approve"; 2],
            Change::Rejected => ["memory.reject"; 2],
            Change::Closed => ["memory.close"; 2],
            Change::Archived => ["memory.archive"; 2],
            Change::Undone => ["memory.undo"; 2],
            Change::Forgotten => ["memory.forget", "document.forget"],
            Change::Restored => ["memory.restore", "document.restore"],
            _ => ["memory.update", "document.update"],
        });
        self.tx.record(event.on(after.id.0).with(json!({ "revision": after.revision }))).await?;
        Ok(after)
    }

    /// Stores and indexes a next revision as it is.
    pub async fn replace(&mut self, before: &Memory, after: &Memory) -> Result<()> {
        let standing_changes = graph::standing(before) != graph::standing(after);
        if standing_changes {
            self.tx.count_mentions(&[after.id], -1).await?;
        }
        self.tx.revise_memory(after).await?;
        if standing_changes {
            graph::count_in(&mut self.tx, &[after.id]).await?;
        }
        if index::wording(before) != index::wording(after) || before.tags != after.tags {
            graph::analyse_later(&mut self.tx, [(after.id, after.text.len())]).await?;
        }
        let overrun = self.tx.charge(&[after.id], 0).await?;
        // Reviewing and forgetting must work however full the space is.
        if matches!(
            (after.change, after.reason),
            (Change::Edited | Change::Restored, None | Some(Reason::Synced))
        ) {
            quota::enforce(overrun)?;
        }
        index::revise(&mut self.tx, before, after).await?;
        if [before.review, after.review].contains(&Review::Rejected) {
            self.note_rejection(after).await?;
        }
        Ok(())
    }

    /// A copy that was rejected for its wording is not itself a person's judgement.
    pub async fn note_rejection(&mut self, memory: &Memory) -> Result<()> {
        let judged =
            memory.review == Review::Rejected && memory.reason != Some(Reason::RejectedBefore);
        self.tx.set_rejection(memory.id, judged.then(|| wording_digest(memory))).await
    }

    /// The unreviewed memories with the same wording that have not been collapsed into this one.
    async fn waiting_copies_of(&mut self, memory: &Memory) -> Result<Vec<Memory>> {
        let ids = self.tx.with_same_opening(memory.id).await?;
        let mut copies = self.tx.memories(&ids).await?;
        copies.retain(|copy| {
            copy.is_current()
                && !copy.is_settled()
                && !(copy.was_put_back_after(memory) || memory.was_put_back_after(copy))
                && lifecycle::is_statement(copy)
                && (&copy.workspace, &copy.title) == (&memory.workspace, &memory.title)
                && wording_digest(copy) == wording_digest(memory)
        });
        Ok(copies)
    }

    /// What a person has corrected stays gone: its copies are closed, and so is its way back to the inbox.
    async fn retire_wording(
        &mut self,
        before: &Memory,
        after: &Memory,
        copies: Vec<Memory>,
    ) -> Result<()> {
        for copy in copies {
            Box::pin(self.save(&copy, copy.closed(after, Reason::Duplicate, self.author))).await?;
        }
        let wording = wording_digest(before);
        if before.review == Review::Unreviewed && wording != wording_digest(after) {
            self.tx.set_rejection(after.id, Some(wording)).await?;
        }
        Ok(())
    }

    /// Opens again the facts that these had closed for a reason.
    pub async fn reopen_closed_by(&mut self, gone: &[MemoryId], closed_as: Reason) -> Result<()> {
        for closed in self.tx.closed_by(gone).await? {
            if closed.closed_as == Some(closed_as) && !gone.contains(&closed.id) {
                let after = closed.reopened(self.author).because(Reason::SurvivorGone);
                Box::pin(self.save(&closed, after)).await?;
                self.reopened.push(closed.id);
            }
        }
        Ok(())
    }

    /// Under the first name for a memory, and under the second for a document.
    pub fn event(&self, actions: [&'static str; 2]) -> NewEvent {
        NewEvent::new(actions[usize::from(self.is_domain)]).in_space(self.tx.space())
    }

    async fn reconcile_later(&mut self, memories: &[Memory]) -> Result<()> {
        let statements =
            memories.iter().filter(|memory| memory.is_current() && lifecycle::is_statement(memory));
        let ids: Vec<MemoryId> = statements.map(|memory| memory.id).collect();
        if self.is_domain || ids.is_empty() {
            return Ok(());
        }
        let tasks =
            ids.chunks(RECONCILED_PER_JOB).map(|ids| Task::Reconcile { memories: ids.to_vec() });
        self.tx.enqueue(&tasks.collect::<Vec<_>>()).await
    }
}

/// The same for texts that differ only in case, spacing or a final full stop. It is stored.
fn wording_digest(memory: &Memory) -> Uuid {
    let text = memory.text.trim_end().trim_end_matches(['.', '!']).to_lowercase();
    index::digest(&text.split_whitespace().collect::<Vec<_>>())
}
