use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{
    AgentId, Audience, MemberId,
    text_enum::{open, text_enum},
};

text_enum! {
    /// Each includes the one before. An agent can only be a reader.
    DomainRole { Reader = "reader", Editor = "editor", Owner = "owner" }
}

text_enum! {
    Grantees { Members = "members", Groups = "groups", Agents = "agents" }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Grant {
    #[serde(deserialize_with = "open")]
    pub kind: Grantees,
    /// Of the member, group or agent.
    pub id: Uuid,
    /// A member's email address, or a group's or an agent's name.
    pub name: String,
    #[serde(deserialize_with = "open")]
    pub role: DomainRole,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewGrant {
    pub role: DomainRole,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default, deny_unknown_fields)]
pub struct AccessQuestion {
    /// Default: the caller.
    pub member: Option<MemberId>,
    /// Without one, the member reads in person.
    pub agent: Option<AgentId>,
    /// Default: member.
    #[cfg_attr(feature = "openapi", param(inline))]
    pub audience: Option<Audience>,
}

/// Whether a member, through an agent, may read a domain, and why.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Access {
    pub allowed: bool,
    /// The rule that decided, such as `both_grants` or `no_agent_grant`.
    pub reason: String,
    /// The same, as a sentence.
    pub explanation: String,
    /// The member's own grant and those of their groups. Empty if they hold none.
    pub member_grants: Vec<Grant>,
    pub agent_grant: Option<Grant>,
}

/// Stands for a domain in a run's settings. It reveals nothing and grants nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Selection {
    pub selection: String,
}
