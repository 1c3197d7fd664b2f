//! The memory service: a module for each capability.

mod assistant;
mod change;
mod erasure;
mod export;
mod history;
mod index;
mod indexing;
mod jobs;
mod knowledge;
mod lifecycle;
mod links;
mod quota;
mod read;
mod recall;
mod review;
mod revising;
mod sources;
mod write;

use std::{
    collections::HashSet,
    sync::{Arc, Mutex},
};

pub use assistant::LanguageModel;
use cairn_core::{
    Caller, Error, OrgId, Result, SpaceId,
    space::{Locator, Space},
};
use cairn_inference::{Embedder, local::Reranker};
use cairn_keys::Keyring;
use cairn_policy::{Action, Policy, Resource};
use cairn_store::{
    SpaceTx, Store,
    space::{IndexBuilder, Totals},
};
pub use erasure::{Eraser, Replayed};
pub use history::Span;
pub use jobs::Worker;
pub use knowledge::Among;
pub use links::Between;
use tokio::sync::Notify;
pub use write::Stored;

use crate::revising::Revising;

pub struct Models {
    pub embedder: Arc<Embedder>,
    pub reranker: Reranker,
    /// Below this, the embedder's cosine similarity alone does not make a memory relevant.
    pub min_similarity: f32,
    pub language_model: Option<LanguageModel>,
}

/// Spaces too large for every query to read every vector.
pub struct LargeSpaces {
    pub above_passages: i32,
    /// Without the owner role, this process leaves their indexes to another.
    pub builder: Option<IndexBuilder>,
}

impl LargeSpaces {
    fn include(&self, totals: Totals) -> bool {
        totals.last_passage > self.above_passages
    }
}

pub struct Memories {
    pub eraser: Eraser,
    store: Store,
    policy: Arc<Policy>,
    keyring: Arc<Keyring>,
    embedder: Arc<Embedder>,
    reranker: Reranker,
    min_similarity: f32,
    language_model: Option<LanguageModel>,
    large_spaces: LargeSpaces,
    /// The spaces in which this process has answered a recall since it last counted use.
    recalled: Mutex<HashSet<(OrgId, SpaceId)>>,
    /// Tells this process's workers that a job was queued. Other processes find it by polling.
    work_queued: Notify,
}

impl Memories {
    pub fn new(
        store: Store,
        policy: Arc<Policy>,
        keyring: Arc<Keyring>,
        models: Models,
        large_spaces: LargeSpaces,
    ) -> Self {
        let Models { embedder, reranker, min_similarity, language_model } = models;
        cairn_text::tokens::warm_up();
        Self {
            eraser: Eraser::new(store.clone(), policy.clone()),
            store,
            policy,
            keyring,
            embedder,
            reranker,
            min_similarity,
            language_model,
            large_spaces,
            recalled: Mutex::default(),
            work_queued: Notify::new(),
        }
    }

    /// Whether requests can be served. A missing embedder only degrades them.
    pub async fn ready(&self) -> Result<()> {
        self.store.ping().await
    }

    pub fn embedder_is_loaded(&self) -> bool {
        self.embedder.is_loaded()
    }

    /// Enters a space without asking the policy, for callers that choose what to ask it.
    async fn enter(&self, caller: &Caller, at: Locator<'_>) -> Result<(SpaceTx, Space)> {
        self.store.begin(caller).await?.enter(at).await?.ok_or_else(|| at.not_found())
    }

    /// Enters a space if the policy allows the action there.
    async fn open(&self, caller: &Caller, at: Locator<'_>, action: Action) -> Result<SpaceTx> {
        let (tx, space) = self.enter(caller, at).await?;
        self.policy.require(caller, action, Resource::Space(&space))?;
        Ok(tx)
    }

    /// The same, and waits for the space's other writers.
    async fn lock(&self, caller: &Caller, at: Locator<'_>, action: Action) -> Result<Revising> {
        Revising::lock(self.open(caller, at, action).await?, at.is_domain()).await
    }

    /// For background work on a member's space. `None` if it has been erased.
    async fn lock_as_cairn(&self, org: OrgId, space: SpaceId) -> Result<Option<Revising>> {
        let mut tx = self.store.begin_in_space(org, space).await?;
        match tx.owner().await? {
            Some(_) => Revising::lock(tx, false).await.map(Some),
            None => Ok(None),
        }
    }

    async fn commit(&self, space: Revising) -> Result<()> {
        space.tx.commit().await?;
        self.work_queued.notify_one();
        Ok(())
    }
}

/// Runs work that takes the processor for long, away from the async threads.
async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|_| Error::internal("text analysis panicked"))?
}
