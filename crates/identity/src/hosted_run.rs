//! A run that an application has started. It is sealed into its own token and stored nowhere, since an
//! application may start one for every message. All that it rests on is checked again with each request.

use cairn_core::{Audience, CredentialId, Error, MemberId, OrgId, Result, SpaceId, Timestamp};
use cairn_keys::Keyring;
use cairn_store::Tx;
use serde::{Deserialize, Serialize};

use crate::token;

const CONTEXT: &str = "hosted run";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Whom {
    Member(MemberId, Audience),
    Subject(SpaceId),
}

pub(crate) struct HostedRun {
    pub starter: CredentialId,
    pub whom: Whom,
    pub expires_at: Timestamp,
}

impl HostedRun {
    pub async fn token(&self, keyring: &Keyring, tx: &mut Tx) -> Result<String> {
        let fields = serde_json::to_vec(&(self.starter, self.whom, self.expires_at));
        let sealed = keyring.encrypt(tx, CONTEXT, &fields.map_err(Error::internal)?).await?;
        Ok(token::join(tx.caller().org, &sealed))
    }

    /// The organization and the sealed part of a token that is too long to be any other kind.
    pub fn sealed_in(token: &str) -> Option<(OrgId, Vec<u8>)> {
        token::split(token).filter(|(_, sealed)| sealed.len() > token::SECRET_BYTES)
    }

    pub async fn open(keyring: &Keyring, tx: &mut Tx, sealed: &[u8]) -> Result<Option<Self>> {
        let fields = keyring.decrypt(tx, CONTEXT, sealed).await?;
        let fields = fields.and_then(|fields| serde_json::from_slice(&fields).ok());
        Ok(fields.map(|(starter, whom, expires_at)| Self { starter, whom, expires_at }))
    }
}
