//! OAuth's own endpoints, which take forms and answer in OAuth's format. Each is served at the
//! root and under an organization.

use axum::{
    Json, Router,
    extract::{FromRequestParts, RawPathParams, Request, State},
    http::{StatusCode, Uri, request::Parts},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use cairn_core::{Error, limits};
use cairn_identity::{Issuer, OauthError};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    App, auth, body, console,
    extract::{Body, SmallBody},
    problem::{ApiError, ApiResult},
};

pub fn routes() -> Router<App> {
    let mut router = Router::new();
    for (suffix, folder) in [("", "/oauth"), ("/mcp/{org}", "/oauth/{org}")] {
        router = router
            .route(
                &format!("/.well-known/oauth-protected-resource{suffix}"),
                get(resource_metadata),
            )
            .route(
                &format!("/.well-known/oauth-authorization-server{suffix}"),
                get(server_metadata),
            )
            .route(&format!("{folder}/register"), post(register))
            .route(&format!("{folder}/authorize"), get(authorize))
            .route(&format!("{folder}/token"), post(token))
            .route(&format!("{folder}/revoke"), post(revoke));
    }
    router
}

/// The issuer that the path names. Requests are limited by address.
struct At(Issuer);

impl FromRequestParts<App> for At {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> ApiResult<Self> {
        auth::admit_visitor(app, parts)?;
        let path = RawPathParams::from_request_parts(parts, app).await;
        let path = path.map_err(|_| Error::NotFound("organization"))?;
        Ok(Self(Issuer::new(path.iter().next().map(|(_, slug)| slug))?))
    }
}

struct Refusal(OauthError);

impl<E: Into<OauthError>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (code, description) = match self.0 {
            OauthError::Refused { code, description } => (code, description),
            OauthError::Other(error) => return ApiError(error).into_response(),
        };
        let status =
            if code == "access_denied" { StatusCode::FORBIDDEN } else { StatusCode::BAD_REQUEST };
        (status, Json(json!({ "error": code, "error_description": description }))).into_response()
    }
}

async fn resource_metadata(State(app): State<App>, At(issuer): At) -> Json<Value> {
    Json(app.identity.oauth.resource_metadata(&issuer))
}

async fn server_metadata(State(app): State<App>, At(issuer): At) -> ApiResult<Json<Value>> {
    Ok(Json(app.identity.oauth.server_metadata(&issuer).await?))
}

async fn register(
    State(app): State<App>,
    At(issuer): At,
    body: ApiResult<SmallBody<cairn_identity::Registration>>,
) -> Result<(StatusCode, Json<Value>), Refusal> {
    let Body(registration) =
        body.map_err(|ApiError(error)| unreadable("invalid_client_metadata", error))?;
    Ok((
        StatusCode::CREATED,
        Json(app.identity.oauth.register_client(&issuer, registration).await?),
    ))
}

/// The page signs the person in, and then asks for their consent or shows what is wrong.
async fn authorize(State(app): State<App>, _: At, uri: Uri) -> Response {
    let status = match app.identity.oauth.check_authorization(&uri.to_string()) {
        Ok(()) => StatusCode::OK,
        Err(_) => StatusCode::BAD_REQUEST,
    };
    (status, console::page()).into_response()
}

async fn token(
    State(app): State<App>,
    At(issuer): At,
    request: Request,
) -> Result<Json<Value>, Refusal> {
    Ok(Json(app.identity.oauth.grant_tokens(&issuer, form(request).await?).await?))
}

#[derive(Deserialize)]
struct Revocation {
    token: String,
}

async fn revoke(State(app): State<App>, _: At, request: Request) -> Result<(), Refusal> {
    let Revocation { token } = form(request).await?;
    Ok(app.identity.oauth.revoke_oauth_token(&token).await?)
}

async fn form<T: DeserializeOwned>(request: Request) -> Result<T, OauthError> {
    let bytes = body::read(request, limits::SIGN_IN_BODY_BYTES).await?;
    serde_urlencoded::from_bytes(&bytes).map_err(|error| unreadable("invalid_request", error))
}

fn unreadable(code: &'static str, error: impl ToString) -> OauthError {
    OauthError::Refused { code, description: error.to_string() }
}
