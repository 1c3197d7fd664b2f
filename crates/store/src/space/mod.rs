//! Entering a space, its lock, and what every write to it is counted against.

mod idempotency;
mod locate;
mod runtime;
mod storage;
mod totals;

pub use idempotency::Replay;
pub use locate::DomainFacts;
pub use storage::Overrun;
pub use totals::Totals;
