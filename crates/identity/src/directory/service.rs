use std::sync::Arc;

use cairn_core::{Caller, Result, directory::Role};
use cairn_keys::Keyring;
use cairn_policy::Action;
use cairn_store::Organizations;

use crate::settings::Settings;

/// Members, groups and agents, and the tokens and links that are issued to them.
pub struct Directory {
    pub(super) organizations: Organizations,
    pub(super) keyring: Arc<Keyring>,
    pub(super) settings: Arc<Settings>,
}

impl Directory {
    pub(crate) fn new(
        organizations: Organizations,
        keyring: Arc<Keyring>,
        settings: Arc<Settings>,
    ) -> Self {
        Self { organizations, keyring, settings }
    }

    /// Only an owner makes or changes an owner.
    pub(super) fn require_power_over(&self, caller: &Caller, roles: [Role; 2]) -> Result<()> {
        let action = if roles.contains(&Role::Owner) { Action::Appoint } else { Action::Manage };
        self.organizations.require(caller, action)
    }
}
