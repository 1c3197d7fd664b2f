//! Who is in an organization, how they prove it, and the record of what they did.

mod agents;
mod audit;
mod authenticate;
mod credentials;
mod groups;
mod invitations;
mod members;
mod oauth;
mod organizations;
mod outbound;
mod provisioning;
mod runs;
mod sign_in;
mod token;

use std::{num::NonZeroU16, sync::Arc};

use cairn_core::{Actor, Caller, OrgId, Result};
use cairn_keys::Keyring;
use cairn_policy::{Action, Policy, Resource};
use cairn_store::{Store, Tx};
use ipnet::IpNet;
use tokio::sync::Semaphore;
use url::Url;

pub use authenticate::McpCaller;
pub use oauth::{Issuer, OauthError, Registration, TokenRequest};
pub use provisioning::Change;
pub use sign_in::{SignedIn, SsoFlow, csrf_token};

pub struct Settings {
    /// The address at which browsers reach Cairn, for links and redirects.
    pub public_url: Url,
    /// Whether anyone who is signed in may create an organization.
    pub open_org_creation: bool,
    /// The storage quota that a new organization gets.
    pub storage_quota_bytes: Option<i64>,
    /// Private networks that the URLs which tenants supply may reach.
    pub allowed_networks: Vec<IpNet>,
    /// How long audit events are kept, if not for good.
    pub audit_days: Option<NonZeroU16>,
}

pub struct Identity {
    store: Store,
    policy: Arc<Policy>,
    keyring: Arc<Keyring>,
    settings: Settings,
    providers: sign_in::Providers,
    outbound: outbound::Outbound,
    /// Hashing a password takes 19 MB and a core, so few are hashed at once.
    hashing: Arc<Semaphore>,
}

impl Identity {
    pub fn new(
        store: Store,
        policy: Arc<Policy>,
        keyring: Arc<Keyring>,
        settings: Settings,
    ) -> Self {
        let outbound = outbound::Outbound::new(&settings.allowed_networks);
        let providers = sign_in::Providers::new(outbound.clone());
        let hashing = Arc::new(Semaphore::new(2));
        Self { store, policy, keyring, settings, providers, outbound, hashing }
    }

    /// Opens a transaction if the policy lets the caller do this to its organization.
    async fn begin(&self, caller: &Caller, action: Action) -> Result<Tx> {
        self.require(caller, action)?;
        self.store.begin(caller).await
    }

    async fn begin_anonymous(&self, org: OrgId) -> Result<Tx> {
        self.store.begin(&Caller::new(org, Actor::Anonymous)).await
    }

    fn require(&self, caller: &Caller, action: Action) -> Result<()> {
        self.policy.require(caller, action, Resource::Organization)
    }

    fn url(&self, path: &str) -> String {
        format!("{}{path}", self.settings.public_url.as_str().trim_end_matches('/'))
    }
}
