use axum::{Json, extract::State};
use cairn_core::{
    Page, PageRequest,
    space::SpaceName,
    workspace::{Workspace, WorkspaceMove, WorkspaceMoved},
};
use serde::Deserialize;
use utoipa::IntoParams;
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

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default, deny_unknown_fields)]
struct Listing {
    /// `private`, `runtime` or `runtime:<agent name>`. Default: private, for a caller who has that.
    #[param(value_type = Option<String>)]
    space: SpaceName,
    /// Items on a page, 1 to 1,000. Default 1,000.
    limit: Option<u32>,
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
}

/// List workspaces
#[utoipa::path(get, path = "/v1/workspaces", tag = "Memories", params(Listing),
    responses((status = OK, description = "The most recently used first", body = Page<Workspace>)))]
async fn list_workspaces(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(Listing { space, limit, cursor }): Query<Listing>,
) -> ApiResult<Json<Page<Workspace>>> {
    Ok(Json(
        app.features.memories.workspaces(&caller, &space, &PageRequest { limit, cursor }).await?,
    ))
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
    Ok(Json(app.features.memories.move_workspace(&caller, &space, asked, false).await?))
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
    Ok(Json(app.features.memories.move_workspace(&caller, &space, asked, true).await?))
}
