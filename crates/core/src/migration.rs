//! Moving records in from another memory product, in runs that can be checked and taken back.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{
    MigrationId,
    file::Skips,
    memory::NewMemory,
    text_enum::{open, text_enum},
};

text_enum! {
    MigrationState {
        /// Or interrupted: the next run of its series takes it up.
        Running = "running",
        /// Every selected record is reconciled.
        Stored = "stored",
        /// And embedded.
        Complete = "complete",
        RollingBack = "rolling_back",
        RolledBack = "rolled_back",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Migration {
    pub id: MigrationId,
    /// Names the runs from one source.
    pub series: String,
    #[serde(deserialize_with = "open")]
    pub state: MigrationState,
    /// How many records its sender chose. Null until it has sent them all.
    pub selected: Option<i64>,
    pub added: i64,
    pub updated: i64,
    pub started_at: DateTime<Utc>,
    pub completed_at: Option<DateTime<Utc>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewMigration {
    pub series: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = MigrationRecord))]
#[serde(deny_unknown_fields)]
pub struct Record {
    /// Its lasting identity in the source.
    pub key: String,
    pub memory: NewMemory,
}

/// How records stood to what was stored, before the request.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = MigrationTally))]
pub struct Tally {
    pub new: usize,
    pub changed: usize,
    pub unchanged: usize,
    /// Erased here, or changed in the source after they were reviewed or forgotten here. They stay as they are.
    pub kept: usize,
    /// Those that cannot be stored, by their keys.
    pub refused: Skips,
}

impl Tally {
    pub fn add(&mut self, batch: Self) {
        self.new += batch.new;
        self.changed += batch.changed;
        self.unchanged += batch.unchanged;
        self.kept += batch.kept;
        self.refused.count += batch.refused.count;
        self.refused.items.extend(batch.refused.items);
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = MigrationTotal))]
#[serde(deny_unknown_fields)]
pub struct Selected {
    pub selected: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Rollback {
    /// Also remove what the person has approved or rewritten since.
    #[serde(default)]
    pub include_reviewed: bool,
    /// Also remove what the person has approved without rewriting it.
    #[serde(default)]
    pub include_approved: bool,
}

/// One step of a rollback.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RolledBack {
    pub removed: usize,
    /// Edits that were taken back.
    pub reverted: usize,
    /// Once it is done: the reviewed memories that stay.
    pub kept: i64,
    /// Ask again until this is true.
    pub done: bool,
}
