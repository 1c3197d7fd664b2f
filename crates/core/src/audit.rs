//! What is recorded of a request: ids, counts and fixed words, never content.

use serde_json::{Value, json};
use uuid::Uuid;

use crate::SpaceId;

#[derive(Clone, Debug)]
pub struct NewEvent {
    /// `noun.verb`, such as `memory.store`.
    pub action: &'static str,
    pub space: Option<SpaceId>,
    pub target: Option<Uuid>,
    pub detail: Value,
}

impl NewEvent {
    pub fn new(action: &'static str) -> Self {
        Self { action, space: None, target: None, detail: json!({}) }
    }

    pub fn in_space(self, space: SpaceId) -> Self {
        Self { space: Some(space), ..self }
    }

    pub fn on(self, target: Uuid) -> Self {
        Self { target: Some(target), ..self }
    }

    pub fn with(self, detail: Value) -> Self {
        Self { detail, ..self }
    }
}
