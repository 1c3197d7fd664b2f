//! An OpenAI-compatible or Ollama embeddings endpoint.
//!
//! A job holds at most 32 passages, far below either one's limits for a request.

use std::time::Duration;

use reqwest::{Client, Response, StatusCode, header::RETRY_AFTER};
use serde::Deserialize;
use serde_json::json;
use url::Url;

use crate::EmbedError;

#[derive(Clone, Copy)]
pub enum Api {
    OpenAi,
    Ollama,
}

pub struct RemoteEmbedder {
    api: Api,
    client: Client,
    endpoint: String,
    api_key: Option<String>,
    model: String,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Reply {
    OpenAi { data: Vec<Embedding> },
    Ollama { embeddings: Vec<Vec<f32>> },
}

#[derive(Deserialize)]
struct Embedding {
    index: usize,
    embedding: Vec<f32>,
}

impl RemoteEmbedder {
    /// `base` is the URL before `/embeddings` or, for Ollama, before `/api/embed`.
    pub fn new(
        api: Api,
        base: &Url,
        model: String,
        api_key: Option<String>,
    ) -> Result<Self, EmbedError> {
        let client = Client::builder()
            .connect_timeout(Duration::from_secs(5))
            .timeout(Duration::from_mins(1));
        Ok(Self {
            client: client.build().map_err(EmbedError::unavailable)?,
            api,
            endpoint: base.as_str().trim_end_matches('/').to_owned()
                + match api {
                    Api::OpenAi => "/embeddings",
                    Api::Ollama => "/api/embed",
                },
            api_key,
            model,
        })
    }

    pub(crate) fn model(&self) -> &str {
        &self.model
    }

    pub(crate) async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, EmbedError> {
        let mut body = json!({ "model": self.model, "input": texts });
        if let Api::Ollama = self.api {
            // By default it would cut a long text without saying so.
            body["truncate"] = false.into();
        }
        let mut request = self.client.post(&self.endpoint).json(&body);
        if let Some(key) = &self.api_key {
            request = request.bearer_auth(key);
        }
        let response =
            request.send().await.map_err(|error| EmbedError::unavailable(error.without_url()))?;
        if !response.status().is_success() {
            return Err(refusal(&response));
        }
        let unreadable =
            |_| EmbedError::unavailable("the endpoint's reply is not a list of embeddings");
        Ok(match response.json().await.map_err(unreadable)? {
            Reply::Ollama { embeddings } => embeddings,
            Reply::OpenAi { mut data } => {
                data.sort_by_key(|item| item.index);
                data.into_iter().map(|item| item.embedding).collect()
            }
        })
    }
}

fn refusal(response: &Response) -> EmbedError {
    let cause = format!("the endpoint answered {}", response.status());
    match response.status() {
        StatusCode::BAD_REQUEST
        | StatusCode::PAYLOAD_TOO_LARGE
        | StatusCode::UNPROCESSABLE_ENTITY
        | StatusCode::INTERNAL_SERVER_ERROR => EmbedError::Failed(cause),
        _ => {
            let seconds = response
                .headers()
                .get(RETRY_AFTER)
                .and_then(|value| value.to_str().ok()?.parse().ok());
            EmbedError::Unavailable { cause, retry_after: seconds.map(Duration::from_secs) }
        }
    }
}
