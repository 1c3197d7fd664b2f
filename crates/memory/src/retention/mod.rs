//! Export and import, erasing people, and the legal hold.

mod erasure;
mod export;
mod import;

pub(crate) use erasure::erase_some;
pub use erasure::{Eraser, Replayed};
pub use export::Exports;
