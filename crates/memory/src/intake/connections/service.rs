use std::sync::Arc;

use cairn_connectors::{files::Converter, remote::Remotes};
use cairn_keys::Keyring;

use crate::space::Spaces;

/// Sets up connected sources, and carries out their runs.
pub struct Connections {
    pub(super) spaces: Spaces,
    pub(super) keyring: Arc<Keyring>,
    pub(super) remotes: Remotes,
    pub(super) converter: Arc<Converter>,
}

impl Connections {
    pub(crate) fn new(
        spaces: Spaces,
        keyring: Arc<Keyring>,
        remotes: Remotes,
        converter: Arc<Converter>,
    ) -> Self {
        Self { spaces, keyring, remotes, converter }
    }
}
