use serde::{Deserialize, Serialize};

use super::{MemoryPatch, NewMemory};
use crate::MemoryId;

/// One item of a bulk request: an object whose one field says what to do.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Operation {
    Create(NewMemory),
    Update {
        id: MemoryId,
        patch: MemoryPatch,
    },
    /// Forgets it, as `DELETE /v1/memories/{id}` does.
    Delete {
        id: MemoryId,
    },
}
