use std::time::Duration;

use reqwest::{Method, RequestBuilder, StatusCode, header::RETRY_AFTER};
use serde::de::DeserializeOwned;
use url::Url;

use crate::wire::Problem;

const ATTEMPTS: u32 = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{} ({})", .0.detail, .0.code)]
    Refused(Box<Problem>),
    #[error("the server's address is not a URL: {0}")]
    Address(#[from] url::ParseError),
    #[error("cannot talk to Cairn")]
    Transport(#[from] reqwest::Error),
}

/// Speaks for one credential. Clones share their connections.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    base: String,
    token: String,
}

impl Client {
    pub fn new(url: &str, token: impl Into<String>) -> Result<Self, Error> {
        Ok(Self {
            http: reqwest::Client::builder().timeout(Duration::from_mins(2)).build()?,
            base: Url::parse(url)?.as_str().trim_end_matches('/').to_owned(),
            token: token.into(),
        })
    }

    pub(crate) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.base)).bearer_auth(&self.token)
    }

    /// Sends a request that is safe to repeat, and repeats it while the server asks for patience.
    pub(crate) async fn send<T: DeserializeOwned>(
        &self,
        mut request: RequestBuilder,
    ) -> Result<T, Error> {
        let mut attempt = 1;
        loop {
            let spare = request.try_clone().filter(|_| attempt < ATTEMPTS);
            let response = request.send().await?;
            let Err(status) = response.error_for_status_ref() else {
                return Ok(response.json().await?);
            };

            let busy = matches!(
                response.status(),
                StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE
            );
            let asked = response
                .headers()
                .get(RETRY_AFTER)
                .and_then(|value| value.to_str().ok()?.parse().ok());
            let wait = Duration::from_secs(asked.unwrap_or(attempt.into()));
            match spare {
                Some(again) if busy && wait <= LONGEST_WAIT => request = again,
                _ => return Err(response.json().await.map_or(status.into(), Error::Refused)),
            }
            tokio::time::sleep(wait).await;
            attempt += 1;
        }
    }
}
