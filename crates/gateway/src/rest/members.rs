use axum::{Json, extract::State, response::Response};
use cairn_client::wire::List;
use cairn_core::{
    MemberId, Page, PageRequest, SpaceId,
    directory::{HandOver, Invitation, Member, MemberPatch, NewInvitation, NewServiceAccount},
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::created;
use crate::{
    App,
    auth::Auth,
    extract::{Body, Path, Query},
    problem::ApiResult,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_members))
        .routes(routes!(update_member, remove_member))
        .routes(routes!(hand_over))
        .routes(routes!(invite))
        .routes(routes!(add_service_account))
}

/// List the members
#[utoipa::path(get, path = "/v1/members", tag = "Members",
    params(Listing), responses((status = OK, description = "Found", body = Page<Member>)))]
async fn list_members(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(listing): Query<Listing>,
) -> ApiResult<Json<Page<Member>>> {
    let page = PageRequest { limit: listing.limit, cursor: listing.cursor };
    Ok(Json(app.identity.directory.members(&caller, listing.removed, &page).await?))
}

/// Change a member's name or role, or suspend them
#[utoipa::path(patch, path = "/v1/members/{id}", tag = "Members",
    params(("id" = MemberId, Path)), request_body = MemberPatch,
    responses((status = OK, description = "Done", body = Member)))]
async fn update_member(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<MemberId>,
    Body(patch): Body<MemberPatch>,
) -> ApiResult<Json<Member>> {
    Ok(Json(app.identity.directory.update_member(&caller, id, patch).await?))
}

/// Remove a member
///
/// All their access ends for good. The last owner cannot be removed.
#[utoipa::path(delete, path = "/v1/members/{id}", tag = "Members",
    params(("id" = MemberId, Path)),
    responses((status = OK, description = "Done", body = Member)))]
async fn remove_member(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<MemberId>,
) -> ApiResult<Json<Member>> {
    Ok(Json(app.identity.directory.remove_member(&caller, id).await?))
}

/// Hand a leaver's domains to another member
///
/// It works before or after the removal, and returns the domains' ids.
#[utoipa::path(post, path = "/v1/members/{id}/hand-over", tag = "Members",
    params(("id" = MemberId, Path)), request_body = HandOver,
    responses((status = OK, description = "Done", body = List<SpaceId>)))]
async fn hand_over(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<MemberId>,
    Body(heir): Body<HandOver>,
) -> ApiResult<Json<List<SpaceId>>> {
    Ok(Json(List { items: app.features.domains.hand_over(&caller, id, heir.to).await? }))
}

/// Invite someone by a one-time link
///
/// Cairn sends no email: pass the link on. Inviting them again replaces it.
#[utoipa::path(post, path = "/v1/invitations", tag = "Members",
    request_body = NewInvitation,
    responses((status = CREATED, description = "Created", body = Invitation)))]
async fn invite(
    State(app): State<App>,
    Auth(caller): Auth,
    Body(new): Body<NewInvitation>,
) -> ApiResult<Response> {
    Ok(created(app.identity.directory.invite(&caller, new).await?))
}

/// Register a service account
#[utoipa::path(post, path = "/v1/service-accounts", tag = "Members",
    request_body = NewServiceAccount,
    responses((status = CREATED, description = "Created", body = Member)))]
async fn add_service_account(
    State(app): State<App>,
    Auth(caller): Auth,
    Body(new): Body<NewServiceAccount>,
) -> ApiResult<Response> {
    Ok(created(app.identity.directory.add_service_account(&caller, new).await?))
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default, deny_unknown_fields)]
struct Listing {
    /// Items on a page, 1 to 1,000. Default 50.
    limit: Option<u32>,
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
    /// List those who were removed instead. For admins.
    removed: bool,
}
