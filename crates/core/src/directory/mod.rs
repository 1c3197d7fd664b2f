//! Who is in an organization, and what they act through.

mod agent;
mod credential;
mod member;

pub use agent::*;
pub use credential::*;
pub use member::*;
use serde::{Deserialize, Serialize};

use crate::{Audience, OrgId, text_enum::open};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sqlx", derive(sqlx::FromRow))]
pub struct Organization {
    pub id: OrgId,
    pub slug: String,
    pub name: String,
}

/// Whom a credential speaks for.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Me {
    pub organization: Organization,
    pub member: Member,
    pub agent: Option<Agent>,
    #[serde(deserialize_with = "open")]
    pub audience: Audience,
    pub read_only: bool,
}
