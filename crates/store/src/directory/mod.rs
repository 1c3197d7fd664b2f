//! Who is in an organization, how they sign in, and what they are granted.

mod agents;
mod capture;
mod credentials;
mod devices;
mod domains;
mod groups;
mod keys;
mod members;
mod organizations;
mod provisioning;
mod settings;
mod sign_in;

pub use credentials::{CredentialRow, Holder};
pub use devices::DeviceLogin;
pub use keys::WrappedKey;
pub use provisioning::{Person, Who};
pub use sign_in::StoredProvider;

/// `None` if a statement failed because a unique name was taken.
fn unless_taken<T>(outcome: sqlx::Result<T>) -> cairn_core::Result<Option<T>> {
    match outcome {
        Err(sqlx::Error::Database(error)) if error.is_unique_violation() => Ok(None),
        outcome => Ok(Some(outcome?)),
    }
}
