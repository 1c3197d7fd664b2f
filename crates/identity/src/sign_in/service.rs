use std::sync::Arc;

use cairn_core::{Caller, OrgId, Result};
use cairn_keys::Keyring;
use cairn_store::{Organizations, Tx};
use tokio::sync::Semaphore;

use super::discovery::Providers;
use crate::{outbound::Outbound, settings::Settings};

/// The ways to prove who one is: tokens, passwords, one-time links, and the organization's provider.
pub struct SignIn {
    pub(super) organizations: Organizations,
    pub(super) keyring: Arc<Keyring>,
    pub(super) settings: Arc<Settings>,
    pub(super) providers: Providers,
    /// Hashing a password takes 19 MB and a core, so few are hashed at once.
    pub(super) hashing: Arc<Semaphore>,
}

impl SignIn {
    pub(crate) fn new(
        organizations: Organizations,
        keyring: Arc<Keyring>,
        settings: Arc<Settings>,
        outbound: Outbound,
    ) -> Self {
        let (providers, hashing) = (Providers::new(outbound), Arc::new(Semaphore::new(2)));
        Self { organizations, keyring, settings, providers, hashing }
    }

    /// Reads for someone who has yet to prove who they are.
    pub(super) async fn look<T>(
        &self,
        org: OrgId,
        work: impl AsyncFnOnce(&mut Tx) -> Result<T>,
    ) -> Result<T> {
        self.organizations.read(&Caller::visitor(org), None, work).await
    }
}
