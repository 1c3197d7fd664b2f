use chrono::{TimeZone, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Condition, Layer, Review, Status};
use crate::{Error, Result, domain::paths, input, limits, time::When};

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
    /// Files and pages whose path is within this one, as in `runbooks/database`.
    pub folder: Option<String>,
    /// All of these tags.
    #[serde(deserialize_with = "input::one_or_many")]
    pub tags: Vec<String>,
    /// Any of these tags, given or extracted, or another that means the same.
    #[serde(deserialize_with = "input::one_or_many")]
    pub about: Vec<String>,
    /// Metadata that contains this object. A value also matches in a list, and a number or a boolean as text.
    /// A field is compared as in `{"sev": {"$lte": 2}}`, by `$eq`, `$ne`, `$gt`, `$gte`, `$lt`, `$lte`, `$in`, `$nin` or `$exists`.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub metadata: Option<Map<String, Value>>,
    /// Observed at or after this time, or on or after this day.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
    pub since: Option<When>,
    /// Observed before this time, or on or before this day.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
    pub until: Option<When>,
    /// Archived memories, instead of the others.
    pub archived: bool,
}

impl Filter {
    /// The filter with its values spelled as they are stored.
    pub fn checked(self) -> Result<Self> {
        if let Some(metadata) = &self.metadata {
            input::metadata("metadata", metadata.clone())?;
            Condition::all_in(metadata)?;
        }
        if self
            .since
            .zip(self.until)
            .is_some_and(|(since, until)| since.start(&Utc) > until.end(&Utc))
        {
            return Err(Error::invalid("since", "must not be later than until"));
        }
        let folder = input::optional_line("folder", self.folder, limits::ORIGIN_CHARS)?;
        let kinds = input::tags("kind", &self.kind)?;
        Ok(Self {
            kind: kinds.iter().map(|kind| input::name("kind", kind)).collect::<Result<_>>()?,
            status: distinct(self.status),
            review: distinct(self.review),
            layer: distinct(self.layer),
            workspace: input::optional_line("workspace", self.workspace, limits::KEY_CHARS)?,
            thread: input::optional_line("thread", self.thread, limits::KEY_CHARS)?,
            folder: folder.map(|path| paths::normalized(&path)).filter(|path| !path.is_empty()),
            tags: input::tags("tags", &self.tags)?,
            about: input::tags("about", &self.about)?,
            ..self
        })
    }

    /// With its days as they begin and end in a time zone. Without this, they are those of UTC.
    pub fn in_zone(self, zone: &impl TimeZone) -> Self {
        let (since, until) =
            (self.since.map(|it| it.start(zone).into()), self.until.map(|it| it.end(zone).into()));
        Self { since, until, ..self }
    }
}

fn distinct<T: Ord>(mut values: Vec<T>) -> Vec<T> {
    values.sort();
    values.dedup();
    values
}
