//! Gives each request an id, a span, a deadline and one log line.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use axum::{
    extract::{MatchedPath, Request},
    http::{HeaderMap, HeaderName, HeaderValue},
    middleware::Next,
    response::{IntoResponse, Response},
};
use cairn_core::Error;
use tracing::{Instrument, Span};
use tracing_opentelemetry::OpenTelemetrySpanExt;
use uuid::Uuid;

use crate::{metrics, problem::ApiError};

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
    let (method, matched) =
        (request.method().clone(), request.extensions().get::<MatchedPath>().cloned());
    let route = matched.as_ref().map_or("unknown", MatchedPath::as_str);
    if matches!(route, "/healthz" | "/readyz" | "/metrics") {
        return with_id(id.clone(), ID.scope(id, next.run(request)).await);
    }
    let span = tracing::info_span!("request", id, %method, route, org = tracing::field::Empty);
    continue_trace(&span, request.headers());

    let started = Instant::now();
    let answer = async {
        let late =
            |_| ApiError(Error::Unavailable("the request took too long".into())).into_response();
        tokio::time::timeout(DEADLINE, next.run(request)).await.unwrap_or_else(late)
    };
    let response = ID.scope(id.clone(), answer).instrument(span.clone()).await;
    let (status, took) = (response.status(), started.elapsed());
    tracing::info!(parent: &span, status = status.as_u16(), ms = took.as_micros() as f64 / 1000.0, "answered");
    span.set_attribute("http.response.status_code", i64::from(status.as_u16()));
    metrics::note_request(&method, route, status, took);
    with_id(id, response)
}

fn with_id(id: String, mut response: Response) -> Response {
    response.headers_mut().extend(HeaderValue::try_from(id).map(|id| (ID_HEADER, id)));
    response
}

/// Makes the span part of the caller's trace. Only its ids are taken, which can hold no text.
fn continue_trace(span: &Span, headers: &HeaderMap) {
    if let Some(parent) = headers.get("traceparent").and_then(|value| value.to_str().ok()) {
        let carrier = HashMap::from([("traceparent".to_owned(), parent.to_owned())]);
        let _ = span.set_parent(opentelemetry::global::get_text_map_propagator(|format| {
            format.extract(&carrier)
        }));
    }
}

fn is_plain(id: &str) -> bool {
    (1..=64).contains(&id.len())
        && id.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.".contains(&b))
}
