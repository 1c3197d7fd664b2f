use axum::{Json, extract::State};
use cairn_core::{
    memory::Indexing,
    recall::{Bootstrap, BootstrapRequest, Recall, RecallRequest},
};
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
        .routes(routes!(recall))
        .routes(routes!(bootstrap))
        .routes(routes!(get_indexing))
        .routes(routes!(retry_indexing))
}

/// Recall what bears on a query
#[utoipa::path(post, path = "/v1/recall", tag = "Recall", params(InSpace), request_body = RecallRequest,
    responses((status = OK, description = "What was found, best first", body = Recall)))]
async fn recall(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(InSpace { space }): Query<InSpace>,
    Body(request): Body<RecallRequest>,
) -> ApiResult<Json<Recall>> {
    Ok(Json(app.features.searcher.recall(&caller, &space, request).await?))
}

/// Reviewed memories for the start of a conversation
#[utoipa::path(post, path = "/v1/bootstrap", tag = "Recall", params(InSpace),
    request_body = BootstrapRequest, responses((status = OK, description = "The best, within the budget", body = Bootstrap)))]
async fn bootstrap(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(InSpace { space }): Query<InSpace>,
    Body(request): Body<BootstrapRequest>,
) -> ApiResult<Json<Bootstrap>> {
    Ok(Json(app.features.searcher.bootstrap(&caller, &space, request).await?))
}

/// Background work on the caller's spaces
#[utoipa::path(get, path = "/v1/indexing", tag = "Recall", responses((status = OK, description = "The counts", body = Indexing)))]
async fn get_indexing(State(app): State<App>, Auth(caller): Auth) -> ApiResult<Json<Indexing>> {
    Ok(Json(app.features.backlogs.indexing(&caller).await?))
}

/// Retry the background work that failed
#[utoipa::path(post, path = "/v1/indexing/retry", tag = "Recall", responses((status = OK, description = "The counts afterwards", body = Indexing)))]
async fn retry_indexing(State(app): State<App>, Auth(caller): Auth) -> ApiResult<Json<Indexing>> {
    Ok(Json(app.features.backlogs.retry_indexing(&caller).await?))
}
