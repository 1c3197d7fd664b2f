//! A workspace is a project within a space. It exists for as long as a memory names it.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::ChangeId;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Workspace {
    pub name: String,
    /// Those that are not forgotten.
    pub memories: i64,
    pub last_stored_at: DateTime<Utc>,
    /// The names that were renamed to it or merged into it, and still stand for it.
    pub former_names: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct WorkspaceMove {
    pub from: String,
    pub to: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct WorkspaceMoved {
    /// The name that the memories now have.
    pub workspace: String,
    pub memories: u64,
    /// For `POST /v1/changes/{id}/undo`.
    pub change_id: ChangeId,
}
