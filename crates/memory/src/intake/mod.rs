//! The ways in for what is said or kept elsewhere.

mod capture;
mod connections;
mod conversations;
mod drafts;
mod extraction;
mod growing;
mod migrations;
mod transcripts;
mod uploads;

pub use connections::Connections;
pub(crate) use connections::restore_connection;
pub use conversations::{Conversations, Received};
pub use migrations::Migrations;
pub(crate) use transcripts::{seal, unseal};
pub use uploads::Uploads;
