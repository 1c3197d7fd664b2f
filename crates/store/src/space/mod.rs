//! What a space holds: memories, their passages, and the word and vector indexes over those.

mod erase;
mod filter;
mod idempotency;
mod links;
mod locate;
mod memories;
mod overview;
mod passages;
mod postings;
mod search;
mod storage;
mod totals;
mod vector_index;
mod vectors;

pub use idempotency::Replay;
pub use locate::DomainFacts;
pub use overview::Overview;
pub use passages::{NewPassage, StoredPassage};
pub use postings::Postings;
pub use search::{Facts, Linked, Neighbour, Scope, Shown};
pub use storage::Overrun;
pub use totals::Totals;
pub use vector_index::{IndexBuilder, VectorIndex};
pub use vectors::{Centroid, Similarities, Unembedded};
