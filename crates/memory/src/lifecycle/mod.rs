//! The lifecycle: passes that reconcile, distil and retire a space's memories.
//!
//! Each step plans without a lock, since it may wait for a language model, and then checks every
//! finding again under the space's lock. So passes can overlap, and a dry run is a pass that is
//! rolled back.

mod conflicts;
mod distil;
mod expiry;
mod findings;
mod judging;
mod passes;
mod reconcile;
mod retire;
mod uses;
mod weighing;

pub(crate) use conflicts::Conflicts;
pub(crate) use expiry::{Expiry, retire_expired};
pub(crate) use findings::fold;
pub use passes::Lifecycle;
pub use uses::Uses;
