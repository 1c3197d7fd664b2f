//! Editing a memory.

use chrono::{DateTime, FixedOffset, Utc};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::{Author, Change, Layer, Memory, NewObservation, Review, Status};
use crate::{Error, ObservationId, ProposalId, Result, UtcOffset, input, limits, secrets, visible};

/// Absent fields stay as they are. Null clears `title`, `workspace`, `thread` and `expires_at`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct MemoryPatch {
    /// The revision that was edited. If the memory has moved on since, the answer is 409.
    pub revision: Option<i32>,
    pub text: Option<String>,
    #[serde(deserialize_with = "input::nullable", skip_serializing_if = "Option::is_none")]
    pub title: Option<Option<String>>,
    pub kind: Option<String>,
    pub layer: Option<Layer>,
    pub status: Option<Status>,
    pub tags: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub add_observations: Vec<NewObservation>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remove_observations: Vec<ObservationId>,
    /// Replaces the metadata whole.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub metadata: Option<Map<String, Value>>,
    #[serde(deserialize_with = "input::nullable", skip_serializing_if = "Option::is_none")]
    pub workspace: Option<Option<String>>,
    #[serde(deserialize_with = "input::nullable", skip_serializing_if = "Option::is_none")]
    pub thread: Option<Option<String>>,
    #[serde(deserialize_with = "nullable_time", skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Option<DateTime<Utc>>>,
    pub confidence: Option<f32>,
    pub salience: Option<f32>,
    #[serde(deserialize_with = "input::local_time")]
    pub observed_at: Option<DateTime<FixedOffset>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Updated {
    /// As it now stands.
    #[serde(flatten)]
    pub memory: Memory,
    /// Set if an agent's edit waits for the person, and the memory is unchanged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal_id: Option<ProposalId>,
}

impl MemoryPatch {
    /// Without hidden characters or secrets, for a patch that is to be kept as a proposal.
    pub fn filtered(self) -> Result<Self> {
        let mut fields = serde_json::to_value(self).map_err(Error::internal)?;
        visible::only_in(&mut fields);
        secrets::redact_json(&mut fields);
        serde_json::from_value(fields).map_err(Error::internal)
    }

    /// Both changes, with this one's where they meet.
    pub fn over(self, earlier: Self) -> Self {
        Self {
            revision: None,
            text: self.text.or(earlier.text),
            title: self.title.or(earlier.title),
            kind: self.kind.or(earlier.kind),
            layer: self.layer.or(earlier.layer),
            status: self.status.or(earlier.status),
            tags: self.tags.or(earlier.tags),
            add_observations: [earlier.add_observations, self.add_observations].concat(),
            remove_observations: [earlier.remove_observations, self.remove_observations].concat(),
            metadata: self.metadata.or(earlier.metadata),
            workspace: self.workspace.or(earlier.workspace),
            thread: self.thread.or(earlier.thread),
            expires_at: self.expires_at.or(earlier.expires_at),
            confidence: self.confidence.or(earlier.confidence),
            salience: self.salience.or(earlier.salience),
            observed_at: self.observed_at.or(earlier.observed_at),
        }
    }
}

fn nullable_time<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Option<DateTime<Utc>>>, D::Error> {
    input::time(deserializer).map(Some)
}

impl Memory {
    /// The next revision, or `None` if nothing would change. Whether an agent's edit may take
    /// effect is for the caller to ask.
    pub fn patched(&self, patch: MemoryPatch, author: Author) -> Result<Option<Self>> {
        self.check_revision(patch.revision)?;
        if !author.is_person() && self.review == Review::Rejected {
            let message = "an agent cannot change what a person has rejected";
            return Err(Error::forbidden("person_only", message));
        }
        let mut next = self.clone();
        next.apply(patch, author)?;
        if author.is_person() && next.text != self.text {
            next.review = Review::Reviewed;
        }
        Ok((next != *self).then(|| next.revised(Change::Edited, author)))
    }

    fn apply(&mut self, patch: MemoryPatch, author: Author) -> Result<()> {
        if let Some(text) = patch.text {
            self.text = input::text("text", &text, limits::TEXT_BYTES)?;
        }
        if let Some(title) = patch.title {
            self.title = input::title(title)?;
        }
        if let Some(kind) = patch.kind {
            self.kind = input::name("kind", &kind)?;
        }
        if let Some(status) = patch.status {
            self.status = author.check_status(status)?;
        }
        if let Some(tags) = patch.tags {
            self.tags = input::tags("tags", &tags)?;
        }
        input::at_most("remove_observations", &patch.remove_observations, limits::OBSERVATIONS)?;
        self.observations
            .retain(|observation| !patch.remove_observations.contains(&observation.id));
        self.observe("add_observations", patch.add_observations, self.utc_offset.local(author.at))?;
        if let Some(metadata) = patch.metadata {
            self.metadata = input::metadata("metadata", metadata)?;
        }
        if let Some(workspace) = patch.workspace {
            self.workspace = input::optional_line("workspace", workspace, limits::KEY_CHARS)?;
        }
        if let Some(thread) = patch.thread {
            self.thread = input::optional_line("thread", thread, limits::KEY_CHARS)?;
        }
        if let Some(confidence) = patch.confidence {
            self.confidence = input::within("confidence", confidence, 0.0..=1.0)?;
        }
        if let Some(salience) = patch.salience {
            self.salience = input::within("salience", salience, 0.0..=1.0)?;
        }
        if patch.confidence.or(patch.salience).is_some() {
            self.reinforced_at = author.at;
        }
        self.layer = patch.layer.unwrap_or(self.layer);
        self.expires_at = patch.expires_at.unwrap_or(self.expires_at);
        if let Some(observed) = patch.observed_at {
            (self.observed_at, self.utc_offset) = (observed.to_utc(), UtcOffset::of(observed));
        }
        Ok(())
    }
}
