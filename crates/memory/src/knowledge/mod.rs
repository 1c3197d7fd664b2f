//! Knowledge domains: their settings, grants, documents and search.

mod documents;
mod domains;
mod explain;
mod grants;
mod proposals;
mod search;

pub use search::Among;
