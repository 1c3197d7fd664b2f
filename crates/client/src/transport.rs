use std::{sync::Arc, time::Duration};

use cairn_core::{input::is_loopback, space::SpaceName};
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::{Method, RequestBuilder, StatusCode, header::RETRY_AFTER};
use serde::de::DeserializeOwned;
use url::{Position, Url};
use uuid::Uuid;

use crate::{
    runs::{Runs, Whom},
    wire::{Problem, Repeat},
};

const ATTEMPTS: u32 = 4;
const RECONNECT_WAIT: Duration = Duration::from_millis(100);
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
    #[error(
        "cannot talk to Cairn through the proxy {proxy}; NO_PROXY names the hosts to reach directly"
    )]
    Proxy { proxy: String, source: reqwest::Error },
}

impl Error {
    /// Whether Cairn could not be reached.
    pub fn is_transport(&self) -> bool {
        matches!(self, Self::Transport(_) | Self::Proxy { .. })
    }

    /// Whether the credential's member was removed or suspended.
    pub fn is_access_removed(&self) -> bool {
        self.problem().is_some_and(|problem| problem.reason.as_deref() == Some("access_removed"))
    }

    /// The problem document, if Cairn answered with one.
    pub fn problem(&self) -> Option<&Problem> {
        match self {
            Self::Refused(problem) => Some(problem),
            _ => None,
        }
    }
}

/// Speaks for one credential. Clones share their connections.
#[derive(Clone)]
pub struct Client {
    pub(crate) http: reqwest::Client,
    pub(crate) base: String,
    /// What the environment has requests go through, without its password.
    pub(crate) proxy: Option<String>,
    pub(crate) token: String,
    pub(crate) attempts: u32,
    pub(crate) timeout: Duration,
    pub(crate) space: SpaceName,
    pub(crate) whom: Option<Whom>,
    pub(crate) runs: Arc<Runs>,
}

impl Client {
    pub fn new(url: &str, token: impl Into<String>) -> Result<Self, Error> {
        let url = Url::parse(url)?;
        // A proxy cannot reach this machine's loopback, and would be sent the token in the clear.
        let (http, proxy) = match is_loopback(&url) {
            true => (reqwest::Client::builder().no_proxy(), None),
            false => (
                reqwest::Client::builder(),
                url.as_str().parse().ok().and_then(|url| Matcher::from_env().intercept(&url)),
            ),
        };
        Ok(Self {
            http: http.build()?,
            base: url.as_str().trim_end_matches('/').to_owned(),
            proxy: proxy.map(|proxy| proxy.uri().to_string()),
            token: token.into(),
            attempts: ATTEMPTS,
            timeout: Duration::from_mins(2),
            space: SpaceName::Usual,
            whom: None,
            runs: Arc::default(),
        })
    }

    /// The same server, with another credential.
    pub fn with_token(&self, token: impl Into<String>) -> Self {
        Self { token: token.into(), whom: None, runs: Arc::default(), ..self.clone() }
    }

    /// The same credential, for an agent's runtime memory.
    pub fn in_space(&self, space: SpaceName) -> Self {
        Self { space, ..self.clone() }
    }

    /// Gives each request this long, and one attempt.
    pub fn impatient(self, timeout: Duration) -> Self {
        Self { timeout, attempts: 1, ..self }
    }

    /// A request with the credential, for a route that has no method here.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http
            .request(method, format!("{}{path}", self.base))
            .bearer_auth(&self.token)
            .timeout(self.timeout)
    }

    /// The same for a write, with an `Idempotency-Key` that makes it safe to repeat.
    pub fn keyed(&self, method: Method, path: &str) -> RequestBuilder {
        self.request(method, path).header("Idempotency-Key", Uuid::new_v4().to_string())
    }

    pub(crate) fn write(&self, path: &str) -> RequestBuilder {
        self.keyed(Method::POST, path)
    }

    /// The error for a request that got no answer from Cairn.
    pub fn unanswered(&self, source: reqwest::Error) -> Error {
        match self.proxy.clone() {
            Some(proxy) => Error::Proxy { proxy, source },
            None => source.into(),
        }
    }

    /// Sends a request as the methods here do: in a run if the client acts for someone, and with retries.
    pub async fn send<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, Error> {
        match &self.whom {
            Some(whom) => Box::pin(self.send_for(whom, request)).await,
            None => self.send_as_it_is(request).await,
        }
    }

    pub(crate) async fn send_in_space<T: DeserializeOwned>(
        &self,
        request: RequestBuilder,
    ) -> Result<T, Error> {
        let named = Some(&self.space).filter(|space| **space != SpaceName::Usual);
        self.send(request.query(&[("space", named)])).await
    }

    pub(crate) async fn send_as_it_is<T: DeserializeOwned>(
        &self,
        request: RequestBuilder,
    ) -> Result<T, Error> {
        self.send_patiently(request).await.map_err(|error| match error {
            Error::Transport(source) => self.unanswered(source),
            other => other,
        })
    }

    /// Sends a request that is safe to repeat, and repeats it while the server asks for patience.
    /// If the connection is lost, it is repeated only where that cannot do anything twice.
    async fn send_patiently<T: DeserializeOwned>(
        &self,
        mut request: RequestBuilder,
    ) -> Result<T, Error> {
        let mut attempt = 1;
        loop {
            let spare = request.try_clone().filter(|_| attempt < self.attempts);
            let response = match (request.send().await, spare.as_ref()) {
                (Err(error), Some(spare))
                    if !error.is_timeout() && (error.is_connect() || self.may_repeat(spare)) =>
                {
                    tokio::time::sleep(RECONNECT_WAIT * attempt).await;
                    request = spare.try_clone().ok_or(error)?;
                    attempt += 1;
                    continue;
                }
                (response, _) => response?,
            };
            let Err(status) = response.error_for_status_ref() else {
                if response.status() == StatusCode::NO_CONTENT
                    && let Ok(nothing) = T::deserialize(serde_json::Value::Null)
                {
                    return Ok(nothing);
                }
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

    fn may_repeat(&self, request: &RequestBuilder) -> bool {
        request.try_clone().and_then(|request| request.build().ok()).is_some_and(|request| {
            let url = &request.url()[..Position::AfterPath];
            match Repeat::of(request.method(), url.strip_prefix(&self.base).unwrap_or_default()) {
                Repeat::Reads | Repeat::Harmless => true,
                Repeat::WithKey => {
                    request.method() == Method::PUT
                        || request.headers().contains_key("idempotency-key")
                }
                Repeat::Never => false,
            }
        })
    }
}

/// A name as one part of a path, whatever it holds.
pub(crate) fn segment(name: &str) -> String {
    url::form_urlencoded::byte_serialize(name.as_bytes()).collect::<String>().replace('+', "%20")
}
