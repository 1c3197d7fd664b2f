//! Erasing for good, with a receipt, unless a legal hold forbids it.

use cairn_core::{
    Error, MemberId, MemoryId, Result, SourceId, TraceId,
    erasure::{Erased, Erasure},
};
use cairn_store::SpaceTx;
use serde_json::json;
use uuid::Uuid;

use super::writing::Writing;

impl Writing<'_> {
    /// Erases a memory or a source, with all that was derived from it, or a trace alone.
    pub async fn erase(&mut self, kind: Erased, target: Uuid) -> Result<Erasure> {
        self.erase_again(self.receipt(kind, target)).await
    }

    /// What a receipt lists, and whatever has come from its target since.
    pub async fn erase_again(&mut self, mut receipt: Erasure) -> Result<Erasure> {
        match receipt.kind {
            Erased::Source => {
                receipt.memories.extend(self.tx.from_source(SourceId(receipt.target)).await?)
            }
            Erased::Trace => {}
            _ => receipt.memories.push(MemoryId(receipt.target)),
        }
        // A memory's collapsed copies hold its text. Those of a source's facts may be from other sources.
        let found =
            self.tx.with_descendants(&receipt.memories, receipt.kind == Erased::Memory).await?;
        receipt.memories.extend(found);
        receipt.memories.sort_unstable();
        receipt.memories.dedup();
        self.erase_listed(&receipt).await?;
        self.note_gone(&receipt.memories);
        Ok(receipt)
    }

    /// Erases what a source or a migration brought. What it had displaced stands again.
    pub async fn take_back(&mut self, brought: &[MemoryId]) -> Result<()> {
        let Some(first) = brought.first() else { return Ok(()) };
        let memories = self.tx.with_descendants(brought, false).await?;
        let receipt = Erasure { memories, ..self.receipt(Erased::Pruned, first.0) };
        self.erase_listed(&receipt).await?;
        self.note_gone(&receipt.memories);
        Ok(())
    }

    /// Erases what the receipt lists and nothing more, and keeps the receipt.
    pub async fn erase_listed(&mut self, receipt: &Erasure) -> Result<()> {
        refuse_if_held(self.tx).await?;
        self.settle().await?;
        for derivation in self.derivations {
            derivation.release(self.tx, &receipt.memories).await?;
        }
        self.tx.erase_tags_of(&receipt.memories).await?;
        for memory in self.tx.openings(&receipt.memories, 0).await? {
            self.tx.erase_memory(memory.id).await?;
        }
        let action = match receipt.kind {
            Erased::Source => {
                self.tx.erase_source(SourceId(receipt.target)).await.map(|()| "source.erase")?
            }
            Erased::Trace => {
                self.tx.erase_trace(TraceId(receipt.target)).await.map(|()| "trace.erase")?
            }
            _ => self.contents.either("memory.erase", "document.erase"),
        };
        let ids: Vec<Uuid> =
            receipt.memories.iter().map(|id| id.0).chain([receipt.target]).collect();
        self.tx.bury(&ids).await?;
        self.keep_receipt(receipt, action).await
    }

    /// Nobody can reach the domain from now on. A small one goes at once, and a job empties a large one.
    pub async fn erase_domain(&mut self, receipt: &Erasure) -> Result<()> {
        refuse_if_held(self.tx).await?;
        self.keep_receipt(receipt, "domain.delete").await?;
        self.tx.abandon().await?;
        self.tx.erase_some().await.map(drop)
    }

    /// The same for all that one agent keeps about a member or a subject. Only Cairn itself can do it.
    pub async fn erase_runtime_memory(&mut self, receipt: &Erasure) -> Result<()> {
        refuse_if_held(self.tx).await?;
        if receipt.kind == Erased::Subject {
            self.tx.erase_people(Some(MemberId(receipt.target))).await?;
        }
        self.tx.keep_erasure(receipt).await?;
        self.tx.abandon().await?;
        self.tx.erase_some().await.map(drop)
    }

    pub fn receipt(&self, kind: Erased, target: Uuid) -> Erasure {
        Erasure::new(self.tx.caller().org, kind, target, Some(self.tx.space()))
    }

    async fn keep_receipt(&mut self, receipt: &Erasure, action: &'static str) -> Result<()> {
        self.record(self.event(action).on(receipt.target).with(json!({ "erasure": receipt.id })));
        self.tx.keep_erasure(receipt).await
    }
}

pub(crate) async fn is_held(tx: &mut SpaceTx) -> Result<bool> {
    Ok(tx.legal_hold().await?.covers(tx.policy_facts().member_id))
}

pub(crate) async fn refuse_if_held(tx: &mut SpaceTx) -> Result<()> {
    if is_held(tx).await? { Err(held()) } else { Ok(()) }
}

pub(crate) fn held() -> Error {
    Error::conflict("legal_hold", "a legal hold suspends erasure; forgetting still works")
}
