//! The memory service: a module for each capability.

mod assistant;
mod bulk;
mod capture;
mod change;
mod connections;
mod drafts;
mod erasure;
mod export;
mod extraction;
mod graph;
mod history;
mod index;
mod indexing;
mod jobs;
mod knowledge;
mod lifecycle;
mod links;
mod migration;
mod quota;
mod read;
mod reasoning;
mod recall;
mod review;
mod revising;
mod scratchpad;
mod sources;
mod tags;
mod turns;
mod uploads;
mod workspaces;
mod write;

use std::{
    collections::HashSet,
    sync::{Arc, Mutex},
};

use cairn_connectors::{files::Converter, remote::Remotes};
use cairn_core::{
    Caller, Error, OrgId, Result, SpaceId,
    directory::ToolGroup,
    space::{Locator, Space, SpaceKind},
};
use cairn_inference::{Embedder, local::OnDemand};
use cairn_keys::Keyring;
use cairn_policy::{Action, Policy, Resource};
use cairn_store::{Activity, IndexBuilder, Queue, SpaceTx, Store, Totals};
use tokio::sync::Notify;

use crate::{revising::Revising, turns::Turns};

pub use assistant::LanguageModel;
pub use bulk::Outcome;
pub use erasure::{Eraser, Replayed};
pub use history::Span;
pub use jobs::{Duty, Worker};
pub use knowledge::Among;
pub use links::Between;
pub use reasoning::Move;
pub use write::Stored;

pub struct Models {
    pub embedder: Arc<Embedder>,
    pub reranker: OnDemand,
    /// Compares tags where the embedder cannot: across languages, or if it is not the default one.
    pub tag_model: Option<OnDemand>,
    /// Below this, the embedder's cosine similarity alone does not make a memory relevant.
    pub min_similarity: f32,
    pub language_model: Option<LanguageModel>,
}

/// The ways in for knowledge that is kept elsewhere.
pub struct Intake {
    pub remotes: Remotes,
    pub converter: Converter,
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
    reranker: OnDemand,
    tag_model: Option<Arc<OnDemand>>,
    min_similarity: f32,
    language_model: Option<LanguageModel>,
    large_spaces: LargeSpaces,
    intake: Intake,
    turns: Turns,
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
        intake: Intake,
    ) -> Self {
        let Models { embedder, reranker, tag_model, min_similarity, language_model } = models;
        cairn_text::tokens::warm_up();
        Self {
            eraser: Eraser::new(store.clone(), policy.clone()),
            store,
            policy,
            keyring,
            embedder,
            reranker,
            tag_model: tag_model.map(Arc::new),
            min_similarity,
            language_model,
            large_spaces,
            intake,
            turns: Turns::default(),
            recalled: Mutex::default(),
            work_queued: Notify::new(),
        }
    }

    /// Whether requests can be served. A missing embedder only degrades them.
    pub async fn ready(&self) -> Result<()> {
        self.store.ping().await
    }

    /// For the operator's monitoring: what this process has done, and the jobs that all share.
    pub async fn statistics(&self) -> (Activity, Result<Vec<Queue>>) {
        (self.store.activity(), self.store.queues().await)
    }

    pub fn embedder_is_ready(&self) -> bool {
        self.embedder.is_ready()
    }

    pub fn embedder_is_loaded(&self) -> bool {
        self.embedder.is_loaded()
    }

    /// Whether the caller has any use for a tool of this group that reads, or that writes.
    pub fn offers(&self, caller: &Caller, group: ToolGroup, writes: bool) -> Result<bool> {
        let (kind, member_id) = match group {
            ToolGroup::Knowledge => (SpaceKind::OpenDomain, None),
            _ => (SpaceKind::Private, caller.member()),
        };
        let typical = Space {
            id: SpaceId::generate(),
            kind,
            member_id,
            member_grants: Vec::new(),
            agent_grant: None,
        };
        let action = if writes { Action::Write } else { Action::Read };
        Ok(caller.require_tools(group).is_ok() && self.policy.allows(caller, action, &typical)?)
    }

    /// Enters a space without asking the policy, for callers that choose what to ask it.
    async fn enter(&self, caller: &Caller, at: Locator<'_>) -> Result<(SpaceTx, Space)> {
        if at.is_domain() {
            caller.require_tools(ToolGroup::Knowledge)?;
        }
        self.store.begin(caller).await?.enter(at).await?.ok_or_else(|| at.not_found())
    }

    /// Enters a space, for its memories or documents, if the policy allows the action there.
    async fn open(&self, caller: &Caller, at: Locator<'_>, action: Action) -> Result<SpaceTx> {
        let group = if at.is_domain() { ToolGroup::Knowledge } else { ToolGroup::Memory };
        self.open_for(group, caller, at, action).await
    }

    async fn open_for(
        &self,
        group: ToolGroup,
        caller: &Caller,
        at: Locator<'_>,
        action: Action,
    ) -> Result<SpaceTx> {
        caller.require_tools(group)?;
        let (tx, space) = self.enter(caller, at).await?;
        self.policy.require(caller, action, Resource::Space(&space))?;
        Ok(tx)
    }

    /// Opens a space, and waits for its other writers.
    async fn lock(&self, caller: &Caller, at: Locator<'_>, action: Action) -> Result<Revising> {
        Revising::lock(self.open(caller, at, action).await?, at.is_domain()).await
    }

    /// For background work on a space. `None` if it has been erased.
    async fn lock_as_cairn(&self, org: OrgId, space: SpaceId) -> Result<Option<Revising>> {
        let mut tx = self.store.begin_in_space(org, space).await?;
        match tx.owner().await? {
            Some(member) => Revising::lock(tx, member.is_none()).await.map(Some),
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
