//! The `Idempotency-Key` of any request that may write. The kernel spends it in the write's transaction.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{Extensions, HeaderName, HeaderValue},
    middleware::Next,
    response::Response,
};
use cairn_core::{Error, Result, idempotency::Idempotency, input, limits};
use cairn_keys::Key;

use crate::{App, auth, cookies::Jar, problem::ApiResult};

pub const HEADER: &str = "Idempotency-Key";
pub const REPLAYED: (HeaderName, HeaderValue) =
    (HeaderName::from_static("idempotent-replayed"), HeaderValue::from_static("true"));

/// Attaches the key to the request, and marks a reply that repeats an earlier one.
pub async fn attach(
    State(app): State<App>,
    mut request: Request,
    next: Next,
) -> ApiResult<Response> {
    let Some(key) = read(&app, &request)? else { return Ok(next.run(request).await) };
    request.extensions_mut().insert(key.clone());
    let mut response = next.run(request).await;
    response.headers_mut().extend(key.is_repeated().then_some(REPLAYED));
    Ok(response)
}

pub fn of(extensions: &Extensions) -> Option<Arc<Idempotency>> {
    extensions.get().cloned()
}

fn read(app: &App, request: &Request) -> Result<Option<Arc<Idempotency>>> {
    let (headers, method, uri) = (request.headers(), request.method(), request.uri());
    let Some(key) = headers.get(HEADER).filter(|_| !method.is_safe()) else { return Ok(None) };
    let credential =
        auth::bearer(headers).map(Into::into).or_else(|| Jar::Session.read(app, headers));
    let Some(credential) = credential else { return Ok(None) };
    let key =
        str::from_utf8(key.as_bytes()).map_err(|_| Error::invalid(HEADER, "must be UTF-8"))?;
    let key = Idempotency::new(
        input::line(HEADER, key, limits::KEY_CHARS)?,
        format!("{method} {}", uri.path()),
        // A reply may hold a new token, and the database has only a hash of this one.
        Box::new(Key::derived_from("cairn reply", credential.as_bytes())),
    );
    key.cover(format!("{}\n", uri.query().unwrap_or_default()).as_bytes());
    Ok(Some(key.into()))
}
