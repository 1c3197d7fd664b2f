use axum::{Json, extract::State, http::StatusCode, response::Response};
use cairn_client::wire::List;
use cairn_core::{
    CredentialId,
    directory::{IssuedScimToken, NewScimToken, ScimToken},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::created;
use crate::{
    App,
    auth::Auth,
    extract::{Body, Path},
    problem::ApiResult,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_scim_tokens, create_scim_token))
        .routes(routes!(revoke_scim_token))
}

/// List the SCIM tokens
#[utoipa::path(get, path = "/v1/organization/scim-tokens", tag = "Organization",
    responses((status = OK, description = "Oldest first", body = List<ScimToken>)))]
async fn list_scim_tokens(
    State(app): State<App>,
    Auth(caller): Auth,
) -> ApiResult<Json<List<ScimToken>>> {
    Ok(Json(List { items: app.identity.provisioning.scim_tokens(&caller).await? }))
}

/// Create a token with which an identity provider calls /scim/v2
#[utoipa::path(post, path = "/v1/organization/scim-tokens", tag = "Organization",
    request_body = NewScimToken,
    responses((status = CREATED, description = "Created", body = IssuedScimToken)))]
async fn create_scim_token(
    State(app): State<App>,
    Auth(caller): Auth,
    Body(new): Body<NewScimToken>,
) -> ApiResult<Response> {
    Ok(created(app.identity.provisioning.create_scim_token(&caller, new).await?))
}

/// Revoke a SCIM token
#[utoipa::path(delete, path = "/v1/organization/scim-tokens/{id}", tag = "Organization",
    params(("id" = CredentialId, Path)), responses((status = NO_CONTENT, description = "Done")))]
async fn revoke_scim_token(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<CredentialId>,
) -> ApiResult<StatusCode> {
    app.identity.provisioning.revoke_scim_token(&caller, id).await?;
    Ok(StatusCode::NO_CONTENT)
}
