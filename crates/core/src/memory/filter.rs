use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Layer, Review, Status};
use crate::{Error, Result, input, limits};

/// Which memories count. Every condition given must hold; a list means "any of", except `tags`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Filter {
    #[serde(deserialize_with = "input::one_or_many")]
    pub kind: Vec<String>,
    #[serde(deserialize_with = "input::one_or_many")]
    pub status: Vec<Status>,
    #[serde(deserialize_with = "input::one_or_many")]
    pub review: Vec<Review>,
    #[serde(deserialize_with = "input::one_or_many")]
    pub layer: Vec<Layer>,
    pub workspace: Option<String>,
    pub thread: Option<String>,
    /// All of these tags.
    #[serde(deserialize_with = "input::one_or_many")]
    pub tags: Vec<String>,
    /// Any of these tags, given or extracted, or another that means the same.
    #[serde(deserialize_with = "input::one_or_many")]
    pub about: Vec<String>,
    /// Metadata that contains this object.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub metadata: Option<Map<String, Value>>,
    /// Observed at or after this time.
    #[serde(deserialize_with = "input::time")]
    pub since: Option<DateTime<Utc>>,
    /// Observed before this time.
    #[serde(deserialize_with = "input::time")]
    pub until: Option<DateTime<Utc>>,
    /// Archived memories, instead of the others.
    pub archived: bool,
}

impl Filter {
    /// The filter with its values spelled as they are stored.
    pub fn checked(self) -> Result<Self> {
        if let Some(metadata) = &self.metadata {
            input::metadata("metadata", metadata.clone())?;
        }
        if self.since.zip(self.until).is_some_and(|(since, until)| since > until) {
            return Err(Error::invalid("since", "must not be later than until"));
        }
        let kinds = input::tags("kind", &self.kind)?;
        Ok(Self {
            kind: kinds.iter().map(|kind| input::name("kind", kind)).collect::<Result<_>>()?,
            status: distinct(self.status),
            review: distinct(self.review),
            layer: distinct(self.layer),
            workspace: input::optional_line("workspace", self.workspace, limits::KEY_CHARS)?,
            thread: input::optional_line("thread", self.thread, limits::KEY_CHARS)?,
            tags: input::tags("tags", &self.tags)?,
            about: input::tags("about", &self.about)?,
            ..self
        })
    }
}

fn distinct<T: Ord>(mut values: Vec<T>) -> Vec<T> {
    values.sort();
    values.dedup();
    values
}
