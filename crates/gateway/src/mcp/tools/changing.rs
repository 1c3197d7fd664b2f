//! Editing, linking and forgetting memories, singly and in batches.

use cairn_core::{
    Caller, Error, MemoryId, ObservationId, Result,
    directory::ToolGroup,
    input,
    memory::{MemoryPatch, NewMemory, Operation, Status, Updated},
};
use cairn_memory::{Between, Outcome};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Effect, Space, Time, Tool, bounds, remember::observations};
use crate::{App, extract, problem::public_message};

const BATCH_ITEMS: usize = 50;

/// Extend or correct a memory. Prefer adding an observation to rewriting the text. A change to what the
/// user has reviewed waits for their approval. Fields that are left out stay as they are.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UpdateMemory {
    #[schemars(with = "String")]
    id: MemoryId,
    /// Short notes to add, each with its date.
    #[serde(default)]
    add_observations: Vec<String>,
    /// The RFC 3339 time of the added observations. Default: now.
    #[serde(default)]
    observed_at: Time,
    /// Observation ids from get_memory.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    remove_observations: Vec<ObservationId>,
    text: Option<String>,
    /// An empty string removes it.
    title: Option<String>,
    kind: Option<String>,
    /// active, draft or deprecated.
    #[schemars(with = "Option<String>")]
    status: Option<Status>,
    /// Replaces the tags.
    tags: Option<Vec<String>>,
    /// Replaces the metadata.
    metadata: Option<Map<String, Value>>,
    /// Moves it there. An empty string makes it apply everywhere.
    workspace: Option<String>,
    /// The revision that you read. If it has changed since, nothing is done.
    revision: Option<i32>,
    /// First bring it back from the archive, or from being forgotten by an agent.
    #[serde(default)]
    restore: bool,
    /// It proved right and useful, so it should fade later.
    #[serde(default)]
    reinforce: bool,
    #[serde(default)]
    space: Space,
}

#[derive(Serialize, JsonSchema)]
pub struct Changed {
    id: String,
    revision: i32,
    /// The memory is unchanged until the user approves.
    awaits_review: bool,
}

impl Tool for UpdateMemory {
    const NAME: &str = "update_memory";
    const GROUP: ToolGroup = ToolGroup::Memory;
    const EFFECT: Effect = Effect::Changes;
    type Output = Changed;

    async fn run(self, app: &App, caller: &Caller) -> Result<Changed> {
        let (memories, space) = (&app.memories, &self.space.0);
        let unless_empty = |text: String| Some(text).filter(|text| !text.is_empty());
        let patch = MemoryPatch {
            revision: self.revision,
            text: self.text,
            title: self.title.map(unless_empty),
            kind: self.kind,
            status: self.status,
            tags: self.tags,
            metadata: self.metadata,
            workspace: self.workspace.map(unless_empty),
            add_observations: observations(self.add_observations, self.observed_at),
            remove_observations: self.remove_observations,
            ..MemoryPatch::default()
        };
        if self.restore {
            memories.restore(caller, space, self.id).await?;
        }
        let Updated { memory, proposal_id } =
            memories.update(caller, space, self.id, patch).await?;
        if self.reinforce {
            memories.reinforce(caller, space, self.id).await?;
        }
        Ok(Changed {
            id: memory.id.to_string(),
            revision: memory.revision,
            awaits_review: proposal_id.is_some(),
        })
    }
}

/// Link two memories, as "from relation to". Point from the detail to what it belongs to or rests on:
/// `to` is then an ancestor of `from`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LinkMemories {
    #[schemars(with = "String")]
    from: MemoryId,
    /// Such as part_of, caused_by, depends_on or relates_to.
    relation: String,
    #[schemars(with = "String")]
    to: MemoryId,
    /// Remove the link instead. You can remove only the links that agents made.
    #[serde(default)]
    remove: bool,
    #[serde(default)]
    space: Space,
}

#[derive(Serialize, JsonSchema)]
pub struct Linked {
    linked: bool,
}

impl Tool for LinkMemories {
    const NAME: &str = "link_memories";
    const GROUP: ToolGroup = ToolGroup::Memory;
    const EFFECT: Effect = Effect::Removes;
    type Output = Linked;

    async fn run(self, app: &App, caller: &Caller) -> Result<Linked> {
        if self.from == self.to {
            return Err(Error::invalid("to", "must be another memory"));
        }
        let between = Between { from: self.from, relation: &self.relation, to: self.to };
        match self.remove {
            true => app.memories.unlink(caller, &self.space.0, between).await?,
            false => drop(app.memories.link(caller, &self.space.0, between).await?),
        }
        Ok(Linked { linked: !self.remove })
    }
}

/// Forget a memory that is wrong or that the user wants gone. The user can restore it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Forget {
    #[schemars(with = "String")]
    id: MemoryId,
    #[serde(default)]
    space: Space,
}

#[derive(Serialize, JsonSchema)]
pub struct Forgot {
    id: String,
    forgotten_at: String,
}

impl Tool for Forget {
    const NAME: &str = "forget";
    const GROUP: ToolGroup = ToolGroup::Memory;
    const EFFECT: Effect = Effect::Removes;
    type Output = Forgot;

    async fn run(self, app: &App, caller: &Caller) -> Result<Forgot> {
        let receipt = app.memories.forget(caller, &self.space.0, self.id, false).await?;
        Ok(Forgot { id: receipt.id.to_string(), forgotten_at: receipt.forgotten_at.to_rfc3339() })
    }
}

/// Create, update or delete up to 50 memories in one call. Each item succeeds or fails alone, and has
/// its own result. Deleting forgets, so the user can restore.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BatchMemories {
    #[schemars(with = "Vec<Item>")]
    items: Vec<Value>,
    /// The project of the created memories that name none.
    workspace: Option<String>,
    #[serde(default)]
    space: Space,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Create,
    Update,
    Delete,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Item {
    action: Action,
    /// For update and delete.
    #[schemars(with = "Option<String>")]
    id: Option<MemoryId>,
    text: Option<String>,
    title: Option<String>,
    kind: Option<String>,
    tags: Option<Vec<String>>,
    metadata: Option<Map<String, Value>>,
    /// Observations to add.
    observations: Option<Vec<String>>,
    workspace: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Results {
    /// In the order of the items.
    results: Vec<ItemResult>,
}

#[derive(Serialize, JsonSchema)]
struct ItemResult {
    /// created, updated, awaits_review, deleted or failed.
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Item {
    fn into_operation(self, usual_workspace: Option<&String>) -> Result<Operation> {
        let Self { action, id, text, title, kind, tags, metadata, observations: notes, workspace } =
            self;
        let notes = observations(notes.unwrap_or_default(), Time::default());
        let id = || id.ok_or_else(|| Error::invalid("id", "is required"));
        Ok(match action {
            Action::Create => Operation::Create(NewMemory {
                title,
                kind,
                tags,
                metadata,
                observations: Some(notes),
                workspace: workspace.or(usual_workspace.cloned()),
                ..NewMemory::from_text(text.ok_or_else(|| Error::invalid("text", "is required"))?)
            }),
            Action::Update => {
                let (title, workspace) = (title.map(Some), workspace.map(Some));
                let patch = MemoryPatch {
                    text,
                    title,
                    kind,
                    tags,
                    metadata,
                    workspace,
                    add_observations: notes,
                    ..MemoryPatch::default()
                };
                Operation::Update { id: id()?, patch }
            }
            Action::Delete => Operation::Delete { id: id()? },
        })
    }
}

impl Tool for BatchMemories {
    const NAME: &str = "batch_memories";
    const GROUP: ToolGroup = ToolGroup::Memory;
    const EFFECT: Effect = Effect::Changes;
    type Output = Results;

    async fn run(self, app: &App, caller: &Caller) -> Result<Results> {
        input::at_most("items", &self.items, BATCH_ITEMS)?;
        let operation =
            |item| extract::from_value::<Item>(item)?.into_operation(self.workspace.as_ref());
        let operations = self.items.into_iter().map(operation).collect();
        let result = |outcome: Result<Outcome>| {
            let (status, id) = match outcome {
                Ok(Outcome::Created(memory)) => ("created", memory.id),
                Ok(Outcome::Updated(updated)) => {
                    (updated.proposal_id.map_or("updated", |_| "awaits_review"), updated.memory.id)
                }
                Ok(Outcome::Forgotten(receipt)) => ("deleted", receipt.id),
                Err(error) => {
                    return ItemResult {
                        status: "failed",
                        id: None,
                        error: Some(bounds::opening(&public_message(&error))),
                    };
                }
            };
            ItemResult { status, id: Some(id.to_string()), error: None }
        };
        let outcomes = app.memories.apply_each(caller, &self.space.0, operations, None).await?;
        Ok(Results { results: outcomes.into_iter().map(result).collect() })
    }
}
