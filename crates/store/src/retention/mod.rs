//! Export, erasure and the legal hold.

mod erase;
mod export;
mod people;

pub use export::Placed;
