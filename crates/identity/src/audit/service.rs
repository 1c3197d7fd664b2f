use std::{num::NonZeroU16, sync::Arc};

use cairn_keys::Keyring;
use cairn_store::Organizations;

/// The audit log, and the hash chain over it.
#[derive(Clone)]
pub struct Audit {
    pub(super) organizations: Organizations,
    pub(super) keyring: Arc<Keyring>,
    pub(super) days_kept: Option<NonZeroU16>,
}

impl Audit {
    pub(crate) fn new(
        organizations: Organizations,
        keyring: Arc<Keyring>,
        days_kept: Option<NonZeroU16>,
    ) -> Self {
        Self { organizations, keyring, days_kept }
    }
}
