//! What a space holds: memories, their passages, and the word and vector indexes over those.

mod erase;
mod filter;
mod idempotency;
mod locate;
mod memories;
mod passages;
mod search;
mod storage;
mod totals;
mod vectors;

pub use idempotency::Replay;
pub use locate::DomainFacts;
pub use passages::{NewPassage, StoredPassage};
pub use search::{Facts, Neighbour, Postings, Scope, Shown};
pub use storage::Overrun;
pub use totals::Totals;
pub use vectors::{Centroid, Unembedded};
