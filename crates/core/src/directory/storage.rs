use serde::{Deserialize, Serialize};

/// Bytes of text and metadata, over all revisions, forgotten memories included.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Storage {
    pub used_bytes: i64,
    /// For the whole organization. The operator sets it; null is no limit.
    pub quota_bytes: Option<i64>,
    /// For each private space, runtime space and domain. Null is no limit.
    pub space_quota_bytes: Option<i64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct SpaceQuota {
    pub space_quota_bytes: Option<i64>,
}
