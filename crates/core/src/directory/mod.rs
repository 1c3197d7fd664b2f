//! Who is in an organization, and what they act through.

mod agent;
mod credential;
mod group;
mod member;
mod scim_token;
mod storage;
mod tools;

pub use agent::*;
pub use credential::*;
pub use group::*;
pub use member::*;
pub use scim_token::*;
use serde::{Deserialize, Serialize};
pub use storage::*;
pub use tools::*;

use crate::{Audience, OrgId, text_enum::open};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Organization {
    pub id: OrgId,
    pub slug: String,
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewOrganization {
    pub slug: String,
    /// Default: the slug.
    pub name: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CreatedOrganization {
    pub organization: Organization,
    /// Signs its owner in for the first time.
    pub link: OneTimeLink,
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
