//! The chain's MACs and signatures. The fields and their order are part of the stored format.

use cairn_core::{
    Error, OrgId, Result,
    audit::{Checkpoint, Event},
};
use cairn_keys::{Key, Keyring};
use cairn_store::Tx;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

/// What a signed place in the chain says, so that one kind cannot pass for the other.
#[derive(Clone, Copy)]
pub enum Mark {
    /// The chain reached this far.
    End,
    /// Retention has dropped it this far.
    Dropped,
}

pub struct Signer {
    key: Key,
    org: OrgId,
}

impl Signer {
    pub async fn of(keyring: &Keyring, tx: &mut Tx) -> Result<Self> {
        Ok(Self { key: keyring.audit_key(tx).await?, org: tx.caller().org })
    }

    pub fn link(&self, previous: &str, event: &Event) -> Result<String> {
        let who = json!([
            event.actor,
            event.member_id,
            event.agent_id,
            event.credential_id,
            event.request_id
        ]);
        let what =
            json!([event.action, event.space_id, event.target_id, event.detail, event.receipt]);
        self.authenticate(json!([
            "event",
            previous,
            event.id,
            event.occurred_at.timestamp_micros(),
            who,
            what
        ]))
    }

    /// The MAC of an event that is sound, and follows this position and MAC.
    pub fn follow(&self, position: i64, mac: &str, event: &Event) -> Result<String> {
        let (position, mac) = (position + 1, self.link(mac, event)?);
        if event.position != Some(position) {
            return Err(broken(format!("event {position} is missing")));
        }
        if event.mac.as_ref() != Some(&mac) {
            return Err(broken(format!("event {position} ({}) was altered", event.id)));
        }
        Ok(mac)
    }

    pub fn sign(&self, mark: Mark, position: i64, mac: String) -> Result<Checkpoint> {
        let word = match mark {
            Mark::End => "checkpoint",
            Mark::Dropped => "dropped",
        };
        let signature = self.authenticate(json!([word, self.org, position, mac]))?;
        Ok(Checkpoint { organization: self.org, position, mac, signature })
    }

    pub fn is_genuine(&self, mark: Mark, place: &Checkpoint) -> Result<bool> {
        Ok(self.sign(mark, place.position, place.mac.clone())?.signature == place.signature)
    }

    fn authenticate(&self, mut message: Value) -> Result<String> {
        message.sort_all_objects();
        let hmac = Hmac::<Sha256>::new_from_slice(self.key.as_bytes()).map_err(Error::internal)?;
        Ok(hex::encode(hmac.chain_update(message.to_string()).finalize().into_bytes()))
    }
}

pub fn broken(fault: impl Into<String>) -> Error {
    Error::conflict("audit_chain_broken", fault)
}
