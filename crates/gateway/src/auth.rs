use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, header, request::Parts},
};
use cairn_core::{Caller, Error};

use crate::{App, problem::ApiError, request};

/// The caller behind the request's credential. It is checked before the body is read.
pub struct Auth(pub Caller);

impl FromRequestParts<App> for Auth {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, ApiError> {
        let missing =
            || Error::unauthenticated("send a token in the header `Authorization: Bearer <token>`");
        let caller = app.identity.authenticate(bearer(&parts.headers).ok_or_else(missing)?).await?;
        tracing::Span::current().record("org", tracing::field::display(caller.org));
        Ok(Self(Caller { request_id: request::current_id(), ..caller }))
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
