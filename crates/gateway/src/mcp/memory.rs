//! The tools over a member's memory. Their doc comments are what the model reads.

use cairn_core::{
    Caller, Error, MemoryId, Result, Timestamp, input,
    memory::{Filter, NewMemory},
    recall::{self, RecallRequest},
    space::SpaceName,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tool::{Effect, Tool};
use crate::App;

/// Keeps a result under the size at which clients warn or cut.
const TEXT_CHARS_PER_CALL: usize = 16_000;

/// Search the user's memory by meaning and by exact words. Use it before starting a task, and
/// whenever the user refers to something from an earlier session.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recall {
    /// A question or a few words. Include names, identifiers and error codes as they are written.
    query: String,
    /// The most memories to return, 1 to 200. Default 10.
    limit: Option<u32>,
    /// The most tokens of context to return. Default 4000.
    token_budget: Option<u32>,
    /// The project being worked on. Its memories and the general ones are searched.
    workspace: Option<String>,
    /// The user's IANA time zone, for dates in the query such as "yesterday".
    timezone: Option<String>,
    /// Only memories of this kind, such as decision or fix.
    kind: Option<String>,
    /// Search what was known at this RFC 3339 time.
    #[serde(default, deserialize_with = "input::time")]
    #[schemars(with = "Option<String>")]
    as_of: Option<Timestamp>,
    /// Search what was true at this RFC 3339 time, facts that have changed since included.
    #[serde(default, deserialize_with = "input::time")]
    #[schemars(with = "Option<String>")]
    valid_at: Option<Timestamp>,
    /// Also bring memories linked to the matches, up to this many links away, 0 to 3. Default 0.
    graph_hops: Option<u32>,
    /// Search more carefully, and more slowly.
    rerank: Option<bool>,
    /// Which space to search: private (the default), or runtime for this agent's own.
    #[serde(default)]
    #[schemars(with = "String")]
    space: SpaceName,
}

#[derive(Serialize, JsonSchema)]
pub struct Recalled {
    /// What was found, as quoted reference under [n] citations.
    context: String,
    tokens_used: u32,
    tokens_saved: u64,
    items: Vec<RecalledItem>,
    /// Search channels that were unavailable, so that results may be missing.
    degraded: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct RecalledItem {
    id: String,
    citation: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    domain: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    /// The document's headings above the passage.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    heading: Vec<String>,
    text: String,
    score: f64,
    why: Vec<String>,
    review: String,
}

impl From<recall::Recall> for Recalled {
    fn from(recall: recall::Recall) -> Self {
        let item = |item: recall::RecallItem| RecalledItem {
            id: item.id.to_string(),
            citation: item.citation,
            domain: item.domain,
            title: item.title,
            heading: item.heading,
            text: item.text,
            score: (f64::from(item.score) * 100.0).round() / 100.0,
            why: item.why,
            review: item.review.to_string(),
        };
        Self {
            context: recall.context,
            tokens_used: recall.tokens_used,
            tokens_saved: recall.tokens_saved,
            items: recall.items.into_iter().map(item).collect(),
            degraded: recall.degraded,
        }
    }
}

impl Recalled {
    pub fn to_text(&self) -> String {
        let mut text = self.context.clone();
        if self.items.is_empty() {
            text.push_str("Nothing relevant was found.\n");
        } else {
            let ids: Vec<String> =
                self.items.iter().map(|item| format!("[{}] {}", item.citation, item.id)).collect();
            text.extend(["\nIds: ", &ids.join(", "), "\n"]);
        }
        if !self.degraded.is_empty() {
            text.extend(["Results may be missing. Unavailable: ", &self.degraded.join(", "), "\n"]);
        }
        text
    }
}

impl Tool for Recall {
    const NAME: &str = "recall";
    const EFFECT: Effect = Effect::Reads;
    type Output = Recalled;

    async fn run(self, app: &App, caller: &Caller) -> Result<Recalled> {
        let Self {
            query,
            limit,
            token_budget,
            workspace,
            timezone,
            kind,
            as_of,
            valid_at,
            graph_hops,
            rerank,
            space,
        } = self;
        let filter = Some(Filter { kind: Vec::from_iter(kind), ..Filter::default() });
        let request = RecallRequest {
            query,
            limit,
            token_budget,
            workspace,
            timezone,
            filter,
            as_of,
            valid_at,
            graph_hops,
            rerank,
            ..RecallRequest::default()
        };
        Ok(app.memories.recall(caller, &space, request).await?.into())
    }

    fn text(output: &Recalled) -> String {
        output.to_text()
    }
}

/// Store one fact for later sessions and for the user's other agents. Write it so that it stands
/// alone, with names instead of "it" or "this". Never store secrets.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Remember {
    /// The fact, decision, preference, procedure or fix.
    text: String,
    title: Option<String>,
    /// episodic, semantic (the default), procedural, preference, decision or fix.
    kind: Option<String>,
    tags: Option<Vec<String>>,
    /// The project it belongs to. Leave it out for what applies everywhere.
    workspace: Option<String>,
    /// A key shared by memories that belong in sequence.
    thread: Option<String>,
    /// When it happened, as an RFC 3339 time. Default: now.
    #[serde(default, deserialize_with = "input::time")]
    #[schemars(with = "Option<String>")]
    observed_at: Option<Timestamp>,
    /// Which space to store it in: private (the default), or runtime for this agent's own.
    #[serde(default)]
    #[schemars(with = "String")]
    space: SpaceName,
}

#[derive(Serialize, JsonSchema)]
pub struct Remembered {
    id: String,
    review: String,
}

impl Tool for Remember {
    const NAME: &str = "remember";
    const EFFECT: Effect = Effect::Adds;
    type Output = Remembered;

    async fn run(self, app: &App, caller: &Caller) -> Result<Remembered> {
        let Self { text, title, kind, tags, workspace, thread, observed_at, space } = self;
        let new = NewMemory {
            text,
            title,
            kind,
            tags,
            workspace,
            thread,
            observed_at,
            ..NewMemory::default()
        };
        let memory = app.memories.store(caller, &space, new, None).await?.value;
        Ok(Remembered { id: memory.id.to_string(), review: memory.review.to_string() })
    }
}

/// Read a whole memory by its id, as when recall returned one passage of it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetMemory {
    #[schemars(with = "String")]
    id: MemoryId,
    /// The next_offset of the call before, to read on in a long memory.
    #[serde(default)]
    offset: usize,
    /// Which space it is in: private (the default), or runtime for this agent's own.
    #[serde(default)]
    #[schemars(with = "String")]
    space: SpaceName,
}

#[derive(Serialize, JsonSchema)]
pub struct Got {
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    text: String,
    /// Present if the text goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    kind: String,
    review: String,
    status: String,
    tags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    workspace: Option<String>,
    observed_at: String,
}

impl Tool for GetMemory {
    const NAME: &str = "get_memory";
    const EFFECT: Effect = Effect::Reads;
    type Output = Got;

    async fn run(self, app: &App, caller: &Caller) -> Result<Got> {
        let memory = app.memories.get(caller, &self.space, self.id, None).await?;
        let mut rest = memory.text.chars().skip(self.offset);
        let text: String = rest.by_ref().take(TEXT_CHARS_PER_CALL).collect();
        if text.is_empty() {
            return Err(Error::invalid("offset", "is past the end of the text"));
        }
        Ok(Got {
            id: memory.id.to_string(),
            title: memory.title,
            text,
            next_offset: rest.next().map(|_| self.offset + TEXT_CHARS_PER_CALL),
            kind: memory.kind,
            review: memory.review.to_string(),
            status: memory.status.to_string(),
            tags: memory.tags,
            workspace: memory.workspace,
            observed_at: memory.observed_at.to_rfc3339(),
        })
    }
}

/// Forget a memory that is wrong or that the user wants gone. The user can restore it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Forget {
    #[schemars(with = "String")]
    id: MemoryId,
    /// Which space it is in: private (the default), or runtime for this agent's own.
    #[serde(default)]
    #[schemars(with = "String")]
    space: SpaceName,
}

#[derive(Serialize, JsonSchema)]
pub struct Forgot {
    id: String,
    forgotten_at: String,
}

impl Tool for Forget {
    const NAME: &str = "forget";
    const EFFECT: Effect = Effect::Removes;
    type Output = Forgot;

    async fn run(self, app: &App, caller: &Caller) -> Result<Forgot> {
        let receipt = app.memories.forget(caller, &self.space, self.id, false).await?;
        Ok(Forgot { id: receipt.id.to_string(), forgotten_at: receipt.forgotten_at.to_rfc3339() })
    }
}
