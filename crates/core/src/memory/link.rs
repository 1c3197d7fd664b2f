//! Typed links between the memories of one space.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Author, Review};
use crate::{AgentId, Error, MemberId, MemoryId, Result, input, text_enum::open};

/// Reads as "`from_id` `relation` `to_id`".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Link {
    pub from_id: MemoryId,
    /// An open set: relates_to, part_of, caused_by, …
    pub relation: String,
    pub to_id: MemoryId,
    pub created_at: DateTime<Utc>,
    /// Null if Cairn made it.
    pub created_by_member: Option<MemberId>,
    pub created_by_agent: Option<AgentId>,
}

/// A link points from a memory to its ancestor, as a part does to its whole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Relatives {
    /// Nearest first.
    pub ancestors: Vec<Relative>,
    pub descendants: Vec<Relative>,
    /// There are more than the 20 each way that are given.
    pub truncated: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Relative {
    pub id: MemoryId,
    pub revision: i32,
    pub title: Option<String>,
    /// The first 300 characters.
    pub text: String,
    #[serde(deserialize_with = "open")]
    pub review: Review,
    /// That of its link with `via`.
    pub relation: String,
    /// 1 or 2 links.
    pub distance: i32,
    /// The memory that is one link nearer.
    pub via: MemoryId,
}

impl Link {
    /// Cairn links what it extracts or consolidates to where that came from.
    pub const DERIVED_FROM: &str = "derived_from";
    /// Cairn links near-duplicates, to show them together for review.
    pub const SIMILAR_TO: &str = "similar_to";

    /// Erasure follows these links. The same relation made by a caller is only a link.
    pub fn is_provenance(&self) -> bool {
        self.relation == Self::DERIVED_FROM && self.created_by_member.is_none()
    }

    pub fn new(from_id: MemoryId, relation: &str, to_id: MemoryId, author: Author) -> Result<Self> {
        if from_id == to_id {
            return Err(Error::invalid("target", "must be another memory"));
        }
        Ok(Self {
            from_id,
            relation: input::name("relation", relation)?,
            to_id,
            created_at: author.at,
            created_by_member: author.member,
            created_by_agent: author.agent,
        })
    }

    pub fn check_removal(&self, author: Author) -> Result<()> {
        if self.is_provenance() {
            return Err(Error::forbidden(
                "provenance",
                "this link records where a memory came from",
            ));
        }
        if author.agent.is_some() && self.created_by_agent.is_none() {
            return Err(Error::forbidden("person_only", "an agent removes only agents' links"));
        }
        Ok(())
    }
}
