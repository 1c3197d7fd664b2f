use axum::{Json, extract::State, response::Response};
use cairn_core::{
    Page, PageRequest, SourceId,
    erasure::Erasure,
    review::Changed,
    source::{NewConversation, Source},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{InSpace, PageInSpace, received};
use crate::{
    App,
    auth::Auth,
    extract::{Body, Path, Query},
    problem::ApiResult,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(submit_conversation))
        .routes(routes!(list_sources))
        .routes(routes!(get_source))
        .routes(routes!(withdraw_source))
        .routes(routes!(erase_source))
}

/// Submit a completed conversation for extraction
///
/// Its facts follow as unreviewed memories once `/v1/indexing` shows none pending.
#[utoipa::path(post, path = "/v1/conversations", tag = "Sources", params(InSpace),
    request_body = NewConversation, responses((status = CREATED, description = "Its source", body = Source)))]
async fn submit_conversation(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(InSpace { space }): Query<InSpace>,
    Body(new): Body<NewConversation>,
) -> ApiResult<Response> {
    let stored = app.features.conversations.submit_conversation(&caller, &space, new).await?;
    Ok(received(stored))
}

/// List sources, newest first
#[utoipa::path(get, path = "/v1/sources", tag = "Sources", params(PageInSpace),
    responses((status = OK, description = "One page", body = Page<Source>)))]
async fn list_sources(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(PageInSpace { space, limit, cursor }): Query<PageInSpace>,
) -> ApiResult<Json<Page<Source>>> {
    Ok(Json(
        app.features.conversations.sources(&caller, &space, &PageRequest { limit, cursor }).await?,
    ))
}

/// Get a source, with its text if that is retained and a person asks
#[utoipa::path(get, path = "/v1/sources/{id}", tag = "Sources", params(("id" = SourceId, Path), InSpace),
    responses((status = OK, description = "Found", body = Source)))]
async fn get_source(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<SourceId>,
    Query(InSpace { space }): Query<InSpace>,
) -> ApiResult<Json<Source>> {
    Ok(Json(app.features.conversations.source(&caller, &space, id).await?))
}

/// Forget all that came from a source
#[utoipa::path(post, path = "/v1/sources/{id}/withdraw", tag = "Sources", params(("id" = SourceId, Path), InSpace),
    responses((status = OK, description = "Done", body = Changed)))]
async fn withdraw_source(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<SourceId>,
    Query(InSpace { space }): Query<InSpace>,
) -> ApiResult<Json<Changed>> {
    Ok(Json(app.features.conversations.withdraw_source(&caller, &space, id).await?))
}

/// Erase a source with all that came from it
#[utoipa::path(post, path = "/v1/sources/{id}/erase", tag = "Sources", params(("id" = SourceId, Path), InSpace),
    responses((status = OK, description = "The receipt", body = Erasure)))]
async fn erase_source(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<SourceId>,
    Query(InSpace { space }): Query<InSpace>,
) -> ApiResult<Json<Erasure>> {
    Ok(Json(app.features.conversations.erase_source(&caller, &space, id).await?))
}
