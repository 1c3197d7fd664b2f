//! Questions to a space, and their answers.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    MemoryId, UtcOffset,
    code::NoteToCheck,
    input,
    memory::{Filter, Relatives, Review, Status},
    text_enum::{open, text_enum},
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct RecallRequest {
    #[cfg_attr(feature = "openapi", schema(example = "When do deploys freeze?"))]
    pub query: String,
    /// The most items to return, 1 to 200. Default 10.
    pub limit: Option<u32>,
    /// The most tokens that `context` may take. Default 4,000.
    pub token_budget: Option<u32>,
    /// The most passages of one document to give, 1 to 50. Default 6.
    pub passages: Option<u32>,
    /// The project being worked on: its memories and the general ones are searched. A repository's short name will do.
    pub workspace: Option<String>,
    /// The workspace's other names, such as a fork's upstream, for documents. Up to 20.
    pub also_known_as: Option<Vec<String>>,
    /// Also search the domains that the caller may read. Their items have `domain`.
    pub knowledge: Option<bool>,
    /// Applied before ranking. Drafts and deprecated memories count only if `status` names them.
    #[serde(default, deserialize_with = "input::object")]
    pub filter: Option<Filter>,
    /// Search what Cairn knew at this time, as it then stood.
    #[serde(default, deserialize_with = "input::last_time")]
    pub as_of: Option<DateTime<Utc>>,
    /// Search what was true at this time, closed facts included.
    #[serde(default, deserialize_with = "input::last_time")]
    pub valid_at: Option<DateTime<Utc>>,
    /// The IANA time zone in which the query's dates are read. Default: UTC.
    pub timezone: Option<String>,
    /// How many links to follow from the best matches, 0 to 3. Default 0.
    pub graph_hops: Option<u32>,
    /// Give each item's ancestors and descendants, up to this many links away: 0 to 2. Default 0.
    pub related: Option<u32>,
    /// Have a cross-encoder read the best matches. Better, and some hundred milliseconds slower.
    /// Default: as the organization or one of the domains has set.
    pub rerank: Option<bool>,
    /// Give each signal's share of each item's score.
    pub explain: Option<bool>,
    /// Signals to leave out.
    pub without: Option<Vec<Signal>>,
    /// False for a search that only browses: what it returns does not gain salience.
    pub reinforce: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SearchSettings {
    /// Rerank every search that does not say otherwise.
    pub rerank: bool,
}

text_enum! {
    /// What a score is the sum of.
    Signal {
        Meaning = "meaning",
        Words = "words",
        Phrase = "phrase",
        Time = "time",
        Entity = "entity",
        Thread = "thread",
        Link = "link",
        Length = "length",
        Passages = "passages",
        Feedback = "feedback",
        Workspace = "workspace",
        Use = "use",
        Rerank = "rerank",
    }
}

impl RecallRequest {
    pub fn new(query: impl Into<String>) -> Self {
        Self { query: query.into(), ..Self::default() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Recall {
    /// The items as one quoted block for a prompt, each under its `[n]`.
    pub context: String,
    /// The size of `context` in cl100k_base tokens.
    pub tokens_used: u32,
    /// How many more tokens it would have taken to send everything searched.
    pub tokens_saved: u64,
    /// Best first, one for each memory.
    pub items: Vec<RecallItem>,
    /// The list is empty because nothing bears on the query.
    pub nothing_relevant: bool,
    /// The channels that could not take part, such as `vector` while the embedder is down.
    pub degraded: Vec<String>,
    /// Set if `workspace` names no workspace, or could be several. It says which there are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RecallItem {
    pub id: MemoryId,
    pub revision: i32,
    /// Its `[n]` in the context.
    pub citation: u32,
    pub title: Option<String>,
    /// The key under which it was stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// The domain's slug, if this is a document.
    pub domain: Option<String>,
    /// The address or path of the page or file that it came from.
    pub origin: Option<String>,
    /// Where people read it at its source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The document's headings above the text, outermost first.
    pub heading: Vec<String>,
    /// The memory's text, or its best passage if it is long. Of a document, the matching passages in
    /// order, with `[…]` where some are left out.
    pub text: String,
    /// The fields of a document's metadata that the query touches.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub fields: Map<String, Value>,
    /// Comparable within one reply only.
    pub score: f32,
    /// The cosine of its vector and the query's. Null until it is embedded.
    pub similarity: Option<f32>,
    /// Why it was found.
    pub why: Vec<String>,
    /// With `explain`: each signal's share of the score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signals: Option<BTreeMap<String, f32>>,
    pub kind: String,
    #[serde(deserialize_with = "open")]
    pub review: Review,
    #[serde(deserialize_with = "open")]
    pub status: Status,
    pub workspace: Option<String>,
    pub observed_at: DateTime<Utc>,
    #[serde(default)]
    pub utc_offset: UtcOffset,
    /// The document gives no date, so `observed_at` is when it was added.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub undated: bool,
    /// Set if it has stopped being true.
    pub valid_until: Option<DateTime<Utc>>,
    /// Code that it names has gone or changed, and the person has not yet said whether it holds.
    #[serde(default)]
    pub may_be_outdated: bool,
    /// Other memories that say the same and were folded into this item.
    pub duplicates: Vec<MemoryId>,
    /// With `related`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub related: Option<Relatives>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct BootstrapRequest {
    /// The project being worked on. Without it, only general memories count.
    pub workspace: Option<String>,
    /// Its other names, such as a fork's upstream, for the team's notes. Up to 20.
    pub also_known_as: Option<Vec<String>>,
    /// The most tokens that `context` may take. Default 2,000.
    pub token_budget: Option<u32>,
    /// The program that asks, such as claude-code, for `wants_notes`.
    pub platform: Option<String>,
    /// The caller has the repository, and will check `to_check` and mark the outdated notes itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check_code: Option<bool>,
    /// Leaves out each memory whose metadata contains one of these, up to 1,000.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Vec<Object>>))]
    pub leave_out: Option<Vec<Map<String, Value>>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Bootstrap {
    /// A quoted block for the start of a conversation. Empty if there is nothing to say.
    pub context: String,
    pub tokens_used: u32,
    /// Reviewed memories, or any of a subject's, best first. Then the team's pinned documents, which have `domain`.
    pub items: Vec<RecallItem>,
    /// How many memories and proposals wait for the person.
    pub awaiting_review: i64,
    /// Whether the organization and the person want `Cairn note:` lines from that platform.
    #[serde(default)]
    pub wants_notes: bool,
    /// With `platform`: how many proposals wait in the domains that the person edits.
    #[serde(default)]
    pub awaiting_editor: i64,
    /// With `check_code`: the workspace's notes that name code, best first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub to_check: Vec<NoteToCheck>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct PromptRequest {
    /// What the person has asked for. It is searched for, and not stored.
    pub prompt: String,
    /// The program that asks, such as claude-code, which the capture policy must allow.
    pub platform: String,
    pub workspace: Option<String>,
    /// As in a bootstrap.
    pub also_known_as: Option<Vec<String>>,
    /// As in a bootstrap.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Vec<Object>>))]
    pub leave_out: Option<Vec<Map<String, Value>>>,
    /// What the agent has been given already, up to 200. None is repeated, and the citations go on after them.
    pub given: Option<Vec<MemoryId>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PromptContext {
    /// A quoted block of at most 600 tokens. Empty unless something clearly bears on the prompt.
    pub context: String,
    pub tokens_used: u32,
    /// Up to three reviewed memories or passages of documents, best first.
    pub items: Vec<RecallItem>,
}
