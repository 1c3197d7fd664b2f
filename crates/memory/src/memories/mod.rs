//! Storing, changing and reading memories, with their links, tags, workspaces and history.

mod bulk;
mod changing;
mod history;
mod keys;
mod links;
mod reading;
mod service;
mod storing;
mod tag_merging;
mod tags;
mod workspaces;

pub use bulk::Outcome;
pub use changing::Amendment;
pub(crate) use changing::{bring_back, confirm, edit, remove};
pub use history::Span;
pub(crate) use keys::{Keys, give_up_taken_keys};
pub use links::Between;
pub(crate) use links::{relative_levels, relatives};
pub(crate) use reading::{all_faded, faded, resolve};
pub use service::Memories;
pub use storing::Stored;
pub(crate) use storing::{Shape, Storing};
pub(crate) use tag_merging::merge_tags;
pub(crate) use tags::{correct_tag, note_tags, tags_in};
pub(crate) use workspaces::workspaces_in;
