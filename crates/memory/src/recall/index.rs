//! Keeps passages, their words and their queued embeddings in step with the memories.

use std::collections::{HashMap, HashSet};

use cairn_core::{MemoryId, PassageId, Result, memory::Memory};
use cairn_store::{NewPassage, SpaceTx, Task};
use uuid::Uuid;

use crate::space::{
    ChangeSet, Derivation, Derived, Prepared, Writing, analyse, facets, off_thread, wording,
};

/// Small enough that another tenant's job never waits long behind one.
pub(super) const PASSAGES_PER_JOB: usize = 128;
const TOKENS_PER_JOB: u32 = 6000;

pub(crate) struct Index;

impl Derivation for Index {
    fn follow<'a>(&self, space: &'a mut Writing<'_>, changes: &'a ChangeSet) -> Derived<'a> {
        Box::pin(follow(space.tx, changes))
    }

    fn release<'a>(&self, tx: &'a mut SpaceTx, ids: &'a [MemoryId]) -> Derived<'a> {
        Box::pin(async move {
            let memories = tx.openings(ids, 0).await?;
            let tokens = counted_tokens(tx, Vec::from_iter(&memories)).await?;
            for memory in &memories {
                let passages: Vec<PassageId> = tx
                    .current_passages(memory.id)
                    .await?
                    .iter()
                    .map(|passage| passage.id)
                    .collect();
                tx.retire_passages(&passages, memory.revision).await?;
            }
            tx.add_tokens(-tokens).await
        })
    }
}

async fn follow(tx: &mut SpaceTx, changes: &ChangeSet) -> Result<()> {
    let mut tokens = 0;
    for Prepared { memories, passages } in &changes.added {
        add(tx, passages).await?;
        let forgotten = Vec::from_iter(
            memories.iter().filter(|one| one.forgotten_at.is_some()).map(|one| one.id),
        );
        let counted = passages.iter().filter(|passage| !forgotten.contains(&passage.memory_id));
        tokens += counted.map(|passage| i64::from(passage.tokens)).sum::<i64>();
    }

    let mut recounted = changes.net();
    recounted.retain(|(before, after)| {
        differ(before, after) || before.forgotten_at.is_some() != after.forgotten_at.is_some()
    });
    let (before, after) = recounted.into_iter().unzip();
    tokens -= counted_tokens(tx, before).await?;
    for (before, after) in &changes.revised {
        if differ(before, after) {
            revise(tx, before, after).await?;
        }
    }
    tokens += counted_tokens(tx, after).await?;
    if tokens == 0 { Ok(()) } else { tx.add_tokens(tokens).await }
}

/// In the current passages of those of these that are not forgotten.
async fn counted_tokens(tx: &mut SpaceTx, memories: Vec<&Memory>) -> Result<i64> {
    let ids =
        Vec::from_iter(memories.iter().filter(|one| one.forgotten_at.is_none()).map(|one| one.id));
    if ids.is_empty() { Ok(0) } else { tx.tokens_in(&ids).await }
}

/// Stores passages and queues their embedding.
async fn add(tx: &mut SpaceTx, passages: &[NewPassage]) -> Result<()> {
    if passages.is_empty() {
        return Ok(());
    }
    let first = tx.insert_passages(passages).await?;
    embed_later(tx, passages, first).await
}

/// `first` is the id that the first of them was given.
pub(super) async fn embed_later(
    tx: &mut SpaceTx,
    passages: &[NewPassage],
    first: PassageId,
) -> Result<()> {
    // A job's passages are consecutive, so that vectors lie on disk in the order that they are read.
    let (mut jobs, mut tokens): (Vec<Vec<PassageId>>, u32) = (Vec::new(), 0);
    for (passage, id) in passages.iter().zip(first..) {
        tokens += passage.tokens;
        match jobs.last_mut() {
            Some(job) if job.len() < PASSAGES_PER_JOB && tokens <= TOKENS_PER_JOB => job.push(id),
            _ => {
                jobs.push(vec![id]);
                tokens = passage.tokens;
            }
        }
    }
    tx.enqueue(&jobs.into_iter().map(|passages| Task::Embed { passages }).collect::<Vec<_>>()).await
}

/// Indexes a memory's next revision. Passages that it leaves unchanged keep their vectors.
async fn revise(tx: &mut SpaceTx, before: &Memory, after: &Memory) -> Result<()> {
    let (stored, memory) = (tx.current_passages(before.id).await?, after.clone());
    let mut wanted = off_thread(move || Ok(analyse(&memory))).await?;
    let mut had: HashSet<Uuid> = stored.iter().map(|one| one.digest).collect();
    // A facet leads to its memory from any passage, even a retired one. So only a new one needs a new passage.
    if let Some(first) = wanted.first()
        && !facets::of(after).is_subset(&facets::of(before))
    {
        had.remove(&first.digest);
    }
    let kept = wanted.iter().filter(|one| had.contains(&one.digest));
    let places: HashMap<Uuid, i32> = kept.map(|one| (one.digest, one.place)).collect();
    let gone = Vec::from_iter(
        stored.iter().filter(|one| !places.contains_key(&one.digest)).map(|one| one.id),
    );
    let kept =
        Vec::from_iter(stored.iter().filter_map(|one| Some((one.id, *places.get(&one.digest)?))));
    if !kept.is_empty() {
        tx.place_passages(&kept).await?;
    }
    wanted.retain(|passage| !had.contains(&passage.digest));
    tx.retire_passages(&gone, before.revision).await?;
    add(tx, &wanted).await
}

/// In anything that is indexed.
fn differ(a: &Memory, b: &Memory) -> bool {
    wording(a) != wording(b)
        || (&a.kind, &a.tags, &a.metadata, &a.origin) != (&b.kind, &b.tags, &b.metadata, &b.origin)
}
