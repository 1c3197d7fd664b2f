//! A conversation's messages, as Cairn keeps them and as models' own SDKs send them.

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::{Value, json};

use crate::{Error, Result, input, limits, text_enum::text_enum};

/// The types of a part that holds what its speaker said. Tool results, files and reasoning are others.
const SPOKEN: [&str; 3] = ["text", "input_text", "output_text"];

text_enum! {
    Speaker { User = "user", Assistant = "assistant", System = "system", Tool = "tool" }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Message {
    /// Rules are taken from the user's messages, and notes from the assistant's.
    pub role: Speaker,
    #[serde(alias = "content")]
    pub text: String,
}

/// A message as the OpenAI, Anthropic and Vercel SDKs make one. Other fields are passed over. An
/// item with a `type` and no `role`, such as a function call, counts as a tool's.
#[derive(Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SentMessage {
    /// `user`, `assistant`, `system`, `developer` or `tool`. Rules are taken from the user's messages, and notes from the assistant's.
    role: Option<String>,
    text: Option<String>,
    /// A text, or a list of parts, of which those that are text are read.
    content: Option<Value>,
    /// The same list, as the Vercel SDK names it.
    parts: Option<Value>,
    #[serde(rename = "type")]
    kind: Option<String>,
}

impl Message {
    pub fn is_read_for_facts(&self) -> bool {
        matches!(self.role, Speaker::User | Speaker::Assistant)
    }
}

impl SentMessage {
    fn read(self) -> Result<Message, String> {
        let role = match (self.role.as_deref(), self.kind.as_deref()) {
            (None, None | Some("message")) => return Err("missing field `role`".into()),
            // LangChain gives the role as the type.
            (Some("human"), _) | (None, Some("human")) => Speaker::User,
            (Some("ai"), _) | (None, Some("ai")) => Speaker::Assistant,
            (Some("developer"), _) | (None, Some("system")) => Speaker::System,
            (Some("function"), _) | (None, _) => Speaker::Tool,
            (Some(role), _) => role.parse().map_err(|problem| format!("its role {problem}"))?,
        };
        let parts = self.parts.filter(|parts| self.content.is_none() || *parts != json!([]));
        let text = match (self.text.map(Value::String).or(parts).or(self.content), role) {
            (Some(Value::String(text)), _) => text,
            (Some(result), Speaker::Tool) => result.to_string(),
            (Some(Value::Array(parts)), _) => {
                parts.iter().filter_map(spoken).collect::<Result<Vec<_>, _>>()?.join("\n\n")
            }
            // It only calls a tool, or returns nothing.
            (None, Speaker::Assistant | Speaker::Tool) => String::new(),
            (None, _) => return Err("missing field `text`".into()),
            (Some(_), _) => return Err("its content must be a text or a list of parts".into()),
        };
        Ok(Message { role, text })
    }
}

fn spoken(part: &Value) -> Option<Result<&str, &'static str>> {
    let text = match (part, part["type"].as_str()) {
        (Value::String(text), _) => Some(text.as_str()),
        (_, Some(kind)) if !SPOKEN.contains(&kind) => return None,
        _ => part["text"].as_str(),
    };
    Some(text.ok_or("each of its parts must have a text, or a type that is not text"))
}

pub(crate) fn as_sent<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Message>, D::Error> {
    struct Read(Message);

    impl<'de> Deserialize<'de> for Read {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            SentMessage::deserialize(deserializer)?.read().map(Self).map_err(de::Error::custom)
        }
    }
    Ok(Vec::<Read>::deserialize(deserializer)?.into_iter().map(|read| read.0).collect())
}

/// Cleans each text, and leaves out the empty ones.
pub fn checked_messages(messages: Vec<Message>) -> Result<Vec<Message>> {
    if messages.iter().map(|message| message.text.len()).sum::<usize>() > limits::TEXT_BYTES {
        return Err(Error::TooLarge { field: "messages".into(), limit: limits::TEXT_BYTES });
    }
    input::at_most("messages", &messages, limits::CONVERSATION_MESSAGES)?;
    let clean = |Message { role, text }| {
        input::text("text", &text, limits::TEXT_BYTES).ok().map(|text| Message { role, text })
    };
    Ok(messages.into_iter().filter_map(clean).collect())
}
