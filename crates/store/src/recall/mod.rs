//! Passages, the word and vector indexes over them, and the reads that a recall makes.

mod briefing;
mod narrowing;
mod overview;
mod passages;
mod postings;
mod reindexing;
mod search;
mod vector_index;
mod vectors;

pub use overview::Overview;
pub use passages::{NewPassage, StoredPassage};
pub use postings::Postings;
pub use reindexing::IndexedPassage;
pub use search::{Facts, Linked, MemoryKey, Neighbour, PassageKey, Scope, Shown};
pub use vector_index::{IndexBuilder, VectorIndex};
pub use vectors::{Centroid, Similarities, Unembedded};
