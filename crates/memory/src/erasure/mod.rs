//! Erasing memories and sources for good.

mod people;

use cairn_core::{
    Error, MemoryId, Result, SourceId, TraceId,
    erasure::{Erased, Erasure},
    memory::Reason,
};
use cairn_store::SpaceTx;
use serde_json::json;
use uuid::Uuid;

use crate::{graph, index, revising::Revising};

pub use people::{Eraser, Replayed};

/// Erases a memory or a source, with all that was derived from it, or a trace alone.
pub(crate) async fn erase(space: &mut Revising, kind: Erased, target: Uuid) -> Result<Erasure> {
    let receipt = Erasure::new(space.tx.caller().org, kind, target, Some(space.tx.space()));
    erase_again(space, receipt).await
}

/// What a receipt lists, and whatever has come from its target since.
async fn erase_again(space: &mut Revising, mut receipt: Erasure) -> Result<Erasure> {
    match receipt.kind {
        Erased::Source => {
            receipt.memories.extend(space.tx.from_source(SourceId(receipt.target)).await?)
        }
        Erased::Trace => {}
        _ => receipt.memories.push(MemoryId(receipt.target)),
    }
    // A memory's collapsed copies hold its text. Those of a source's facts may be from other sources.
    let found =
        space.tx.with_descendants(&receipt.memories, receipt.kind == Erased::Memory).await?;
    receipt.memories.extend(found);
    receipt.memories.sort_unstable();
    receipt.memories.dedup();
    carry_out_and_reopen(space, &receipt).await?;
    Ok(receipt)
}

/// Erases what a source or a migration brought. What it had displaced stands again.
pub(crate) async fn take_back(space: &mut Revising, brought: &[MemoryId]) -> Result<()> {
    let Some(first) = brought.first() else { return Ok(()) };
    let receipt =
        Erasure::new(space.tx.caller().org, Erased::Pruned, first.0, Some(space.tx.space()));
    let memories = space.tx.with_descendants(brought, false).await?;
    carry_out_and_reopen(space, &Erasure { memories, ..receipt }).await
}

async fn carry_out_and_reopen(space: &mut Revising, receipt: &Erasure) -> Result<()> {
    carry_out(space, receipt).await?;
    for closed_as in [Reason::Duplicate, Reason::Contradicted] {
        space.reopen_closed_by(&receipt.memories, closed_as).await?;
    }
    Ok(())
}

/// Erases what the receipt lists and nothing more, and keeps the receipt.
pub(crate) async fn carry_out(space: &mut Revising, receipt: &Erasure) -> Result<()> {
    refuse_if_held(&mut space.tx).await?;
    graph::replace_evidence(&mut space.tx, &receipt.memories, &[], &[]).await?;
    space.tx.erase_tags_of(&receipt.memories).await?;
    for memory in space.tx.openings(&receipt.memories, 0).await? {
        index::retire(&mut space.tx, &memory).await?;
        space.tx.erase_memory(memory.id).await?;
    }
    let mut actions = ["memory.erase", "document.erase"];
    if receipt.kind == Erased::Source {
        space.tx.erase_source(SourceId(receipt.target)).await?;
        actions = ["source.erase"; 2];
    } else if receipt.kind == Erased::Trace {
        space.tx.erase_trace(TraceId(receipt.target)).await?;
        actions = ["trace.erase"; 2];
    }
    let ids: Vec<Uuid> = receipt.memories.iter().map(|id| id.0).chain([receipt.target]).collect();
    space.tx.bury(&ids).await?;
    space.tx.keep_erasure(receipt).await?;
    let event = space.event(actions).on(receipt.target).with(json!({ "erasure": receipt.id }));
    space.tx.record(event).await
}

pub(crate) async fn erase_domain(space: &mut Revising, receipt: &Erasure) -> Result<()> {
    refuse_if_held(&mut space.tx).await?;
    space.tx.keep_erasure(receipt).await?;
    let event = space.event(["domain.delete"; 2]).on(receipt.target);
    space.tx.record(event.with(json!({ "erasure": receipt.id }))).await?;
    space.tx.erase_space().await
}

pub(crate) async fn is_held(tx: &mut SpaceTx) -> Result<bool> {
    let owner = tx.owner().await?.flatten();
    Ok(tx.legal_hold().await?.covers(owner))
}

pub(crate) async fn refuse_if_held(tx: &mut SpaceTx) -> Result<()> {
    if is_held(tx).await? { Err(held()) } else { Ok(()) }
}

fn held() -> Error {
    Error::conflict("legal_hold", "a legal hold suspends erasure; forgetting still works")
}
