use axum::{Json, extract::State};
use cairn_client::wire::List;
use cairn_core::workspace::{Workspace, WorkspaceMove, WorkspaceMoved};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::InSpace;
use crate::{
    App,
    auth::Auth,
    extract::{Body, Query},
    problem::ApiResult,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_workspaces))
        .routes(routes!(rename_workspace))
        .routes(routes!(merge_workspaces))
}

/// List workspaces
#[utoipa::path(get, path = "/v1/workspaces", tag = "Memories", params(InSpace),
    responses((status = OK, description = "The 1,000 most recently used", body = List<Workspace>)))]
async fn list_workspaces(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(InSpace { space }): Query<InSpace>,
) -> ApiResult<Json<List<Workspace>>> {
    Ok(Json(List { items: app.memories.workspaces(&caller, &space).await? }))
}

/// Rename a workspace
///
/// The old name goes on standing for it, in every call.
#[utoipa::path(post, path = "/v1/workspaces/rename", tag = "Memories", params(InSpace), request_body = WorkspaceMove,
    responses((status = OK, description = "Done", body = WorkspaceMoved)))]
async fn rename_workspace(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(InSpace { space }): Query<InSpace>,
    Body(asked): Body<WorkspaceMove>,
) -> ApiResult<Json<WorkspaceMoved>> {
    Ok(Json(app.memories.move_workspace(&caller, &space, asked, false).await?))
}

/// Merge a workspace into another
///
/// Its name goes on standing for the other, in every call.
#[utoipa::path(post, path = "/v1/workspaces/merge", tag = "Memories", params(InSpace), request_body = WorkspaceMove,
    responses((status = OK, description = "Done", body = WorkspaceMoved)))]
async fn merge_workspaces(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(InSpace { space }): Query<InSpace>,
    Body(asked): Body<WorkspaceMove>,
) -> ApiResult<Json<WorkspaceMoved>> {
    Ok(Json(app.memories.move_workspace(&caller, &space, asked, true).await?))
}
