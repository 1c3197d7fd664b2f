//! Working memory by key, which expires and which recall does not search.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Note {
    pub key: String,
    /// Left out of lists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    pub expires_at: DateTime<Utc>,
    /// In the reply to a write: the fields from which a secret was taken out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub redacted: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewNote {
    /// Any JSON, up to 64 KiB.
    pub value: Value,
    /// 1 second to 30 days. Default 3,600.
    pub ttl_seconds: Option<u32>,
}
