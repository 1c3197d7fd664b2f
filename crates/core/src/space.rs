//! A space is the unit of access and of search.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{
    Caller, Error, MemberId, Reach, SpaceId, domain::DomainRole, input, text_enum::text_enum,
};

text_enum! {
    SpaceKind {
        /// A member's memory, shared among their agents.
        Private = "private",
        /// One agent's own memory for one member.
        Runtime = "runtime",
        /// A hosted agent's own memory for someone who is no member.
        Subject = "subject",
        OpenDomain = "open_domain",
        RestrictedDomain = "restricted_domain",
    }
}

/// How a request names a space of memories. Names are relative to the caller, so none can point
/// at another member's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum SpaceName {
    /// None was named.
    #[default]
    Usual,
    Private,
    /// The calling agent's, or that of the agent named.
    Runtime(Option<String>),
}

impl SpaceName {
    /// The usual space is the private one, or for an agent that is not given that, its own.
    pub fn as_meant_by(&self, caller: &Caller) -> Self {
        match (self, caller.reach()) {
            (Self::Usual, None | Some(Reach::Private)) => Self::Private,
            (Self::Usual, _) => Self::Runtime(None),
            (named, _) => named.clone(),
        }
    }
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
            Self::Usual | Self::Private => f.write_str("private"),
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
    /// For its application.
    Subject(&'a str),
    Domain(&'a str),
    DomainId(SpaceId),
}

impl<'a> Locator<'a> {
    /// The domain if one is named, and otherwise the caller's space.
    pub fn either(space: &'a SpaceName, domain: Option<&'a str>) -> Self {
        domain.map_or(Self::Own(space), Self::Domain)
    }

    pub fn not_found(self) -> Error {
        Error::NotFound(match self {
            Self::Own(_) => "space",
            Self::Subject(_) => "subject",
            Self::Domain(_) | Self::DomainId(_) => "domain",
        })
    }

    pub fn is_domain(self) -> bool {
        matches!(self, Self::Domain(_) | Self::DomainId(_))
    }
}

/// What the policy needs to know of a space, for one member and agent.
#[derive(Clone, Debug)]
pub struct Space {
    pub id: SpaceId,
    pub kind: SpaceKind,
    /// Whose it is, unless it is a domain. A subject's id is that of its space.
    pub member_id: Option<MemberId>,
    /// The member's grants on a domain, direct and through groups.
    pub member_grants: Vec<DomainRole>,
    /// The agent's grant on a domain, or what its settings let it do in a space of its own. Its
    /// application is an owner of its subjects' spaces.
    pub agent_grant: Option<DomainRole>,
}
