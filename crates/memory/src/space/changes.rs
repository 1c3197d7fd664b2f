use std::collections::BTreeMap;

use cairn_core::{MemoryId, memory::Memory};

use super::analysis::Prepared;

/// What a write has done to memories since it last settled.
#[derive(Default)]
pub(crate) struct ChangeSet {
    pub added: Vec<Prepared>,
    /// Each before and after, in order. They follow the additions.
    pub revised: Vec<(Memory, Memory)>,
    /// Erased or withdrawn.
    pub gone: Vec<MemoryId>,
    /// They were made elsewhere, where all that followed from them has happened already.
    pub is_imported: bool,
}

impl ChangeSet {
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.revised.is_empty() && self.gone.is_empty()
    }

    pub fn new_memories(&self) -> Vec<&Memory> {
        self.added.iter().flat_map(|batch| &batch.memories).collect()
    }

    /// Each revised memory once: before its first revision, and after its last.
    pub fn net(&self) -> Vec<(&Memory, &Memory)> {
        let mut net = BTreeMap::new();
        for (before, after) in &self.revised {
            net.entry(after.id).or_insert((before, after)).1 = after;
        }
        net.into_values().collect()
    }
}
