//! Connected sources, and their runs.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{
    ConnectionId, MemberId, Result, Timestamp,
    file::{DateOrder, Skips},
    input,
    text_enum::{open, text_enum},
};

pub const FOLDER: &str = "folder";

text_enum! {
    ConnectionState {
        Active = "active",
        /// Its credential was refused, or its owner lost access. Its last run says which.
        Stopped = "stopped",
        /// It is disconnected, and its content is being removed.
        Removing = "removing",
    }
}

/// A service that this server can fetch from.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ConnectionKind {
    pub id: String,
    pub name: String,
    /// What to give as `credential`, in words for a person.
    pub credential: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Connection {
    pub id: ConnectionId,
    /// `folder`, or an id from `GET /v1/connection-kinds`.
    pub kind: String,
    pub name: String,
    /// The member in whose name it writes.
    pub owner_id: MemberId,
    pub workspace: Option<String>,
    /// Null if it runs only on demand.
    pub every_seconds: Option<i32>,
    #[serde(deserialize_with = "open")]
    pub state: ConnectionState,
    pub created_at: DateTime<Utc>,
    pub last_run: Option<SyncRun>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewConnection {
    /// `folder`, or an id from `GET /v1/connection-kinds`, such as `notion`.
    pub kind: String,
    /// Default: its kind.
    pub name: Option<String>,
    /// The source's token or key. It is kept encrypted, and never returned.
    pub credential: Option<String>,
    pub workspace: Option<String>,
    /// 60 or more, or 0 for on demand only. Default: an hour. A folder has no schedule.
    pub every_seconds: Option<u32>,
}

/// Absent fields stay as they are.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct ConnectionPatch {
    pub name: Option<String>,
    /// Whoever gives one becomes the owner, and a stopped connection starts again.
    pub credential: Option<String>,
    pub every_seconds: Option<u32>,
}

pub fn schedule(every_seconds: u32) -> Result<Option<i32>> {
    match every_seconds {
        0 => Ok(None),
        seconds => {
            Ok(Some(input::within("every_seconds", seconds, 60..=365 * 24 * 3600)?.cast_signed()))
        }
    }
}

text_enum! {
    /// What becomes of the content when its source is disconnected.
    Disposal { Keep = "keep", Remove = "remove" }
}

text_enum! {
    RunState { Running = "running", Finished = "finished", Failed = "failed" }
}

/// The counts are of pages or files.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SyncRun {
    /// Counts from 1 for each connection.
    pub number: i32,
    #[serde(deserialize_with = "open")]
    pub state: RunState,
    pub started_at: DateTime<Utc>,
    pub ended_at: Option<DateTime<Utc>>,
    pub added: usize,
    /// Edited or renamed.
    pub changed: usize,
    pub removed: usize,
    pub unchanged: usize,
    pub skipped: Skips,
    /// Why it failed. An open set: credential_refused, access_ended, unavailable, quota_exceeded, interrupted.
    pub failure: Option<String>,
}

impl SyncRun {
    pub fn after(last: Option<&Self>, now: Timestamp) -> Self {
        Self {
            number: last.map_or(1, |last| last.number + 1),
            state: RunState::Running,
            started_at: now,
            ended_at: None,
            added: 0,
            changed: 0,
            removed: 0,
            unchanged: 0,
            skipped: Skips::default(),
            failure: None,
        }
    }

    pub fn is_running(&self) -> bool {
        self.state == RunState::Running
    }

    pub fn end(&mut self, failure: Option<&str>, now: Timestamp) {
        self.state = if failure.is_some() { RunState::Failed } else { RunState::Finished };
        (self.failure, self.ended_at) = (failure.map(Into::into), Some(now));
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// All that the folder holds. What is not listed is removed.
    pub files: Vec<ListedFile>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct ListedFile {
    /// Within the folder, with forward slashes.
    pub path: String,
    /// Of its bytes, in hexadecimal.
    pub sha256: Option<String>,
    /// In place of that, why it cannot be sent. What is stored at this path or below it stays.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = WantedFiles))]
pub struct Wanted {
    pub run: SyncRun,
    /// The files to send.
    pub paths: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct FileBatch {
    /// Up to 500.
    pub files: Vec<SentFile>,
    pub dates: Option<DateOrder>,
    /// This ends the run.
    #[serde(default)]
    pub last: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct SentFile {
    pub path: String,
    /// Its bytes, in base64.
    pub content: String,
}
