//! Reads leave a memory out from the moment that it expires. This retires it a little later.

use std::time::Duration;

use cairn_core::{
    Result,
    erasure::{Erased, Erasure},
    memory::Reason,
    space::SpaceKind,
};

use crate::space::{Background, ChangeSet, Derivation, Derived, Progress, Writing, is_held};

const PER_STEP: usize = 500;

/// Keeps note of when a space next has a memory to retire.
pub(crate) struct Expiry;

impl Derivation for Expiry {
    fn follow<'a>(&self, space: &'a mut Writing<'_>, changes: &'a ChangeSet) -> Derived<'a> {
        Box::pin(async move {
            let revised = changes.revised.iter().map(|(_, after)| after);
            if changes.new_memories().into_iter().chain(revised).any(|one| one.expires_at.is_some())
            {
                space.tx.note_next_expiry().await?;
            }
            Ok(())
        })
    }
}

/// A member can restore what has expired. A subject cannot, so theirs is erased.
pub(crate) async fn retire_expired(space: &Background) -> Result<Progress> {
    space
        .write(async |space| {
            let expired = space.tx.expired(PER_STEP as i64).await?;
            let is_a_subjects = space.tx.policy_facts().kind == SpaceKind::Subject;
            if let Some(first) = expired.first()
                && is_a_subjects
                && !is_held(space.tx).await?
            {
                let receipt = space.receipt(Erased::Pruned, first.0);
                space.erase_listed(&Erasure { memories: expired.clone(), ..receipt }).await?;
                space.note_gone(&expired);
            } else {
                space.forget_all(&expired, Reason::Expired).await?;
            }
            space.tx.note_next_expiry().await?;
            Ok(if expired.len() == PER_STEP {
                Progress::GoOnIn(Duration::ZERO)
            } else {
                Progress::Done
            })
        })
        .await
}
