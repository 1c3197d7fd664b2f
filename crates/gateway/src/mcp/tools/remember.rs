use cairn_core::{
    Caller, Error, LocalTime, Result,
    directory::ToolGroup,
    memory::{NewMemory, NewObservation},
    recall::RecallItem,
    source::{Message, NewConversation, Speaker},
};
use cairn_memory::Stored;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Space, Tool, bounds, shown, taken};
use crate::App;

/// Store one fact for later sessions and for the user's other agents. Call recall first: if a memory
/// on the subject exists, extend it with update_memory. Write so that it stands alone, with names
/// instead of "it" or "this". Never store secrets.
#[derive(Deserialize, JsonSchema)]
pub struct Remember {
    #[serde(flatten)]
    memory: NewFields,
    /// Short dated notes under it.
    observations: Option<Vec<String>>,
    /// It applies in every project, and not only in this one.
    #[serde(default)]
    general: bool,
    /// The text is what the user said: keep only the lasting facts in it, and not the text.
    /// It goes only with workspace and observed_at.
    #[serde(default)]
    extract: bool,
    #[serde(default)]
    space: Space,
}

taken!(NewFields: NewMemory, AllBut [observations, status, confidence, salience],
    text: "The fact, decision, preference, procedure or fix.",
    title: "For a subject that will gather observations, such as a person or a project.",
    kind: "episodic, semantic (the default), procedural, preference, decision or fix.",
    layer: "How lasting it is. Default: context.",
    commit: "The Git commit that the repository is at, if it names code.",
    metadata: "Searchable fields of your own.",
    workspace: "The project it belongs to.",
    thread: "A key shared by memories that belong in sequence.",
    key: "A name for a fact that changes, such as home_city. Storing under it again replaces the fact.",
    expires_at: "The RFC 3339 time from which it no longer holds.",
    observed_at: "When it happened, as an RFC 3339 time. Default: now.",
    trace_id: "The reasoning trace that this concludes.",
);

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

shown!(Similar: RecallItem, Only [id, title, text, review]);

pub fn observations(texts: Vec<String>, observed_at: Option<LocalTime>) -> Vec<NewObservation> {
    texts
        .into_iter()
        .map(|text| NewObservation { text, observed_at, ..NewObservation::default() })
        .collect()
}

impl Tool for Remember {
    const NAME: &str = "remember";
    const GROUP: ToolGroup = ToolGroup::Memory;
    const EFFECT: Effect = Effect::Adds;
    type Output = Remembered;

    async fn run(self, app: &App, caller: &Caller) -> Result<Remembered> {
        let mut new = self.memory.read()?;
        new.workspace = new.workspace.filter(|_| !self.general);
        new.observations = self.observations.map(|texts| observations(texts, new.observed_at));
        if self.extract {
            return submit(app, caller, self.space, new).await;
        }
        let Stored { memory, proposal_id, .. } =
            app.features.memories.store(caller, &self.space.0, new).await?;
        let similar = app.features.searcher.similar_to(caller, &self.space.0, &memory).await;
        let advice = "It is stored. If it belongs with a similar memory, add it there with update_memory and forget this one.";
        let waits = proposal_id.map(
            |_| "The user has reviewed the memory with this key, so the change waits for them.",
        );
        let advice = waits.or((!similar.is_empty()).then_some(advice));
        let similar = similar
            .into_iter()
            .map(|item| Similar::from(&RecallItem { text: bounds::opening(&item.text), ..item }));
        Ok(Remembered {
            id: memory.id.to_string(),
            review: memory.review.to_string(),
            similar: similar.collect(),
            advice,
        })
    }
}

async fn submit(app: &App, caller: &Caller, space: Space, new: NewMemory) -> Result<Remembered> {
    let described = new.title.or(new.kind).or(new.thread).or(new.key).is_some()
        || new.expires_at.is_some()
        || new.layer.is_some()
        || new.tags.is_some()
        || new.observations.is_some();
    if described || new.metadata.is_some() || new.trace_id.is_some() {
        return Err(Error::invalid(
            "extract",
            "goes only with text, workspace, observed_at and space",
        ));
    }
    let conversation = NewConversation {
        messages: vec![Message { role: Speaker::User, text: new.text }],
        external_id: None,
        workspace: new.workspace,
        observed_at: new.observed_at,
        retain: false,
    };
    let source = app
        .features
        .conversations
        .submit_conversation(caller, &space.0, conversation)
        .await?
        .source;
    let advice = Some("Any lasting facts in it will be stored in a moment.");
    Ok(Remembered {
        id: source.id.to_string(),
        review: "unreviewed".into(),
        similar: Vec::new(),
        advice,
    })
}
