//! What HTTP adds around the model: envelopes, errors, and what may be sent twice.

use cairn_core::{MemoryId, ProposalId, memory::Memory};
use serde::{Deserialize, Serialize};

pub use crate::repeat::Repeat;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Batch<T> {
    /// Up to 500. All are stored, or none.
    pub items: Vec<T>,
}

/// A list that comes whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct List<T> {
    pub items: Vec<T>,
}

/// An error, as RFC 9457 describes it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Problem {
    #[serde(rename = "type")]
    pub kind: String,
    pub title: String,
    pub status: u16,
    /// For people. Its wording may change.
    pub detail: String,
    /// For programs, such as `invalid_field` or `not_found`.
    pub code: String,
    /// The input at fault, such as `items[3].text`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// With `unauthenticated`: `access_removed` if the member was removed or suspended, so that signing in would not help.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Health {
    /// `ok`, or `degraded` while recall works by words alone.
    pub status: String,
    pub version: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Bulk {
    /// Up to 500. Each is read alone, so that a malformed one fails no other.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<cairn_core::memory::Operation>))]
    pub items: Vec<serde_json::Value>,
}

/// What became of one item of a bulk request.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ItemResult {
    /// The status that it would have had as a request of its own.
    pub status: u16,
    /// Null if it failed.
    pub id: Option<MemoryId>,
    /// As it now stands, if it was created or updated.
    pub memory: Option<Memory>,
    /// Set if an agent's edit waits for the person.
    pub proposal_id: Option<ProposalId>,
    pub error: Option<Problem>,
}
