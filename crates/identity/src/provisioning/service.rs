use cairn_store::Organizations;

use crate::settings::Settings;

/// What an organization's identity provider manages, and the tokens that it does so with.
pub struct Provisioning {
    pub(super) organizations: Organizations,
    base_url: String,
}

impl Provisioning {
    pub(crate) fn new(organizations: Organizations, settings: &Settings) -> Self {
        Self { organizations, base_url: settings.url("/scim/v2") }
    }

    pub fn scim_url(&self) -> &str {
        &self.base_url
    }
}
