//! Changes to a memory. Each gives the next revision, or `None` if nothing would change.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Author, Layer, Memory, Review, Status};
use crate::{Error, Result, input, limits};

/// Absent fields stay as they are. Null clears `title`, `workspace` and `thread`.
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
    /// Replaces the metadata whole.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub metadata: Option<Map<String, Value>>,
    #[serde(deserialize_with = "input::nullable", skip_serializing_if = "Option::is_none")]
    pub workspace: Option<Option<String>>,
    #[serde(deserialize_with = "input::nullable", skip_serializing_if = "Option::is_none")]
    pub thread: Option<Option<String>>,
    pub confidence: Option<f32>,
    pub salience: Option<f32>,
    #[serde(deserialize_with = "input::time")]
    pub observed_at: Option<DateTime<Utc>>,
}

impl Memory {
    pub fn patched(&self, patch: MemoryPatch, author: Author) -> Result<Option<Self>> {
        if patch.revision.is_some_and(|revision| revision != self.revision) {
            let message = format!("it was changed meanwhile and is at revision {}", self.revision);
            return Err(Error::conflict("stale_revision", message));
        }
        let settled = self.review != Review::Unreviewed || self.status == Status::Canonical;
        if author.agent.is_some() && settled {
            let message = "an agent cannot change what a person has reviewed; store a new memory";
            return Err(Error::forbidden("person_only", message));
        }

        let mut next = self.clone();
        next.apply(patch, author)?;
        if author.agent.is_none() && next.text != self.text {
            next.review = Review::Reviewed;
        }
        Ok((next != *self).then(|| next.revised_by(author)))
    }

    pub fn forgotten(&self, author: Author) -> Option<Self> {
        let forget = || Self { forgotten_at: Some(author.at), ..self.clone() }.revised_by(author);
        self.forgotten_at.is_none().then(forget)
    }

    pub fn restored(&self, author: Author) -> Result<Option<Self>> {
        if self.forgotten_at.is_none() {
            return Ok(None);
        }
        if author.agent.is_some() && self.updated_by_agent.is_none() {
            let message = "an agent cannot restore what a person chose to forget";
            return Err(Error::forbidden("person_only", message));
        }
        Ok(Some(Self { forgotten_at: None, ..self.clone() }.revised_by(author)))
    }

    fn revised_by(self, author: Author) -> Self {
        Self {
            revision: self.revision + 1,
            updated_at: author.at,
            updated_by_member: author.member,
            updated_by_agent: author.agent,
            ..self
        }
    }

    fn apply(&mut self, patch: MemoryPatch, author: Author) -> Result<()> {
        if let Some(text) = patch.text {
            self.text = input::text("text", &text, limits::TEXT_BYTES)?;
        }
        if let Some(title) = patch.title {
            self.title = input::optional_line("title", title, limits::TITLE_CHARS)?;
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
        self.layer = patch.layer.unwrap_or(self.layer);
        self.observed_at = patch.observed_at.unwrap_or(self.observed_at);
        Ok(())
    }
}
