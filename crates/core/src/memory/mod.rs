//! Memories, and the rules for writing and changing them.

mod filter;
mod link;
mod new;
mod patch;

use chrono::{DateTime, Utc};
pub use filter::Filter;
pub use link::Link;
pub use new::{Author, NewMemory};
pub use patch::MemoryPatch;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    AgentId, MemberId, MemoryId,
    text_enum::{open, text_enum},
};

text_enum! {
    /// What a person writes is reviewed; what an agent writes is not.
    Review { Unreviewed = "unreviewed", Reviewed = "reviewed", Rejected = "rejected" }
}

text_enum! {
    /// Independent of review. Drafts and deprecated memories are recalled only on request.
    Status { Active = "active", Draft = "draft", Canonical = "canonical", Deprecated = "deprecated" }
}

text_enum! {
    /// How far a memory is distilled.
    Layer {
        Raw = "raw",
        Context = "context",
        Summary = "summary",
        Knowledge = "knowledge",
        Heuristic = "heuristic",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sqlx", derive(sqlx::FromRow))]
pub struct Memory {
    pub id: MemoryId,
    /// Starts at 1 and rises with every change.
    pub revision: i32,
    pub title: Option<String>,
    pub text: String,
    pub kind: String,
    #[serde(deserialize_with = "open")]
    pub layer: Layer,
    #[serde(deserialize_with = "open")]
    pub review: Review,
    #[serde(deserialize_with = "open")]
    pub status: Status,
    pub tags: Vec<String>,
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub metadata: Value,
    pub workspace: Option<String>,
    pub thread: Option<String>,
    pub confidence: f32,
    pub salience: f32,
    /// When it happened or became true.
    pub observed_at: DateTime<Utc>,
    /// When Cairn first knew it.
    pub created_at: DateTime<Utc>,
    pub created_by_member: MemberId,
    pub created_by_agent: Option<AgentId>,
    pub updated_at: DateTime<Utc>,
    pub updated_by_member: MemberId,
    pub updated_by_agent: Option<AgentId>,
    /// Set while the memory is forgotten.
    pub forgotten_at: Option<DateTime<Utc>>,
}

/// The receipt for forgetting a memory. It holds none of the text.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Forgotten {
    pub id: MemoryId,
    pub forgotten_at: DateTime<Utc>,
    /// It is gone with all its revisions, and cannot be restored.
    pub erased: bool,
}

/// Background work on the caller's spaces, counted in passages.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sqlx", derive(sqlx::FromRow))]
pub struct Indexing {
    /// Findable by their words, and waiting to be embedded. Any other job counts as one.
    pub pending: i64,
    /// Out of attempts, and waiting for a retry to be asked for.
    pub failed: i64,
}
