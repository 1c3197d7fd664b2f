//! What serving and the operator's commands both start from.

use std::sync::Arc;

use anyhow::{Context, Result};
use cairn_identity::{Identity, Settings};
use cairn_keys::Keyring;
use cairn_policy::Policy;
use cairn_store::{Organizations, Store};

use crate::settings::Storage;

pub struct Parts {
    pub policy: Arc<Policy>,
    pub keyring: Arc<Keyring>,
    pub identity: Arc<Identity>,
}

impl Parts {
    pub async fn new(store: &Store, storage: &Storage, settings: Settings) -> Result<Self> {
        let keyring = Arc::new(Keyring::new(storage.master_keys()?));
        let policy = Arc::new(Policy::load().await?);
        let identity = Arc::new(Identity::new(
            Organizations::new(store.clone(), policy.clone()),
            keyring.clone(),
            settings,
        ));
        identity.tenants.check_master_key().await.context(
            "this is not the master key that the database was set up with. Restore keys/master.key \
             in the data folder, or set CAIRN_MASTER_KEY as the other servers have it",
        )?;
        Ok(Self { policy, keyring, identity })
    }
}
