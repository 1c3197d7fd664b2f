//! Memories, their revisions, links, tags and workspaces.

#[macro_use]
mod row;
#[macro_use]
mod filter;
#[macro_use]
mod past;

mod current;
mod expiry;
mod history;
mod keys;
mod links;
mod tags;
mod workspaces;

pub(crate) use filter::bind_filter;
pub use history::TimelineFilter;
pub use keys::KeyHolder;
pub(crate) use row::rows_as_json;
pub use tags::{NewTag, PlacedTag};
