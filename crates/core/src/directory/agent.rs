use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::AgentId;

/// The agent that a person's own token acts as over MCP. It can hold no grant.
pub const BUILT_IN_AGENT: &str = "mcp";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sqlx", derive(sqlx::FromRow))]
pub struct Agent {
    pub id: AgentId,
    pub name: String,
    pub disabled: bool,
    pub created_at: DateTime<Utc>,
}
