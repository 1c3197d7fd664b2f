//! One application that serves many people, through a hosted agent.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{Error, Result, SpaceId, input, limits};

/// Someone who is no member, and for whom an application has started a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Subject {
    /// The application's own id for them.
    pub subject: String,
    /// What the audit log and receipts call them.
    pub id: SpaceId,
    pub created_at: DateTime<Utc>,
    /// As a quota counts them.
    pub stored_bytes: i64,
}

impl Subject {
    /// Two ids that differ in any way are two people.
    pub fn checked_name(name: &str) -> Result<String> {
        if matches!(name, "." | "..") {
            return Err(Error::invalid("subject", "must not be . or .., which no URL can name"));
        }
        input::exact_line("subject", name, limits::KEY_CHARS)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct NewHostCredential {
    /// A note on where it is used.
    pub name: Option<String>,
    /// 1 to 3,650. Default 365.
    pub expires_in_days: Option<u32>,
    /// Each use starts those days anew, so that it lapses only when it is left unused.
    pub renews: bool,
}

/// How much a hosted agent is used. It names nobody, and holds no content.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HostedUse {
    pub subjects: i64,
    /// Those for whom it keeps anything.
    pub members: i64,
    pub stored_bytes: i64,
    /// This and the next two are of the last 30 days.
    pub runs: i64,
    pub recalls: i64,
    /// Memories.
    pub stored: i64,
}

/// What one agent keeps about the member who asks.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RuntimeMemory {
    /// Its name. The memory routes reach the space as `runtime:<agent>`.
    pub agent: String,
    /// Whoever runs its application can read this memory.
    pub hosted: bool,
    /// Those that are not forgotten.
    pub memories: i64,
    pub stored_bytes: i64,
}
