//! A request that stores memories is answered again from those, so no reply is kept for it.

use cairn_core::{
    Caller, Error, Result,
    memory::{Memory, NewMemory},
};
use cairn_store::Replay;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::writing::Writing;

pub(crate) struct StoringKey {
    key_hash: Vec<u8>,
    request_hash: Vec<u8>,
}

impl StoringKey {
    /// A key belongs to one member and agent, so two agents that both count from 1 do not collide.
    /// `item` is the place in a request whose items succeed or fail alone.
    pub fn of(caller: &Caller, item: Option<usize>, items: &[NewMemory]) -> Option<Self> {
        let key = &caller.idempotency.as_ref()?.key;
        let key = item.map_or(key.clone(), |item| format!("{key}/{item}"));
        let mut request = json!(items);
        // Without the absent fields, a retry hashes the same after a release that adds some.
        for item in request.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
            item.retain(|_, value| !value.is_null());
        }
        request.sort_all_objects();
        let digest = |value: Value| Sha256::digest(value.to_string()).to_vec();
        Some(Self {
            key_hash: digest(json!([caller.member(), caller.agent(), key])),
            request_hash: digest(request),
        })
    }
}

impl Writing<'_> {
    /// Has `store` store memories, unless a request with this key has. Then it returns those.
    pub async fn store_once(
        &mut self,
        key: Option<StoringKey>,
        store: impl AsyncFnOnce(&mut Writing<'_>) -> Result<Vec<Memory>>,
    ) -> Result<Vec<Memory>> {
        let Some(StoringKey { key_hash, request_hash }) = key else { return store(self).await };
        if let Some(earlier) = self.tx.replay(&key_hash).await? {
            let erased =
                || Error::conflict("erased", "what this Idempotency-Key stored has been erased");
            if earlier.request_hash.ok_or_else(erased)? != request_hash {
                return Err(Error::key_reused());
            }
            self.tx.caller().idempotency.iter().for_each(|key| key.note_repeated());
            return self.tx.memories(&earlier.memory_ids).await;
        }
        let stored = store(self).await?;
        let memory_ids = stored.iter().map(|memory| memory.id).collect();
        self.tx
            .keep_replay(&key_hash, &Replay { request_hash: Some(request_hash), memory_ids })
            .await?;
        Ok(stored)
    }
}
