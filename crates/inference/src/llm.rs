//! Structured answers from a language model: OpenAI-compatible, Anthropic or Ollama.

use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use crate::{ModelError, endpoint::Endpoint};

/// The most that one answer may take.
pub const ANSWER_TOKENS: u32 = 2048;

#[derive(Clone, Copy)]
pub enum Api {
    OpenAi,
    Anthropic,
    Ollama,
}

pub struct Llm {
    api: Api,
    endpoint: Endpoint,
    model: String,
    timeout: Duration,
}

pub struct Question {
    pub instructions: &'static str,
    /// Users' text goes here, as JSON, and never into the instructions.
    pub input: Value,
    /// An object schema with every field required and no bounds, which all three APIs accept.
    pub schema: Value,
}

pub struct Answer {
    /// An error if it was cut off, refused or not JSON. Its tokens are spent either way.
    pub value: Result<Value, ModelError>,
    pub tokens: Option<u64>,
}

impl Question {
    /// A generous estimate, answer included.
    pub fn most_tokens(&self) -> u64 {
        let bytes =
            self.instructions.len() + self.input.to_string().len() + self.schema.to_string().len();
        bytes as u64 / 2 + u64::from(ANSWER_TOKENS)
    }
}

impl Llm {
    /// `base` is the URL before `/chat/completions`, `/messages` or `/api/chat`.
    pub fn new(
        api: Api,
        base: &Url,
        model: String,
        key: Option<String>,
        timeout: Duration,
    ) -> Result<Self, ModelError> {
        let bearer = key.as_ref().map(|key| ("authorization", format!("Bearer {key}")));
        let endpoint = match api {
            Api::OpenAi => Endpoint::new(base, "/chat/completions", bearer),
            Api::Ollama => Endpoint::new(base, "/api/chat", bearer),
            Api::Anthropic => {
                let version = ("anthropic-version", "2023-06-01".into());
                Endpoint::new(
                    base,
                    "/messages",
                    key.map(|key| ("x-api-key", key)).into_iter().chain([version]),
                )
            }
        };
        Ok(Self { api, endpoint: endpoint?, model, timeout })
    }

    pub fn is_ready(&self) -> bool {
        !self.endpoint.is_resting()
    }

    pub async fn ask(&self, question: &Question) -> Result<Answer, ModelError> {
        Ok(self
            .read(&self.endpoint.post(&self.request(question), self.timeout, self.timeout).await?))
    }

    /// With no sampling settings, which current models refuse.
    fn request(&self, Question { instructions, input, schema }: &Question) -> Value {
        let system = json!({ "role": "system", "content": instructions });
        let user = json!({ "role": "user", "content": input.to_string() });
        match self.api {
            Api::OpenAi => json!({
                "model": self.model, "messages": [system, user], "max_completion_tokens": ANSWER_TOKENS,
                "response_format": { "type": "json_schema", "json_schema": { "name": "answer", "strict": true, "schema": schema } },
            }),
            Api::Anthropic => json!({
                "model": self.model, "system": instructions, "messages": [user], "max_tokens": ANSWER_TOKENS,
                "output_config": { "format": { "type": "json_schema", "schema": schema } },
            }),
            Api::Ollama => json!({
                "model": self.model, "messages": [system, user], "stream": false, "format": schema,
                // Its default context would cut the input without saying so.
                "options": { "num_predict": ANSWER_TOKENS, "num_ctx": 16_384 },
            }),
        }
    }

    fn read(&self, reply: &Value) -> Answer {
        let sum =
            |counts: [&Value; 2]| Some(counts[0].as_u64()?.saturating_add(counts[1].as_u64()?));
        let usage = &reply["usage"];
        let (text, finished, tokens) = match self.api {
            Api::OpenAi => {
                let choice = &reply["choices"][0];
                let finished =
                    choice["finish_reason"] == "stop" && choice["message"]["refusal"].is_null();
                (
                    choice["message"]["content"].as_str(),
                    finished,
                    sum([&usage["prompt_tokens"], &usage["completion_tokens"]]),
                )
            }
            Api::Anthropic => {
                let mut blocks = reply["content"].as_array().into_iter().flatten();
                let text = blocks.find_map(|block| block["text"].as_str());
                (
                    text,
                    reply["stop_reason"] == "end_turn",
                    sum([&usage["input_tokens"], &usage["output_tokens"]]),
                )
            }
            Api::Ollama => {
                let finished = reply["done"] == true && reply["done_reason"] != "length";
                (
                    reply["message"]["content"].as_str(),
                    finished,
                    sum([&reply["prompt_eval_count"], &reply["eval_count"]]),
                )
            }
        };
        let value = text.filter(|_| finished).and_then(|text| serde_json::from_str(text).ok());
        Answer {
            value: value.ok_or_else(|| {
                ModelError::Failed("its answer was cut off, refused or not JSON".into())
            }),
            tokens,
        }
    }
}
