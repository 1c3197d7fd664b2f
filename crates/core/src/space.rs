//! A space is the unit of access and of search.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{MemberId, SpaceId, text_enum::text_enum};

text_enum! {
    SpaceKind { Private = "private" }
}

/// How a request names a space. Names are relative to the caller, so none can point at
/// another member's memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum SpaceName {
    #[default]
    Private,
}

impl FromStr for SpaceName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "private" => Ok(Self::Private),
            _ => Err("must be private".into()),
        }
    }
}

impl fmt::Display for SpaceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Private => f.write_str("private"),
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

/// What the policy needs to know of a space.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "sqlx", derive(sqlx::FromRow))]
pub struct Space {
    pub id: SpaceId,
    pub kind: SpaceKind,
    pub member_id: Option<MemberId>,
}
