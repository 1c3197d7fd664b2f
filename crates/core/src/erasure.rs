//! Receipts of erasure, and the hold that suspends it.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{
    ErasureId, MemberId, MemoryId, OrgId, SpaceId,
    text_enum::{open, text_enum},
};

text_enum! {
    Erased {
        /// Or a document.
        Memory = "memory",
        /// Just the memories listed: from the archive, a disconnected source or a rollback.
        Pruned = "pruned",
        Source = "source",
        Trace = "trace",
        Domain = "domain",
        /// All that one agent kept about a member.
        Runtime = "runtime",
        Subject = "subject",
        Member = "member",
        Organization = "organization",
    }
}

/// Holds ids only, and enough of them to erase the same again after a restore from backup.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Erasure {
    pub id: ErasureId,
    pub organization: OrgId,
    #[serde(deserialize_with = "open")]
    pub kind: Erased,
    pub target: Uuid,
    pub space: Option<SpaceId>,
    /// For a memory or a source: every memory that went.
    pub memories: Vec<MemoryId>,
    pub erased_at: DateTime<Utc>,
}

impl Erasure {
    pub fn new(organization: OrgId, kind: Erased, target: Uuid, space: Option<SpaceId>) -> Self {
        let (id, erased_at) = (ErasureId::generate(), Utc::now());
        Self { id, organization, kind, target, space, memories: Vec::new(), erased_at }
    }
}

/// Suspends erasure and pruning. It lets nobody read anything.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct LegalHold {
    /// Everything that the organization holds.
    pub organization: bool,
    /// These members' own memory.
    pub members: Vec<MemberId>,
}

impl LegalHold {
    /// `owner` is `None` for a domain.
    pub fn covers(&self, owner: Option<MemberId>) -> bool {
        self.organization || owner.is_some_and(|owner| self.members.contains(&owner))
    }
}
