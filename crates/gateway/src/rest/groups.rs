use axum::{Json, extract::State, http::StatusCode, response::Response};
use cairn_client::wire::List;
use cairn_core::{
    GroupId, MemberId,
    directory::{Group, GroupName},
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
        .routes(routes!(list_groups, create_group))
        .routes(routes!(rename_group, delete_group))
        .routes(routes!(add_group_member, remove_group_member))
}

/// List the groups
#[utoipa::path(get, path = "/v1/groups", tag = "Groups",
    responses((status = OK, description = "Found", body = List<Group>)))]
async fn list_groups(State(app): State<App>, Auth(caller): Auth) -> ApiResult<Json<List<Group>>> {
    Ok(Json(List { items: app.identity.directory.groups(&caller).await? }))
}

/// Create a group
#[utoipa::path(post, path = "/v1/groups", tag = "Groups",
    request_body = GroupName,
    responses((status = CREATED, description = "Created", body = Group)))]
async fn create_group(
    State(app): State<App>,
    Auth(caller): Auth,
    Body(new): Body<GroupName>,
) -> ApiResult<Response> {
    Ok(created(app.identity.directory.create_group(&caller, new).await?))
}

/// Rename a group
#[utoipa::path(patch, path = "/v1/groups/{id}", tag = "Groups",
    params(("id" = GroupId, Path)), request_body = GroupName,
    responses((status = OK, description = "Done", body = Group)))]
async fn rename_group(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<GroupId>,
    Body(new): Body<GroupName>,
) -> ApiResult<Json<Group>> {
    Ok(Json(app.identity.directory.rename_group(&caller, id, new).await?))
}

/// Delete a group, and its grants
#[utoipa::path(delete, path = "/v1/groups/{id}", tag = "Groups",
    params(("id" = GroupId, Path)), responses((status = NO_CONTENT, description = "Done")))]
async fn delete_group(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<GroupId>,
) -> ApiResult<StatusCode> {
    app.identity.directory.delete_group(&caller, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Add a member to a group
#[utoipa::path(put, path = "/v1/groups/{id}/members/{member}", tag = "Groups",
    params(("id" = GroupId, Path), ("member" = MemberId, Path)),
    responses((status = OK, description = "Done", body = Group)))]
async fn add_group_member(
    State(app): State<App>,
    Auth(caller): Auth,
    Path((id, member)): Path<(GroupId, MemberId)>,
) -> ApiResult<Json<Group>> {
    Ok(Json(app.identity.directory.set_group_member(&caller, id, member, true).await?))
}

/// Take a member out of a group
#[utoipa::path(delete, path = "/v1/groups/{id}/members/{member}", tag = "Groups",
    params(("id" = GroupId, Path), ("member" = MemberId, Path)),
    responses((status = OK, description = "Done", body = Group)))]
async fn remove_group_member(
    State(app): State<App>,
    Auth(caller): Auth,
    Path((id, member)): Path<(GroupId, MemberId)>,
) -> ApiResult<Json<Group>> {
    Ok(Json(app.identity.directory.set_group_member(&caller, id, member, false).await?))
}
