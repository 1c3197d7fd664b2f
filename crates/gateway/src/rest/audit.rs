use axum::{
    Json,
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use cairn_core::{
    Page,
    audit::{Checkpoint, Event, EventFilter, Verification, VerifyRequest},
};
use futures::TryStreamExt;
use serde_json::json;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    App,
    auth::Auth,
    extract::{Body, Query},
    problem::ApiResult,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_events))
        .routes(routes!(get_checkpoint))
        .routes(routes!(verify_chain))
        .routes(routes!(export_events))
}

/// List events, newest first
///
/// Admins see all of them, and other people their own.
#[utoipa::path(get, path = "/v1/audit/events", tag = "Audit",
    params(EventFilter), responses((status = OK, description = "Found", body = Page<Event>)))]
async fn list_events(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(filter): Query<EventFilter>,
) -> ApiResult<Json<Page<Event>>> {
    Ok(Json(app.identity.audit.events(&caller, filter).await?))
}

/// The signed end of the hash chain, to keep elsewhere
#[utoipa::path(get, path = "/v1/audit/checkpoint", tag = "Audit",
    responses((status = OK, description = "Found", body = Checkpoint)))]
async fn get_checkpoint(State(app): State<App>, Auth(caller): Auth) -> ApiResult<Json<Checkpoint>> {
    Ok(Json(app.identity.audit.checkpoint(&caller).await?))
}

/// Check the chain for an edited or removed event
#[utoipa::path(post, path = "/v1/audit/verify", tag = "Audit",
    request_body = VerifyRequest,
    responses((status = OK, description = "Done", body = Verification)))]
async fn verify_chain(
    State(app): State<App>,
    Auth(caller): Auth,
    Body(request): Body<VerifyRequest>,
) -> ApiResult<Json<Verification>> {
    Ok(Json(app.identity.audit.verify_chain(&caller, request.checkpoints).await?))
}

/// Export events as JSON Lines, in the chain's order
#[utoipa::path(get, path = "/v1/audit/export", tag = "Audit", params(EventFilter),
    responses((status = OK, description = "An event on each line", body = String, content_type = "application/jsonl")))]
async fn export_events(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(filter): Query<EventFilter>,
) -> ApiResult<Response> {
    let batches = app.identity.audit.export_events(caller, filter).await?;
    let lines = batches.map_ok(|events| {
        events.iter().map(|event| format!("{}\n", json!(event))).collect::<String>()
    });
    Ok(([(header::CONTENT_TYPE, "application/jsonl")], axum::body::Body::from_stream(lines))
        .into_response())
}
