//! Gives each request an id, a span, a deadline and one log line.

use std::time::{Duration, Instant};

use axum::{
    extract::{MatchedPath, Request},
    http::{HeaderName, HeaderValue},
    middleware::Next,
    response::{IntoResponse, Response},
};
use cairn_core::Error;
use tracing::Instrument;
use uuid::Uuid;

use crate::problem::ApiError;

pub const ID_HEADER: HeaderName = HeaderName::from_static("x-request-id");
const DEADLINE: Duration = Duration::from_mins(2);

tokio::task_local! {
    static ID: String;
}

pub fn current_id() -> Option<String> {
    ID.try_with(String::clone).ok()
}

pub async fn observe(request: Request, next: Next) -> Response {
    let given =
        request.headers().get(ID_HEADER).and_then(|id| id.to_str().ok()).filter(|id| is_plain(id));
    let id = given.map_or_else(|| Uuid::now_v7().to_string(), str::to_owned);
    // The route's pattern, because a path or a query string may hold what the caller wrote.
    let route = request.extensions().get::<MatchedPath>().map_or("unknown", MatchedPath::as_str);
    let span = tracing::info_span!("request", id, method = %request.method(), route, org = tracing::field::Empty);
    let probe = matches!(route, "/healthz" | "/readyz");

    let started = Instant::now();
    let answer = async {
        let late =
            |_| ApiError(Error::Unavailable("the request took too long".into())).into_response();
        tokio::time::timeout(DEADLINE, next.run(request)).await.unwrap_or_else(late)
    };
    let mut response = ID.scope(id.clone(), answer).instrument(span.clone()).await;
    if !probe {
        let (status, micros) = (response.status().as_u16(), started.elapsed().as_micros() as u64);
        tracing::info!(parent: &span, status, ms = micros as f64 / 1000.0, "answered");
    }
    response.headers_mut().extend(HeaderValue::try_from(id).map(|id| (ID_HEADER, id)));
    response
}

fn is_plain(id: &str) -> bool {
    (1..=64).contains(&id.len())
        && id.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.".contains(&b))
}
