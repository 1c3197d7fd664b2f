//! Export and import, erasing people, the legal hold, and what follows a restore.

mod erasure;
mod export;
mod import;
mod restoring;
mod runtime;

pub(crate) use erasure::erase_some;
pub use erasure::{Eraser, Replayed};
pub use export::Exports;
pub use restoring::{Lost, Reapplied};
