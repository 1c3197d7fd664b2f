//! Storing new memories.

use cairn_core::{
    Caller, Error, Result, Timestamp, limits,
    memory::{Author, Memory, NewMemory},
    space::{Locator, SpaceName},
};
use cairn_policy::Action;
use cairn_store::{Replay, SpaceTx};
use chrono::Utc;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{Memories, index, off_thread};

pub struct Stored<T> {
    pub value: T,
    /// An earlier request with the same idempotency key had done the work.
    pub replayed: bool,
}

/// Whether errors name a field as `text` or as `items[3].text`.
#[derive(Clone, Copy)]
enum Shape {
    One,
    Batch,
}

impl Memories {
    pub async fn store(
        &self,
        caller: &Caller,
        space: &SpaceName,
        new: NewMemory,
        idempotency_key: Option<&str>,
    ) -> Result<Stored<Memory>> {
        self.write_one(caller, Locator::Own(space), new, idempotency_key).await
    }

    pub(crate) async fn write_one(
        &self,
        caller: &Caller,
        at: Locator<'_>,
        new: NewMemory,
        idempotency_key: Option<&str>,
    ) -> Result<Stored<Memory>> {
        let Stored { mut value, replayed } =
            self.write(caller, at, vec![new], idempotency_key, Shape::One).await?;
        Ok(Stored { value: value.pop().ok_or(Error::NotFound("memory"))?, replayed })
    }

    /// Stores all of the items, in order, or none of them.
    pub async fn store_batch(
        &self,
        caller: &Caller,
        space: &SpaceName,
        items: Vec<NewMemory>,
        idempotency_key: Option<&str>,
    ) -> Result<Stored<Vec<Memory>>> {
        if !(1..=limits::BATCH_ITEMS).contains(&items.len()) {
            return Err(Error::invalid(
                "items",
                format!("must hold 1 to {} memories", limits::BATCH_ITEMS),
            ));
        }
        self.write(caller, Locator::Own(space), items, idempotency_key, Shape::Batch).await
    }

    async fn write(
        &self,
        caller: &Caller,
        at: Locator<'_>,
        items: Vec<NewMemory>,
        idempotency_key: Option<&str>,
        shape: Shape,
    ) -> Result<Stored<Vec<Memory>>> {
        let key = idempotency_key.map(|key| Key::new(caller, key, &items));
        let undated: Vec<bool> = items.iter().map(|item| item.observed_at.is_none()).collect();

        // Analysis comes before the transaction, so that it holds neither connection nor lock.
        let author = Author::new(caller.require_member()?, Utc::now());
        let (mut memories, passages) = off_thread(move || {
            let mut memories = check(items, author, shape)?;
            let passages: Vec<_> = memories.iter_mut().flat_map(index::prepare).collect();
            Ok((memories, passages))
        })
        .await?;

        let mut space = self.lock(caller, at, Action::Write).await?;
        if let Some(key) = &key
            && let Some(value) = key.replay(&mut space.tx).await?
        {
            return Ok(Stored { value, replayed: true });
        }
        let now = space.author.at;
        memories.iter_mut().zip(undated).for_each(|(memory, undated)| stamp(memory, now, undated));
        space.add(&mut memories, &passages).await?;
        if let Some(Key { key_hash, request_hash }) = key {
            let memory_ids = memories.iter().map(|memory| memory.id).collect();
            space
                .tx
                .keep_replay(&key_hash, &Replay { request_hash: Some(request_hash), memory_ids })
                .await?;
        }
        self.commit(space).await?;
        Ok(Stored { value: memories, replayed: false })
    }
}

fn check(items: Vec<NewMemory>, author: Author, shape: Shape) -> Result<Vec<Memory>> {
    let check_item = |(index, item): (usize, NewMemory)| {
        item.written_by(author).map_err(|error| match shape {
            Shape::One => error,
            Shape::Batch => error.within(format_args!("items[{index}]")),
        })
    };
    items.into_iter().enumerate().map(check_item).collect()
}

/// Dates a memory by the database's clock, which orders all changes to a space.
fn stamp(memory: &mut Memory, now: Timestamp, undated: bool) {
    memory.created_at = now;
    memory.updated_at = now;
    memory.reinforced_at = now;
    if undated {
        let made_with_it =
            memory.observations.iter_mut().filter(|one| one.observed_at == memory.observed_at);
        made_with_it.for_each(|observation| observation.observed_at = now);
        memory.observed_at = now;
    }
}

struct Key {
    key_hash: Vec<u8>,
    request_hash: Vec<u8>,
}

impl Key {
    /// A key belongs to one member and agent, so two agents that both count from 1 do not collide.
    fn new(caller: &Caller, key: &str, items: &[NewMemory]) -> Self {
        let mut request = json!(items);
        // Without the absent fields, a retry hashes the same after a release that adds some.
        for item in
            request.as_array_mut().into_iter().flatten().filter_map(|item| item.as_object_mut())
        {
            item.retain(|_, value| !value.is_null());
        }
        request.sort_all_objects();
        Self {
            key_hash: Sha256::digest(json!([caller.member(), caller.agent(), key]).to_string())
                .to_vec(),
            request_hash: Sha256::digest(request.to_string()).to_vec(),
        }
    }

    async fn replay(&self, tx: &mut SpaceTx) -> Result<Option<Vec<Memory>>> {
        let Some(earlier) = tx.replay(&self.key_hash).await? else { return Ok(None) };
        let erased =
            || Error::conflict("erased", "what this Idempotency-Key stored has been erased");
        if earlier.request_hash.ok_or_else(erased)? != self.request_hash {
            let message = "this Idempotency-Key was used for a different request";
            return Err(Error::conflict("idempotency_key_reused", message));
        }
        tx.memories(&earlier.memory_ids).await.map(Some)
    }
}
