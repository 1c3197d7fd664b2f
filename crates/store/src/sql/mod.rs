//! The two ways to write a statement. Both are checked against the schema before they ship.
//!
//! A fixed statement goes through sqlx's macros, which check its parameters and columns against
//! `.sqlx/` as it is compiled. One that shares pieces with others is [`Composed`], and a test
//! prepares each of those.

#[macro_use]
mod composed;
#[macro_use]
mod pieces;
pub(crate) mod in_org;
pub(crate) mod in_space;
mod values;

pub use composed::Composed;
pub(crate) use composed::QueryAs;
pub(crate) use values::{each, full_vector, half_vector, only, unless_taken};
