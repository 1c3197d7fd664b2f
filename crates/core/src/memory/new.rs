use chrono::{DateTime, FixedOffset, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Author, Change, Layer, Memory, NewObservation, Review, Status};
use crate::{MemoryId, Result, TraceId, UtcOffset, code, input, limits, secrets};

pub const DEFAULT_KIND: &str = "semantic";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewMemory {
    /// Up to 1 MiB. Long text is searched as passages.
    #[cfg_attr(feature = "openapi", schema(example = "Deploys freeze on Fridays."))]
    pub text: String,
    pub title: Option<String>,
    /// An open set: episodic, semantic (the default), procedural, preference, decision, fix, …
    pub kind: Option<String>,
    pub layer: Option<Layer>,
    pub status: Option<Status>,
    pub tags: Option<Vec<String>>,
    /// Dated notes under it, up to 500.
    pub observations: Option<Vec<NewObservation>>,
    /// The reasoning trace that it concludes.
    pub trace_id: Option<TraceId>,
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub metadata: Option<Map<String, Value>>,
    /// The project it belongs to. Without one, it applies everywhere.
    pub workspace: Option<String>,
    /// The Git commit at which it is made, against which the code that it names is checked later.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// A key shared by memories that belong in sequence, such as one conversation.
    pub thread: Option<String>,
    /// If a memory of the workspace has this key, this becomes its next revision.
    pub key: Option<String>,
    /// When it is to be forgotten.
    #[serde(default, deserialize_with = "input::time")]
    pub expires_at: Option<DateTime<Utc>>,
    /// 0 to 1. Default 1.
    pub confidence: Option<f32>,
    /// 0 to 1. Default 0.5.
    pub salience: Option<f32>,
    /// When it happened or became true. Its offset is kept. Default: now, in UTC.
    #[serde(default, deserialize_with = "input::local_time")]
    pub observed_at: Option<DateTime<FixedOffset>>,
}

impl NewMemory {
    pub fn from_text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Checks the input and makes the first revision of it.
    pub fn written_by(self, author: Author) -> Result<Memory> {
        let observed = self.observed_at.unwrap_or(author.at.into());
        let redacted = secrets::fields_with_secrets(&self);
        let mut memory = Memory {
            id: MemoryId::generate(),
            revision: 1,
            text: input::text("text", &self.text, limits::TEXT_BYTES)?,
            title: input::title(self.title)?,
            kind: input::name("kind", self.kind.as_deref().unwrap_or(DEFAULT_KIND))?,
            layer: self.layer.unwrap_or(Layer::Context),
            review: if author.is_person() { Review::Reviewed } else { Review::Unreviewed },
            status: author.check_status(self.status.unwrap_or(Status::Active))?,
            tags: input::tags("tags", &self.tags.unwrap_or_default())?,
            metadata: input::metadata("metadata", self.metadata.unwrap_or_default())?,
            workspace: input::optional_line("workspace", self.workspace, limits::KEY_CHARS)?,
            thread: input::optional_line("thread", self.thread, limits::KEY_CHARS)?,
            key: self.key.as_deref().map(Memory::checked_key).transpose()?,
            expires_at: self.expires_at,
            confidence: input::within("confidence", self.confidence.unwrap_or(1.0), 0.0..=1.0)?,
            salience: input::within("salience", self.salience.unwrap_or(0.5), 0.0..=1.0)?,
            observed_at: observed.to_utc(),
            utc_offset: UtcOffset::of(observed),
            created_at: author.at,
            created_by_member: author.member,
            created_by_agent: author.agent,
            updated_at: author.at,
            updated_by_member: author.member,
            updated_by_agent: author.agent,
            reinforced_at: author.at,
            uses: 0,
            confirmations: 0,
            confirmed: Vec::new(),
            commit: code::optional_commit_id(self.commit)?,
            source_id: None,
            origin: None,
            connection_id: None,
            trace_id: self.trace_id,
            extracted_tags: Vec::new(),
            observations: Vec::new(),
            valid_until: None,
            superseded_by: None,
            closed_as: None,
            change: Change::Stored,
            change_id: None,
            reason: None,
            archived_at: None,
            forgotten_at: None,
            redacted,
        };
        memory.observe("observations", self.observations.unwrap_or_default(), observed)?;
        Ok(memory)
    }
}
