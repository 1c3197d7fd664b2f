//! Acts on what was found of two statements, if it still holds under the space's lock.

use std::collections::{BTreeSet, HashMap};

use cairn_core::{
    MemoryId, ProposalId, Result,
    lifecycle::{Deed, LifecycleAction, Outcome, Relation, Report},
    memory::{Link, Memory, Reason, Status},
    review::{Proposal, ProposalKind},
    space::SpaceKind,
};
use cairn_store::SpaceTx;
use cairn_text::statements::{self, Statement};

use crate::{memories::confirm, space::Writing};

/// A longer text says several things, and one contradiction should not retire them all.
const STATEMENT_BYTES: usize = 600;

pub(super) type Statements = HashMap<MemoryId, (Memory, Statement)>;

pub(super) struct Finding {
    new: Memory,
    other: Memory,
    relation: Relation,
}

impl Finding {
    pub fn new(new: &Memory, other: &Memory, relation: Relation) -> Self {
        Self { new: new.clone(), other: other.clone(), relation }
    }
}

/// A turn in a thread and an episode record what was said or done, which stays so whatever follows.
/// What has a key or an end is kept by its application.
pub(super) fn is_statement(memory: &Memory) -> bool {
    memory.text.len() <= STATEMENT_BYTES
        && memory.thread.is_none()
        && memory.origin.is_none()
        && memory.key.is_none()
        && memory.expires_at.is_none()
        && memory.observations.is_empty()
        && memory.kind != "episodic"
        && memory.forgotten_at.is_none()
        && matches!(memory.status, Status::Active | Status::Canonical)
}

/// Closes a copy, which counts as a confirmation of the memory that stands for it.
pub(crate) async fn fold(space: &mut Writing<'_>, copy: &Memory, survivor: &Memory) -> Result<()> {
    let author = space.author;
    hand_on_replacements(space, copy.id, survivor.id).await?;
    space.tx.hand_on_request(copy.id, survivor.id).await?;
    space.revise(copy, copy.closed(survivor, Reason::Duplicate, author)).await?;
    confirm(space.tx, survivor.clone(), author.at, |survivor| survivor.repeated_in(copy, author))
        .await
        .map(drop)
}

/// What a note was meant to replace, the copy that stands for it is.
async fn hand_on_replacements(space: &mut Writing<'_>, from: MemoryId, to: MemoryId) -> Result<()> {
    for proposal in space.tx.replacements_by(from).await? {
        if proposal.memory_id != to {
            let id = ProposalId::generate();
            space.tx.propose(&Proposal { id, rival_id: Some(to), ..proposal }).await?;
        }
    }
    Ok(())
}

pub(super) async fn apply(
    space: &mut Writing<'_>,
    findings: Vec<Finding>,
    report: &mut Report,
) -> Result<()> {
    // One doubt, one likeness and one offer for each new memory keep the queue short.
    let (mut asked, mut grouped, mut offered) = (None, None, None);
    let is_a_subjects = space.tx.policy_facts().kind == SpaceKind::Subject;
    for Finding { new, other, relation } in findings {
        let done = match relation {
            Relation::PossibleContradiction => asked,
            Relation::Similar => grouped,
            _ => None,
        };
        if done == Some(new.id) {
            continue;
        }
        let Some((new, other)) = as_they_stand(space, &new, &other).await? else { continue };
        let (older, newer) = if is_older(&other, &new) { (&other, &new) } else { (&new, &other) };
        let (change_id, author) = (Some(space.next_change().await?), space.author);
        let mut did = |action, reason, memory: &Memory, cause: &Memory, change_id| {
            report.actions.push(LifecycleAction {
                action,
                reason,
                memory_id: memory.id,
                because_of: vec![cause.id],
                change_id,
            });
        };
        match relation.outcome(older, newer) {
            Outcome::Close { loser, survivor, reason: Reason::Duplicate } => {
                // Its agent says that it differs, and the person will decide.
                let replaced = space.tx.replacements_by(loser.id).await?;
                if relation == Relation::Duplicate
                    || replaced.iter().all(|one| one.memory_id != survivor.id)
                {
                    fold(space, loser, survivor).await?;
                    did(Deed::Closed, Reason::Duplicate, loser, survivor, change_id);
                }
            }
            Outcome::Close { loser, survivor, reason } => {
                space.tx.hand_on_request(loser.id, survivor.id).await?;
                space.revise(loser, loser.closed(survivor, reason, author)).await?;
                did(Deed::Closed, reason, loser, survivor, change_id);
            }
            Outcome::Reject { copy, of } => {
                space.revise(copy, copy.rejected(author).because(Reason::RejectedBefore)).await?;
                did(Deed::Rejected, Reason::RejectedBefore, copy, of, change_id);
            }
            // A subject has nobody to ask.
            Outcome::Ask | Outcome::Offer | Outcome::Group if is_a_subjects => {}
            Outcome::Ask => {
                asked = Some(new.id);
                let conflict = Proposal {
                    rival_id: Some(newer.id),
                    ..Proposal::new(ProposalKind::Conflict, older.id, author)
                };
                if space.tx.propose(&conflict).await? {
                    did(Deed::Asked, Reason::Contradicted, older, newer, None);
                }
            }
            Outcome::Offer if offered == Some(new.id) => {}
            Outcome::Offer => {
                offered = Some(new.id);
                let offer = Proposal {
                    rival_id: Some(newer.id),
                    ..Proposal::new(ProposalKind::General, older.id, author)
                };
                if space.tx.propose(&offer).await? {
                    did(Deed::Offered, Reason::Duplicate, older, newer, None);
                }
            }
            Outcome::Group => {
                grouped = Some(new.id);
                space
                    .tx
                    .insert_links(&[Link::new(newer.id, Link::SIMILAR_TO, older.id, author)?])
                    .await?;
            }
            Outcome::Leave => {}
        }
    }
    Ok(())
}

pub(super) fn is_older(a: &Memory, b: &Memory) -> bool {
    (a.observed_at, a.created_at, a.id) < (b.observed_at, b.created_at, b.id)
}

pub(super) async fn statements_among(tx: &mut SpaceTx, ids: &[MemoryId]) -> Result<Statements> {
    let ids = Vec::from_iter(BTreeSet::from_iter(ids.iter().copied()));
    let memories =
        tx.openings(&ids, STATEMENT_BYTES as i32 + 1).await?.into_iter().filter(is_statement);
    let read = |memory: Memory| {
        let statement = Statement::new(&memory.text);
        (memory.id, (memory, statement))
    };
    Ok(memories.map(read).collect())
}

/// Both memories, unless either text has changed. A collapsed copy stands for its survivor.
async fn as_they_stand(
    space: &mut Writing<'_>,
    new: &Memory,
    other: &Memory,
) -> Result<Option<(Memory, Memory)>> {
    let Ok([new_now, mut other_now]) =
        <[Memory; 2]>::try_from(space.tx.memories(&[new.id, other.id]).await?)
    else {
        return Ok(None);
    };
    if new_now.text != new.text || other_now.text != other.text {
        return Ok(None);
    }
    if let (Some(Reason::Duplicate), Some(survivor)) =
        (other_now.closed_as, other_now.superseded_by)
    {
        let same = |survivor: &Memory| {
            statements::repeats(&Statement::new(&other.text), &Statement::new(&survivor.text))
        };
        let survivor = space
            .tx
            .memory(survivor)
            .await?
            .filter(|one| one.id != new.id && is_statement(one) && same(one));
        other_now = survivor.unwrap_or(other_now);
    }
    Ok((is_statement(&new_now) && is_statement(&other_now)).then_some((new_now, other_now)))
}
