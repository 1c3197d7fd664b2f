//! Organizations, members, agents and credentials.

mod agents;
mod credentials;
mod members;
mod organizations;

pub use credentials::{CredentialRow, Holder};
