//! The knowledge graph. Every write here needs the space locked.

mod entities;
mod evidence;
mod relations;

pub use entities::Keyed;
pub use evidence::Triple;
pub use relations::{Edge, Slot, Towards};
