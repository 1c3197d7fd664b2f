//! A space is the unit of access and of search.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, MemberId, SpaceId, domain::DomainRole, input, text_enum::text_enum};

text_enum! {
    SpaceKind {
        /// A member's memory, shared among their agents.
        Private = "private",
        /// One agent's own memory for one member.
        Runtime = "runtime",
        OpenDomain = "open_domain",
        RestrictedDomain = "restricted_domain",
    }
}

/// How a request names a space of memories. Names are relative to the caller, so none can point
/// at another member's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum SpaceName {
    #[default]
    Private,
    /// The calling agent's, or that of the agent named.
    Runtime(Option<String>),
}

impl FromStr for SpaceName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let agent =
            name.strip_prefix("runtime:").and_then(|agent| input::name("space", agent).ok());
        match name {
            "private" => Ok(Self::Private),
            _ if name == "runtime" || agent.is_some() => Ok(Self::Runtime(agent)),
            _ => Err("must be private, runtime or runtime:<agent name>".into()),
        }
    }
}

impl fmt::Display for SpaceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Private => f.write_str("private"),
            Self::Runtime(None) => f.write_str("runtime"),
            Self::Runtime(Some(agent)) => write!(f, "runtime:{agent}"),
        }
    }
}

impl TryFrom<String> for SpaceName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl From<SpaceName> for String {
    fn from(name: SpaceName) -> Self {
        name.to_string()
    }
}

/// Any space, as a service looks it up.
#[derive(Clone, Copy, Debug)]
pub enum Locator<'a> {
    Own(&'a SpaceName),
    Domain(&'a str),
    DomainId(SpaceId),
}

impl<'a> Locator<'a> {
    /// The domain if one is named, and otherwise the caller's space.
    pub fn either(space: &'a SpaceName, domain: Option<&'a str>) -> Self {
        domain.map_or(Self::Own(space), Self::Domain)
    }

    pub fn not_found(self) -> Error {
        Error::NotFound(if self.is_domain() { "domain" } else { "space" })
    }

    pub fn is_domain(self) -> bool {
        !matches!(self, Self::Own(_))
    }
}

/// What the policy needs to know of a space, for one member and agent.
#[derive(Clone, Debug)]
pub struct Space {
    pub id: SpaceId,
    pub kind: SpaceKind,
    /// Whose it is, unless it is a domain.
    pub member_id: Option<MemberId>,
    /// The member's grants on a domain, direct and through groups.
    pub member_grants: Vec<DomainRole>,
    /// The agent's grant on a domain, or what its settings let it do in its own runtime space.
    pub agent_grant: Option<DomainRole>,
}
