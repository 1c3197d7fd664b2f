//! Whether this process can serve, and what it would offer.

use std::sync::Arc;

use cairn_core::{
    Caller, Reach, Result, SpaceId,
    directory::ToolGroup,
    domain::DomainRole,
    space::{Space, SpaceKind},
};
use cairn_policy::Action;
use cairn_store::{Activity, Queue, Store};

use crate::{models::Inference, space::Spaces};

/// For health checks, metrics, and the list of tools.
pub struct Health {
    store: Store,
    spaces: Spaces,
    models: Arc<Inference>,
}

impl Health {
    pub(crate) fn new(store: Store, spaces: Spaces, models: Arc<Inference>) -> Self {
        Self { store, spaces, models }
    }

    /// Whether requests can be served. A missing embedder only degrades them.
    pub async fn ready(&self) -> Result<()> {
        self.store.ping().await
    }

    /// What this process has done, and the jobs that all share.
    pub async fn statistics(&self) -> (Activity, Result<Vec<Queue>>) {
        (self.store.activity(), self.store.queues().await)
    }

    pub fn embedder_is_ready(&self) -> bool {
        self.models.embedder_is_ready()
    }

    pub fn embedder_is_loaded(&self) -> bool {
        self.models.embedder_is_loaded()
    }

    /// Whether the caller has any use for a tool of this group that reads, or that writes.
    pub fn offers(&self, caller: &Caller, group: ToolGroup, writes: bool) -> Result<bool> {
        let acting = caller.require_member()?;
        let own = |kind| (kind, Some(acting.member), acting.runtime_grant);
        let (kind, member_id, agent_grant) = match (group, acting.reach) {
            (ToolGroup::Knowledge, _) => (SpaceKind::OpenDomain, None, Some(DomainRole::Reader)),
            (_, Reach::Private) => own(SpaceKind::Private),
            (_, Reach::Subject) => own(SpaceKind::Subject),
            _ => own(SpaceKind::Runtime),
        };
        let typical = Space {
            id: SpaceId::generate(),
            kind,
            member_id,
            member_grants: Vec::new(),
            agent_grant,
        };
        let action = if writes { Action::Write } else { Action::Read };
        Ok(caller.require_tools(group).is_ok() && self.spaces.allows(caller, action, &typical)?)
    }
}
