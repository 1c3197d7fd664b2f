//! Conversations, capture, connected sources and migrations.

mod capture;
mod connections;
mod migrations;
mod sources;
mod sync_items;

pub use migrations::{KnownRecord, Progress};
pub use sources::{Heard, SourceContext};
pub use sync_items::SyncItem;
