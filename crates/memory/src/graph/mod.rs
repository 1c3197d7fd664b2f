//! The knowledge graph.
//!
//! A job reads each memory into mentions and claims. Relations are worked out from those, and
//! again in the same transaction whenever a memory is forgotten, restored, reviewed or closed.

mod correct;
mod extract;
mod ingest;
mod paths;
mod read;
mod resolve;

use std::collections::BTreeSet;

use cairn_core::{
    Caller, EntityId, MemoryId, Result,
    audit::NewEvent,
    directory::ToolGroup,
    graph::{Claim, Mention, Vocabulary, is_exclusive, periods},
    memory::Memory,
    space::Locator,
};
use cairn_policy::{Action, Resource};
use cairn_store::{Edge, Slot, SpaceTx, Task, Triple};
use serde_json::json;
use uuid::Uuid;

use crate::Memories;

pub(crate) use correct::restore_corrections;
pub(crate) use extract::{Named, Reading, Stated};

const MEMORIES_PER_JOB: usize = 128;
const BYTES_PER_JOB: usize = 256 << 10;

impl Memories {
    pub async fn vocabulary(&self, caller: &Caller) -> Result<Vocabulary> {
        self.policy.require(caller, Action::Read, Resource::Organization)?;
        self.store.begin(caller).await?.vocabulary().await
    }

    pub async fn set_vocabulary(
        &self,
        caller: &Caller,
        vocabulary: Vocabulary,
    ) -> Result<Vocabulary> {
        self.policy.require(caller, Action::Manage, Resource::Organization)?;
        let vocabulary = vocabulary.checked()?;
        let mut tx = self.store.begin(caller).await?;
        tx.set_vocabulary(&vocabulary).await?;
        let detail = json!({ "types": vocabulary.types.len(), "terms": vocabulary.terms.len() });
        tx.record(NewEvent::new("vocabulary.set").with(detail)).await?;
        tx.commit().await?;
        Ok(vocabulary)
    }

    async fn open_graph(&self, caller: &Caller, at: Locator<'_>) -> Result<SpaceTx> {
        self.open_for(ToolGroup::Graph, caller, at, Action::Read).await
    }
}

/// Queues the reading of memories, each given with the size of its text.
pub(crate) async fn analyse_later(
    tx: &mut SpaceTx,
    memories: impl IntoIterator<Item = (MemoryId, usize)>,
) -> Result<()> {
    let (mut jobs, mut bytes): (Vec<Vec<MemoryId>>, usize) = (Vec::new(), 0);
    for (id, size) in memories {
        bytes += size;
        match jobs.last_mut() {
            Some(job) if job.len() < MEMORIES_PER_JOB && bytes <= BYTES_PER_JOB => job.push(id),
            _ => {
                jobs.push(vec![id]);
                bytes = size;
            }
        }
    }
    tx.enqueue(&jobs.into_iter().map(|memories| Task::Analyse { memories }).collect::<Vec<_>>())
        .await
}

/// What decides the weight of a memory's claims.
pub(crate) fn standing(memory: &Memory) -> impl PartialEq {
    (memory.informs_graph(), memory.is_settled(), memory.valid_until)
}

/// Takes account of memories whose mentions had been taken out of the counts.
pub(crate) async fn count_in(tx: &mut SpaceTx, memories: &[MemoryId]) -> Result<()> {
    tx.count_mentions(memories, 1).await?;
    let entities: Vec<EntityId> =
        tx.mentions_in(memories).await?.iter().map(|one| one.entity_id).collect();
    if entities.is_empty() {
        return Ok(());
    }
    tx.rename_entities(&entities).await?;
    let claims = tx.claims_in(memories).await?;
    settle(tx, claims.iter().map(triple).collect()).await
}

/// Replaces all that these memories mention and claim.
pub(crate) async fn replace_evidence(
    tx: &mut SpaceTx,
    memories: &[MemoryId],
    mentions: &[Mention],
    claims: &[Claim],
) -> Result<()> {
    let earlier: BTreeSet<EntityId> =
        tx.mentions_in(memories).await?.iter().map(|one| one.entity_id).collect();
    let mut triples: Vec<Triple> = claims.iter().map(triple).collect();
    if !earlier.is_empty() {
        triples.extend(tx.claims_in(memories).await?.iter().map(triple));
        tx.count_mentions(memories, -1).await?;
        tx.clear_evidence(memories).await?;
    }
    if !mentions.is_empty() {
        tx.add_evidence(mentions, claims).await?;
        tx.count_mentions(memories, 1).await?;
    }
    if !earlier.is_empty() {
        tx.tidy_entities(&Vec::from_iter(earlier)).await?;
    }
    settle(tx, triples).await
}

fn triple(claim: &Claim) -> Triple {
    (claim.subject_id, claim.relation.clone(), claim.object_id)
}

/// Works out again the relations that claims of these triples bear on.
async fn settle(tx: &mut SpaceTx, triples: Vec<Triple>) -> Result<()> {
    let slot = |(subject, relation, object): Triple| Slot {
        subject,
        object: (!is_exclusive(&relation)).then_some(object),
        relation,
    };
    let slots = Vec::from_iter(triples.into_iter().map(slot).collect::<BTreeSet<Slot>>());
    if slots.is_empty() {
        return Ok(());
    }
    let mut edges = Vec::new();
    for (slot, testimony) in slots.iter().zip(tx.testimony(&slots).await?) {
        edges.extend(periods(&testimony).into_iter().map(|(object_id, period)| Edge {
            id: Uuid::now_v7(),
            subject_id: slot.subject,
            relation: slot.relation.clone(),
            object_id,
            period,
        }));
    }
    tx.replace_relations(&slots, edges).await
}
