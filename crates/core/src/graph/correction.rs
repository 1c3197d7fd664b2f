//! What a person can put right.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{MemoryId, input};

/// Absent fields stay as they are.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct EntityPatch {
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// Replaces the aliases that a person gave. Later memories that use one mean this entity.
    pub aliases: Option<Vec<String>>,
    pub hidden: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct EntityMerge {
    /// The id or a name of the entity that stays.
    pub into: String,
}

/// Takes mentions out of an entity, into a new one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct EntitySplit {
    /// Every mention under one of these names.
    pub aliases: Vec<String>,
    /// Every mention in one of these memories.
    pub memories: Vec<MemoryId>,
    /// Default: the first alias, or else the same name.
    pub name: Option<String>,
    /// Default: the same type.
    #[serde(rename = "type")]
    pub kind: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewRelation {
    /// An entity's id or one of its names.
    pub subject: String,
    pub relation: String,
    pub object: String,
    /// The memory that it rests on. Without one, a memory that states it is stored.
    pub memory_id: Option<MemoryId>,
    /// Default: now.
    #[serde(default, deserialize_with = "input::time")]
    pub valid_from: Option<DateTime<Utc>>,
    /// Ends it, whatever else it rests on.
    #[serde(default, deserialize_with = "input::time")]
    pub valid_until: Option<DateTime<Utc>>,
}
