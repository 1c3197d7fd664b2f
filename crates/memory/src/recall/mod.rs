//! Recall: scores passages by words and by meaning, ranks their memories with further signals, and
//! packs the best for a prompt. One engine serves private memory, runtime memory and domains.

mod asked;
mod candidates;
mod channels;
mod context;
mod embedding;
mod excerpt;
mod found;
mod grouping;
mod index;
mod meaning;
mod narrowing;
mod part;
mod query;
mod ranking;
mod reindexing;
mod relevance;
mod rerank;
mod search;
mod second_look;
mod shortlist;
mod signals;
mod similar;
mod vector_index;
mod words;

pub(crate) use context::{Packed, pack, pack_evenly};
pub use embedding::Embedding;
pub(crate) use found::Found;
pub(crate) use index::Index;
pub(crate) use query::{Query, other_names};
pub(crate) use reindexing::reindex;
pub use search::Searcher;
pub use vector_index::LargeSpaces;
