//! Organizations, members, agents and credentials.

mod authenticate;
mod credentials;
mod members;
mod organizations;
mod token;

use std::sync::Arc;

use cairn_core::{Caller, Result};
use cairn_policy::{Action, Policy, Resource};
use cairn_store::{Store, Tx};

pub struct Identity {
    store: Store,
    policy: Arc<Policy>,
}

impl Identity {
    pub fn new(store: Store, policy: Arc<Policy>) -> Self {
        Self { store, policy }
    }

    /// Opens a transaction if the policy lets the caller do this to its organization.
    async fn begin(&self, caller: &Caller, action: Action) -> Result<Tx> {
        self.policy.require(caller, action, Resource::Organization)?;
        self.store.begin(caller).await
    }
}
