//! Keeps conflicts, closed facts and rejected wordings in step with the memories that they rest on.

use cairn_core::{
    MemoryId, Result,
    memory::{Change, Memory, Reason, Review},
};
use cairn_store::{SpaceTx, Task};
use serde_json::Value;
use uuid::Uuid;

use super::findings::is_statement;
use crate::space::{ChangeSet, Contents, Derivation, Derived, Writing, digest};

/// Memories are compared with earlier ones in jobs of this many.
const RECONCILED_PER_JOB: usize = 128;

pub(crate) struct Conflicts;

impl Derivation for Conflicts {
    /// What a person has rejected does not come back to their inbox.
    fn admit<'a>(&self, tx: &'a mut SpaceTx, new: &'a mut [Memory]) -> Derived<'a> {
        Box::pin(async move {
            if new.iter().any(|memory| memory.review != Review::Unreviewed) {
                return Ok(());
            }
            let digests: Vec<Uuid> = new.iter().map(wording_digest).collect();
            let rejected = tx.rejected_among(&digests).await?;
            for (memory, digest) in new.iter_mut().zip(digests) {
                let is_alike = |(wording, metadata): &(Uuid, Value)| {
                    *wording == digest && !memory.metadata_disagrees_with(metadata)
                };
                if memory.key.is_none() && rejected.iter().any(is_alike) {
                    (memory.review, memory.reason) =
                        (Review::Rejected, Some(Reason::RejectedBefore));
                }
            }
            Ok(())
        })
    }

    fn follow<'a>(&self, space: &'a mut Writing<'_>, changes: &'a ChangeSet) -> Derived<'a> {
        Box::pin(async move {
            if space.contents == Contents::Documents {
                return Ok(());
            }
            if changes.is_imported {
                note_corrections(space.tx, changes).await?;
                return note_rejections(space.tx, changes).await;
            }
            note_rejections(space.tx, changes).await?;
            drop_overtaken_forgettings(space, changes).await?;
            take_back_confirmations(space.tx, changes).await?;
            reconcile_later(space.tx, changes).await?;
            // A fact stays closed only while what closed it stands and says the same.
            let (mut no_longer_copied, mut no_longer_contradicting) =
                (changes.gone.clone(), changes.gone.clone());
            let mut narrowed = Vec::new();
            for (before, after) in &changes.revised {
                narrowed.extend(
                    (after.workspace.is_some() && after.workspace != before.workspace)
                        .then_some(after),
                );
                let (reworded, by_person) = (after.text != before.text, space.author.is_person());
                if after.change == Change::Edited {
                    // Approving a conflict approves its rival, which must be the one that was shown.
                    space.tx.drop_open_questions(after.id).await?;
                }
                if reworded
                    && after.change == Change::Edited
                    && after.closed_as == Some(Reason::Duplicate)
                {
                    // In other words it is no longer a copy.
                    let copy = space.memory(after.id).await?;
                    space.revise(&copy, copy.reopened(space.author)).await?;
                }
                if reworded && after.change == Change::Edited && by_person {
                    retire_wording(space, before, after).await?;
                } else if reworded {
                    if after.change == Change::Undone && after.review != Review::Rejected {
                        space.tx.set_rejection(after.id, None).await?;
                    }
                    no_longer_copied.push(after.id);
                }
                if matches!(after.change, Change::Rejected | Change::Forgotten)
                    || (reworded && !by_person)
                {
                    no_longer_contradicting.push(after.id);
                }
            }
            let was = |reason| move |closed: &Memory| closed.closed_as == Some(reason);
            reopen_closed_by(space, &no_longer_copied, was(Reason::Duplicate), changes).await?;
            for survivor in narrowed {
                let is_left_behind = |closed: &Memory| {
                    was(Reason::Duplicate)(closed) && closed.workspace != survivor.workspace
                };
                reopen_closed_by(space, &[survivor.id], is_left_behind, changes).await?;
            }
            reopen_closed_by(space, &no_longer_contradicting, was(Reason::Contradicted), changes)
                .await
        })
    }
}

async fn note_rejections(tx: &mut SpaceTx, changes: &ChangeSet) -> Result<()> {
    let is_rejected = |memory: &Memory| memory.review == Review::Rejected;
    let mut concerned = if changes.is_imported { changes.new_memories() } else { Vec::new() };
    concerned.retain(|memory| is_rejected(memory));
    concerned.extend(
        changes
            .revised
            .iter()
            .filter(|(before, after)| is_rejected(before) || is_rejected(after))
            .map(|(_, after)| after),
    );
    for memory in concerned {
        // A copy that was rejected for its wording is not itself a person's judgement.
        let judged = is_rejected(memory) && memory.reason != Some(Reason::RejectedBefore);
        tx.set_rejection(memory.id, judged.then(|| wording_digest(memory))).await?;
    }
    Ok(())
}

/// The wordings that a person corrected before an export stay gone after its import.
async fn note_corrections(tx: &mut SpaceTx, changes: &ChangeSet) -> Result<()> {
    for (before, after) in &changes.revised {
        let by_person = after.updated_by_member.is_some() && after.updated_by_agent.is_none();
        let wording = wording_digest(before);
        if (before.review, after.change) == (Review::Unreviewed, Change::Edited)
            && by_person
            && wording != wording_digest(after)
        {
            tx.set_rejection(after.id, Some(wording)).await?;
        }
    }
    Ok(())
}

/// An agent's forgetting needs no answer once the memory is back, or the person has judged it themselves.
async fn drop_overtaken_forgettings(space: &mut Writing<'_>, changes: &ChangeSet) -> Result<()> {
    let overtaken = changes.revised.iter().filter(|(before, after)| match after.change {
        Change::Restored => before.forgotten_at.is_some(),
        Change::Forgotten => space.author.is_person(),
        change => change == Change::Approved,
    });
    let ids = Vec::from_iter(overtaken.map(|(_, after)| after.id));
    if ids.is_empty() { Ok(()) } else { space.tx.drop_open_forgettings(&ids).await }
}

/// A copy confirms its survivor only for as long as it is folded into that.
async fn take_back_confirmations(tx: &mut SpaceTx, changes: &ChangeSet) -> Result<()> {
    let folded_into = |memory: &Memory| {
        let counts = memory.closed_as == Some(Reason::Duplicate) && memory.forgotten_at.is_none();
        memory.superseded_by.filter(|_| counts)
    };
    for (before, after) in changes.net() {
        if let (Some(survivor), None) = (folded_into(before), folded_into(after))
            && let Some(survivor) = tx.openings(&[survivor], 0).await?.pop()
            && let Some(survivor) = survivor.no_longer_repeated_in(before)
        {
            tx.save_confirmations(&survivor).await?;
        }
    }
    Ok(())
}

async fn reconcile_later(tx: &mut SpaceTx, changes: &ChangeSet) -> Result<()> {
    let mut said = changes.new_memories();
    for (before, after) in &changes.revised {
        let returns = after.change == Change::Restored && before.forgotten_at.is_some();
        said.extend((after.change == Change::Edited || returns).then_some(after));
    }
    said.retain(|memory| memory.is_current() && is_statement(memory));
    let tasks = said
        .chunks(RECONCILED_PER_JOB)
        .map(|some| Task::Reconcile { memories: some.iter().map(|memory| memory.id).collect() });
    let tasks: Vec<Task> = tasks.collect();
    tx.enqueue(&tasks).await
}

/// What a person has corrected stays gone: its copies are closed, and so is its way back to the inbox.
/// They are found by the old words, so this comes before the index follows.
async fn retire_wording(space: &mut Writing<'_>, before: &Memory, after: &Memory) -> Result<()> {
    let (wording, ids) = (wording_digest(before), space.tx.with_same_opening(before.id).await?);
    for copy in space.tx.memories(&ids).await? {
        let is_waiting_copy = copy.is_current()
            && !copy.is_settled()
            && !(copy.was_put_back_after(before) || before.was_put_back_after(&copy))
            && is_statement(&copy)
            && !copy.metadata_disagrees_with(&before.metadata)
            && (&copy.workspace, &copy.title) == (&before.workspace, &before.title)
            && wording_digest(&copy) == wording;
        if is_waiting_copy {
            space.revise(&copy, copy.closed(after, Reason::Duplicate, space.author)).await?;
        }
    }
    if before.review == Review::Unreviewed && wording != wording_digest(after) {
        space.tx.set_rejection(after.id, Some(wording)).await?;
    }
    Ok(())
}

/// Opens again the facts that these had closed, unless this very change has closed them.
async fn reopen_closed_by(
    space: &mut Writing<'_>,
    survivors: &[MemoryId],
    is_concerned: impl Fn(&Memory) -> bool,
    changes: &ChangeSet,
) -> Result<()> {
    if survivors.is_empty() {
        return Ok(());
    }
    for closed in space.tx.closed_by(survivors).await? {
        let just_closed = closed.change_id == Some(space.author.change_id)
            && matches!(closed.change, Change::Closed | Change::Undone);
        if is_concerned(&closed) && !just_closed && !changes.gone.contains(&closed.id) {
            space
                .revise(&closed, closed.reopened(space.author).because(Reason::SurvivorGone))
                .await?;
            space.reopened.push(closed.id);
        }
    }
    Ok(())
}

/// The same for texts that differ only in case, spacing or a final full stop. It is stored.
fn wording_digest(memory: &Memory) -> Uuid {
    let text = memory.text.trim_end().trim_end_matches(['.', '!']).to_lowercase();
    digest(&text.split_whitespace().collect::<Vec<_>>())
}
