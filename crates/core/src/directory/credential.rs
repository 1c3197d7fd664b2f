use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{AgentId, CredentialId, MemberId};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sqlx", derive(sqlx::FromRow))]
pub struct Credential {
    pub id: CredentialId,
    pub member_id: MemberId,
    /// Null for a person's own token.
    pub agent_id: Option<AgentId>,
    /// The agent's name.
    pub agent: Option<String>,
    pub name: Option<String>,
    pub read_only: bool,
    pub created_at: DateTime<Utc>,
    pub expires_at: DateTime<Utc>,
    /// Accurate to a minute.
    pub last_used_at: Option<DateTime<Utc>>,
    pub revoked_at: Option<DateTime<Utc>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct NewCredential {
    /// The name of the agent it is for. Without one, it is the person's own token.
    pub agent: Option<String>,
    /// A note on where it is used.
    pub name: Option<String>,
    pub read_only: bool,
    /// 1 to 3,650. Default 90.
    pub expires_in_days: Option<u32>,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct IssuedCredential {
    /// Shown this once: Cairn keeps only its hash.
    pub token: String,
    #[serde(flatten)]
    pub credential: Credential,
}
