//! Members and groups as SCIM resources, which an organization's identity provider manages.

mod groups;
mod requests;
mod resource;
mod service;
mod tokens;
mod users;

pub use resource::Change;
pub use service::Provisioning;
