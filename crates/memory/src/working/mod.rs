//! What agents keep while they work. Recall searches none of it.

mod scratchpads;
mod traces;

pub use scratchpads::Scratchpads;
pub(crate) use traces::Conclusions;
pub use traces::{Move, Traces};
