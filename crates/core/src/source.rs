//! Where memories came from.

use chrono::{DateTime, FixedOffset, Utc};
use serde::{Deserialize, Serialize};

pub use crate::message::{Message, SentMessage, Speaker, checked_messages};
use crate::{
    AgentId, MemberId, SourceId, UtcOffset, input,
    text_enum::{open, text_enum},
};

text_enum! {
    SourceState { Pending = "pending", Extracted = "extracted", Withdrawn = "withdrawn" }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Source {
    pub id: SourceId,
    /// An open set. So far: conversation, and turn for what a hook captured.
    pub kind: String,
    pub external_id: Option<String>,
    pub workspace: Option<String>,
    /// For a turn: its platform's id for the conversation.
    pub conversation: Option<String>,
    /// For a turn: the commit that its repository was at.
    #[serde(default)]
    pub commit: Option<String>,
    /// How many `Cairn note:` lines were taken from it. Null until then, and if release 0.1 read it.
    pub notes: Option<i16>,
    #[serde(deserialize_with = "open")]
    pub state: SourceState,
    /// Its text is kept, encrypted.
    pub retained: bool,
    pub observed_at: DateTime<Utc>,
    #[serde(default)]
    pub utc_offset: UtcOffset,
    pub created_at: DateTime<Utc>,
    pub created_by_member: Option<MemberId>,
    pub created_by_agent: Option<AgentId>,
    /// The retained text: only when a person gets or exports it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub messages: Option<Vec<Message>>,
    /// In the reply to a write: the fields from which a secret was taken out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub redacted: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewConversation {
    /// The sender's name for it. When it is sent again, only the messages that are new are taken in.
    pub external_id: Option<String>,
    /// Up to 5,000, with 1 MiB of text in all.
    #[serde(deserialize_with = "crate::message::as_sent")]
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<SentMessage>))]
    pub messages: Vec<Message>,
    pub workspace: Option<String>,
    #[serde(default, deserialize_with = "input::local_time")]
    pub observed_at: Option<DateTime<FixedOffset>>,
    /// Keep the text as a private, encrypted source. Otherwise it is dropped after extraction.
    #[serde(default)]
    pub retain: bool,
}
