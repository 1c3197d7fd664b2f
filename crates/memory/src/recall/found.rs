use std::collections::BTreeSet;

use cairn_core::recall::{Recall, RecallItem};

use super::{context, query::Query};

/// What one or more spaces gave.
#[derive(Default)]
pub(crate) struct Found {
    pub items: Vec<RecallItem>,
    /// The size of everything that was searched.
    pub(super) tokens: u64,
    pub(super) degraded: BTreeSet<&'static str>,
}

impl Found {
    pub fn merge(&mut self, other: Self) {
        let first = self.items.is_empty();
        self.items.extend(other.items);
        if !first {
            self.items.sort_by(|a, b| b.score.total_cmp(&a.score));
        }
        self.tokens += other.tokens;
        self.degraded.extend(other.degraded);
    }

    pub fn answer(mut self, query: &Query) -> Recall {
        self.items.truncate(query.limit);
        let nothing_relevant = self.items.is_empty();
        let packed = context::pack(self.items, query.budget, u32::MAX);
        Recall {
            context: packed.context,
            tokens_used: packed.tokens,
            tokens_saved: self.tokens.saturating_sub(packed.tokens.into()),
            items: packed.items,
            nothing_relevant,
            degraded: self.degraded.into_iter().map(Into::into).collect(),
        }
    }
}
