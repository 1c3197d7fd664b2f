//! Tags, given and extracted, with those that mean the same taken as one.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Tag {
    /// Its most used form.
    pub name: String,
    /// Its other spellings, synonyms and translations.
    pub variants: Vec<String>,
    /// How often current memories carry any of them.
    pub uses: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct TagCorrection {
    pub name: String,
    /// The tag to merge it with. Null sets it apart.
    pub same_as: Option<String>,
}
