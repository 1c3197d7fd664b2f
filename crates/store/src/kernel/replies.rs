//! Answers a repeated write with the reply to the first, which is kept in the write's transaction.

use std::sync::Arc;

use cairn_core::{Caller, Error, Result, SpaceId, idempotency::Idempotency};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::tx::Tx;
use crate::sql::in_org::{execute, values};

/// For one member. No quota counts them.
const KEPT_BYTES: i64 = 32 << 20;

pub trait Reply: Serialize + DeserializeOwned {}

impl<T: Serialize + DeserializeOwned> Reply for T {}

/// An `Idempotency-Key`, as one member and agent have used it on one route.
pub struct Key {
    idempotency: Arc<Idempotency>,
    asker: Uuid,
    hash: Vec<u8>,
    request_hash: Vec<u8>,
}

impl Key {
    pub fn of(caller: &Caller) -> Option<Self> {
        let idempotency = caller.idempotency.clone()?;
        let asker = caller.asker()?;
        let hash = digest(&json!([asker, caller.agent(), idempotency.route, idempotency.key]));
        let request_hash = idempotency.request_hash();
        Some(Self { idempotency, asker, hash, request_hash })
    }

    /// For one of a request's items, which succeed or fail alone.
    pub fn for_item(&self, place: usize, item: &impl Serialize) -> Self {
        Self {
            idempotency: self.idempotency.clone(),
            asker: self.asker,
            hash: digest(&json!([self.hash, place])),
            request_hash: digest(&json!(item)),
        }
    }

    fn context(&self) -> String {
        json!(self.hash).to_string()
    }
}

fn digest(value: &Value) -> Vec<u8> {
    Sha256::digest(value.to_string()).to_vec()
}

impl Tx {
    /// Takes the key, or else returns the reply of the request that has. A racing one is waited for.
    pub async fn claim<T: Reply>(&mut self, key: Option<&Key>) -> Result<Option<T>> {
        let Some(key) = key else { return Ok(None) };
        let Some(reply) = self.earlier_reply(key).await? else { return Ok(None) };
        key.idempotency.note_repeated();
        serde_json::from_slice(&reply).map_err(|_| reply_is_gone()).map(Some)
    }

    pub async fn keep_reply(
        &mut self,
        key: Option<&Key>,
        space: Option<SpaceId>,
        reply: &impl Reply,
    ) -> Result<()> {
        let Some(key) = key else { return Ok(()) };
        // The request may have held a password, so its hash is sealed too.
        let kept = [key.request_hash.clone(), serde_json::to_vec(reply).map_err(Error::internal)?]
            .concat();
        let sealed = key.idempotency.cipher.seal(&key.context(), &kept)?;
        execute!(
            self,
            "UPDATE replies SET space_id = $3, sealed = $4 WHERE org_id = $1 AND key_hash = $2",
            key.hash,
            space as _,
            sealed
        )
        .await?;
        Ok(())
    }

    /// Drops the keys that are older than a week, and the oldest replies of those who have too many.
    pub async fn expire_replies(&mut self) -> Result<()> {
        execute!(
            self,
            "DELETE FROM replies WHERE org_id = $1 AND created_at < now() - interval '7 days'"
        )
        .await?;
        execute!(self,
            "UPDATE replies SET sealed = NULL WHERE org_id = $1 AND key_hash = ANY (ARRAY(
                 SELECT key_hash FROM (
                     SELECT key_hash, sum(octet_length(sealed)) OVER (PARTITION BY asker_id ORDER BY created_at DESC) AS bytes
                     FROM replies WHERE org_id = $1 AND sealed IS NOT NULL) kept
                 WHERE bytes > $2))", KEPT_BYTES).await?;
        Ok(())
    }

    /// Keeps the keys of the writes outside spaces, and drops their replies but for one.
    pub async fn drop_replies_but(&mut self, spared: Option<&Key>) -> Result<()> {
        execute!(self, "UPDATE replies SET sealed = NULL WHERE org_id = $1 AND space_id IS NULL AND sealed IS NOT NULL AND key_hash IS DISTINCT FROM $2",
            spared.map(|key| key.hash.as_slice())).await?;
        Ok(())
    }

    async fn earlier_reply(&mut self, key: &Key) -> Result<Option<Vec<u8>>> {
        let taken = execute!(
            self,
            "INSERT INTO replies (org_id, key_hash, asker_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
            key.hash,
            key.asker
        );
        if taken.await?.rows_affected() == 1 {
            return Ok(None);
        }
        let earlier = values!(
            self,
            "SELECT sealed FROM replies WHERE org_id = $1 AND key_hash = $2",
            key.hash
        );
        let sealed = earlier.await?.pop().flatten().ok_or_else(reply_is_gone)?;
        let kept =
            key.idempotency.cipher.open(&key.context(), &sealed).ok_or_else(reply_is_gone)?;
        let reply = kept.strip_prefix(key.request_hash.as_slice()).ok_or_else(Error::key_reused)?;
        Ok(Some(reply.to_vec()))
    }
}

fn reply_is_gone() -> Error {
    Error::conflict(
        "already_applied",
        "a request with this Idempotency-Key has been applied, and its reply cannot be given again",
    )
}
