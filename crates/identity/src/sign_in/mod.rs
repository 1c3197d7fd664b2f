//! From a token, a password, a one-time link or a provider's word to a caller.

mod authenticate;
mod bearer;
mod claims;
mod device;
mod discovery;
mod hosted;
mod links;
mod passwords;
mod provider;
mod service;
mod sessions;
mod sso;
mod standing;

pub use authenticate::McpCaller;
pub(crate) use provider::reencrypt_client_secret;
pub use service::SignIn;
pub use sessions::{SignedIn, csrf_token};
pub use sso::SsoFlow;
pub(crate) use standing::{acting_of, still_valid};
