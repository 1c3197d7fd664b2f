//! Calling a model's HTTP endpoint: quick retries, and a rest for one that is down.

use std::{
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use reqwest::{
    Client, Response, StatusCode,
    header::{HeaderMap, HeaderName, HeaderValue, RETRY_AFTER},
};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use crate::ModelError;

/// The waits before a second and a third try, unless the endpoint names its own.
const WAITS: [Duration; 2] = [Duration::from_millis(200), Duration::from_millis(600)];
/// A longer wait is left to the job queue.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// How long a failing endpoint is left alone, so that not every request waits to learn that it fails.
const SHORTEST_REST: Duration = Duration::from_secs(2);
const LONGEST_REST: Duration = Duration::from_mins(1);

pub(crate) struct Endpoint {
    client: Client,
    url: String,
    resting_until: Mutex<Instant>,
}

impl Endpoint {
    /// The headers may hold a key, so no redirect is followed.
    pub fn new(
        base: &Url,
        path: &str,
        headers: impl IntoIterator<Item = (&'static str, String)>,
    ) -> Result<Self, ModelError> {
        let mut all = HeaderMap::new();
        for (name, value) in headers {
            let mut value = HeaderValue::try_from(value.trim())
                .map_err(|_| ModelError::unavailable("the API key holds a control character"))?;
            value.set_sensitive(true);
            all.insert(HeaderName::from_static(name), value);
        }
        let client = Client::builder()
            .default_headers(all)
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(Duration::from_secs(5));
        Ok(Self {
            client: client.build().map_err(ModelError::unavailable)?,
            url: format!("{}{path}", base.as_str().trim_end_matches('/')),
            resting_until: Mutex::new(Instant::now()),
        })
    }

    pub fn is_resting(&self) -> bool {
        Instant::now() < *self.resting_until.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn rest(&self, time: Duration) {
        let mut until = self.resting_until.lock().unwrap_or_else(PoisonError::into_inner);
        *until = (*until).max(Instant::now() + time.clamp(SHORTEST_REST, LONGEST_REST));
    }

    pub async fn post<T: DeserializeOwned>(
        &self,
        body: &Value,
        timeout: Duration,
        rest_when_late: Duration,
    ) -> Result<T, ModelError> {
        tokio::time::timeout(timeout, self.post_with_retries(body)).await.unwrap_or_else(|_| {
            self.rest(rest_when_late);
            Err(ModelError::unavailable("it did not answer in time"))
        })
    }

    async fn post_with_retries<T: DeserializeOwned>(&self, body: &Value) -> Result<T, ModelError> {
        let mut waits = WAITS.into_iter();
        loop {
            let error = match self.post_once(body).await {
                Err(error @ ModelError::Unavailable { .. }) => error,
                outcome => return outcome,
            };
            match waits.next().map(|usual| error.retry_after().unwrap_or(usual)) {
                Some(wait) if wait <= LONGEST_WAIT => tokio::time::sleep(wait).await,
                _ => {
                    self.rest(error.retry_after().unwrap_or_default());
                    return Err(error);
                }
            }
        }
    }

    async fn post_once<T: DeserializeOwned>(&self, body: &Value) -> Result<T, ModelError> {
        let sent = self.client.post(&self.url).json(body).send().await;
        let response = sent.map_err(|error| ModelError::unavailable(error.without_url()))?;
        if !response.status().is_success() {
            return Err(refusal(response).await);
        }
        let unreadable =
            |_| ModelError::unavailable("the endpoint's reply is not in its API's format");
        response.json().await.map_err(unreadable)
    }
}

async fn refusal(response: Response) -> ModelError {
    let status = response.status();
    let header = |name: &str| response.headers().get(name).and_then(|value| value.to_str().ok());
    let seconds = |name: &str, unit: f64| {
        Duration::try_from_secs_f64(header(name)?.trim().parse::<f64>().ok()? * unit).ok()
    };
    let retry_after =
        seconds("retry-after-ms", 0.001).or_else(|| seconds(RETRY_AFTER.as_str(), 1.0));
    let should_retry = header("x-should-retry").and_then(|advice| advice.parse::<bool>().ok());
    let body = response.text().await.unwrap_or_default();

    let cause = format!("the endpoint answered {status}");
    let about_the_input = matches!(status.as_u16(), 400 | 413 | 422 | 500);
    let passing = matches!(status.as_u16(), 408 | 409 | 429) || status.is_server_error();
    if status == StatusCode::TOO_MANY_REQUESTS && body.contains("insufficient_quota") {
        ModelError::Refused("the account's quota is used up".into())
    } else if about_the_input && body.contains("context length") {
        ModelError::TooLong
    } else if about_the_input && should_retry != Some(true) {
        ModelError::Failed(cause)
    } else if should_retry.unwrap_or(passing) {
        ModelError::Unavailable { cause, retry_after }
    } else {
        ModelError::Refused(cause)
    }
}
