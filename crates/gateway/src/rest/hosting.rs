use axum::{Json, extract::State, response::Response};
use cairn_client::wire::List;
use cairn_core::{
    AgentId, Page, PageRequest,
    directory::{Credential, IssuedCredential},
    erasure::Erasure,
    export::ExportPage,
    hosting::{HostedUse, NewHostCredential, RuntimeMemory, Subject},
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::created;
use crate::{
    App,
    auth::{Auth, AuthOrHost},
    extract::{Body, Path, Query},
    problem::ApiResult,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_agent_credentials, issue_agent_credential))
        .routes(routes!(get_agent_usage))
        .routes(routes!(list_subjects))
        .routes(routes!(export_subject))
        .routes(routes!(erase_subject))
        .routes(routes!(list_runtime_memory))
        .routes(routes!(erase_runtime_memory))
}

/// Issue a hosted agent's credential
///
/// It only starts runs and keeps subjects, and works while you are an active admin.
#[utoipa::path(post, path = "/v1/agents/{id}/credentials", tag = "Applications",
    params(("id" = AgentId, Path)), request_body = NewHostCredential,
    responses((status = CREATED, description = "Created", body = IssuedCredential)))]
async fn issue_agent_credential(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<AgentId>,
    Body(new): Body<NewHostCredential>,
) -> ApiResult<Response> {
    Ok(created(app.identity.directory.issue_host_credential(&caller, id, new).await?))
}

/// List a hosted agent's credentials, newest first
///
/// The member of each is the admin who issued it. Any admin revokes one at `/v1/credentials/{id}`.
#[utoipa::path(get, path = "/v1/agents/{id}/credentials", tag = "Applications",
    params(("id" = AgentId, Path)), responses((status = OK, description = "Found", body = List<Credential>)))]
async fn list_agent_credentials(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<AgentId>,
) -> ApiResult<Json<List<Credential>>> {
    Ok(Json(List { items: app.identity.directory.host_credentials(&caller, id).await? }))
}

/// How much a hosted agent is used
#[utoipa::path(get, path = "/v1/agents/{id}/usage", tag = "Applications",
    params(("id" = AgentId, Path)), responses((status = OK, description = "Found", body = HostedUse)))]
async fn get_agent_usage(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<AgentId>,
) -> ApiResult<Json<HostedUse>> {
    Ok(Json(app.identity.directory.hosted_use(&caller, id).await?))
}

/// List the application's subjects, by their ids
///
/// This and the next two take a hosted agent's credential.
#[utoipa::path(get, path = "/v1/subjects", tag = "Applications", params(PageRequest),
    responses((status = OK, description = "One page", body = Page<Subject>)))]
async fn list_subjects(
    State(app): State<App>,
    AuthOrHost(caller): AuthOrHost,
    Query(page): Query<PageRequest>,
) -> ApiResult<Json<Page<Subject>>> {
    Ok(Json(app.identity.directory.subjects(&caller, &page).await?))
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default, deny_unknown_fields)]
struct Part {
    /// The `next_offset` of the page before.
    offset: Option<i64>,
    /// Memories and sources on a page, together, 1 to 1,000. Default 200.
    limit: Option<u32>,
}

/// Export a subject's memory, a page at a time
#[utoipa::path(get, path = "/v1/subjects/{subject}/export", tag = "Applications",
    params(("subject" = String, Path), Part), responses((status = OK, description = "One page", body = ExportPage)))]
async fn export_subject(
    State(app): State<App>,
    AuthOrHost(caller): AuthOrHost,
    Path(subject): Path<String>,
    Query(Part { offset, limit }): Query<Part>,
) -> ApiResult<Json<ExportPage>> {
    Ok(Json(app.features.exports.export_subject(&caller, &subject, offset, limit).await?))
}

/// Erase a subject with all their memory, and end their runs
#[utoipa::path(delete, path = "/v1/subjects/{subject}", tag = "Applications",
    params(("subject" = String, Path)), responses((status = OK, description = "The receipt", body = Erasure)))]
async fn erase_subject(
    State(app): State<App>,
    AuthOrHost(caller): AuthOrHost,
    Path(subject): Path<String>,
) -> ApiResult<Json<Erasure>> {
    Ok(Json(app.features.eraser.erase_subject(&caller, &subject).await?))
}

/// List the agents that keep a memory of their own about you
#[utoipa::path(get, path = "/v1/runtime-memory", tag = "Applications",
    responses((status = OK, description = "Found", body = List<RuntimeMemory>)))]
async fn list_runtime_memory(
    State(app): State<App>,
    Auth(caller): Auth,
) -> ApiResult<Json<List<RuntimeMemory>>> {
    Ok(Json(List { items: app.features.eraser.runtime_memory(&caller).await? }))
}

/// Erase all that one agent keeps about you
#[utoipa::path(delete, path = "/v1/runtime-memory/{agent}", tag = "Applications",
    params(("agent" = String, Path, description = "Its name")),
    responses((status = OK, description = "The receipt", body = Erasure)))]
async fn erase_runtime_memory(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(agent): Path<String>,
) -> ApiResult<Json<Erasure>> {
    Ok(Json(app.features.eraser.erase_runtime_memory(&caller, &agent).await?))
}
