use cairn_core::{
    Caller, Error, Result, TraceId,
    directory::ToolGroup,
    memory::{NewMemory, NewObservation},
    source::{Message, NewConversation, Speaker},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Effect, Space, Time, Tool, bounds};
use crate::App;

/// Store one fact for later sessions and for the user's other agents. Call recall first: if a memory
/// on the subject exists, extend it with update_memory. Write so that it stands alone, with names
/// instead of "it" or "this". Never store secrets.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Remember {
    /// The fact, decision, preference, procedure or fix.
    text: String,
    /// For a subject that will gather observations, such as a person or a project.
    title: Option<String>,
    /// episodic, semantic (the default), procedural, preference, decision or fix.
    kind: Option<String>,
    tags: Option<Vec<String>>,
    /// Searchable fields of your own.
    metadata: Option<Map<String, Value>>,
    /// Short dated notes under it.
    observations: Option<Vec<String>>,
    /// The project it belongs to. Leave it out for what applies everywhere.
    workspace: Option<String>,
    /// A key shared by memories that belong in sequence.
    thread: Option<String>,
    /// When it happened, as an RFC 3339 time. Default: now.
    #[serde(default)]
    observed_at: Time,
    /// The reasoning trace that this concludes.
    #[schemars(with = "Option<String>")]
    trace_id: Option<TraceId>,
    /// The text is what the user said: keep only the lasting facts in it, and not the text.
    /// It goes only with workspace and observed_at.
    #[serde(default)]
    extract: bool,
    #[serde(default)]
    space: Space,
}

#[derive(Serialize, JsonSchema)]
pub struct Remembered {
    /// The memory's or, with extract, that of the source that its facts will cite.
    id: String,
    review: String,
    /// Earlier memories that are close to this one.
    similar: Vec<Similar>,
    #[serde(skip_serializing_if = "Option::is_none")]
    advice: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct Similar {
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    text: String,
    review: String,
}

pub fn observations(texts: Vec<String>, at: Time) -> Vec<NewObservation> {
    texts.into_iter().map(|text| NewObservation { text, observed_at: at.0 }).collect()
}

impl Tool for Remember {
    const NAME: &str = "remember";
    const GROUP: ToolGroup = ToolGroup::Memory;
    const EFFECT: Effect = Effect::Adds;
    type Output = Remembered;

    async fn run(self, app: &App, caller: &Caller) -> Result<Remembered> {
        if self.extract {
            return self.submit(app, caller).await;
        }
        let new = NewMemory {
            title: self.title,
            kind: self.kind,
            tags: self.tags,
            metadata: self.metadata,
            observations: self.observations.map(|texts| observations(texts, self.observed_at)),
            workspace: self.workspace,
            thread: self.thread,
            observed_at: self.observed_at.0,
            trace_id: self.trace_id,
            ..NewMemory::from_text(self.text)
        };
        let memory = app.memories.store(caller, &self.space.0, new, None).await?.value;
        let similar = app.memories.similar_to(caller, &self.space.0, &memory).await;
        let advice = "It is stored. If it belongs with a similar memory, add it there with update_memory and forget this one.";
        let shown = similar.iter().map(|item| Similar {
            id: item.id.to_string(),
            title: item.title.clone(),
            text: bounds::opening(&item.text),
            review: item.review.to_string(),
        });
        Ok(Remembered {
            id: memory.id.to_string(),
            review: memory.review.to_string(),
            similar: shown.collect(),
            advice: (!similar.is_empty()).then_some(advice),
        })
    }
}

impl Remember {
    async fn submit(self, app: &App, caller: &Caller) -> Result<Remembered> {
        let described = self.title.or(self.kind).or(self.thread).is_some()
            || self.tags.or(self.observations).is_some();
        if described || self.metadata.is_some() || self.trace_id.is_some() {
            return Err(Error::invalid(
                "extract",
                "goes only with text, workspace, observed_at and space",
            ));
        }
        let conversation = NewConversation {
            messages: vec![Message { role: Speaker::User, text: self.text }],
            external_id: None,
            workspace: self.workspace,
            observed_at: self.observed_at.0,
            retain: false,
        };
        let source =
            app.memories.submit_conversation(caller, &self.space.0, conversation).await?.value;
        let advice = Some("Any lasting facts in it will be stored in a moment.");
        Ok(Remembered {
            id: source.id.to_string(),
            review: "unreviewed".into(),
            similar: Vec::new(),
            advice,
        })
    }
}
