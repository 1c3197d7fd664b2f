use axum::{Json, extract::State, response::Response};
use cairn_client::wire::List;
use cairn_core::{
    Page, PageRequest, TraceId,
    erasure::Erasure,
    memory::{Memory, NewMemory},
    reasoning::{NewThought, PathChoice, Standpoint, Thought, Trace},
};
use cairn_memory::Move;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{InSpace, PageInSpace, created};
use crate::{
    App,
    auth::Auth,
    extract::{Body, Path, Query},
    problem::ApiResult,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(begin_trace, list_traces))
        .routes(routes!(get_trace, erase_trace))
        .routes(routes!(think))
        .routes(routes!(select_path))
        .routes(routes!(backtrack))
        .routes(routes!(show_current_path))
        .routes(routes!(get_unexplored_branches))
        .routes(routes!(conclude_trace))
}

/// Begin a trace with its first thought
#[utoipa::path(post, path = "/v1/traces", tag = "Reasoning", params(InSpace), request_body = NewThought,
    responses((status = CREATED, description = "Begun", body = Standpoint)))]
async fn begin_trace(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(InSpace { space }): Query<InSpace>,
    Body(thought): Body<NewThought>,
) -> ApiResult<Response> {
    Ok(created(app.features.traces.reason(&caller, &space, None, Move::Think(thought)).await?))
}

/// List your traces and your agents', newest first
#[utoipa::path(get, path = "/v1/traces", tag = "Reasoning", params(PageInSpace),
    responses((status = OK, description = "One page", body = Page<Trace>)))]
async fn list_traces(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(PageInSpace { space, limit, cursor }): Query<PageInSpace>,
) -> ApiResult<Json<Page<Trace>>> {
    Ok(Json(
        app.features
            .traces
            .reasoning_traces(&caller, &space, &PageRequest { limit, cursor })
            .await?,
    ))
}

/// Get a whole trace
#[utoipa::path(get, path = "/v1/traces/{id}", tag = "Reasoning", params(("id" = TraceId, Path), InSpace),
    responses((status = OK, description = "Found", body = Trace)))]
async fn get_trace(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<TraceId>,
    Query(InSpace { space }): Query<InSpace>,
) -> ApiResult<Json<Trace>> {
    Ok(Json(app.features.traces.reasoning_trace(&caller, &space, Some(id)).await?))
}

/// Erase a trace for good
#[utoipa::path(delete, path = "/v1/traces/{id}", tag = "Reasoning", params(("id" = TraceId, Path), InSpace),
    responses((status = OK, description = "A receipt", body = Erasure)))]
async fn erase_trace(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<TraceId>,
    Query(InSpace { space }): Query<InSpace>,
) -> ApiResult<Json<Erasure>> {
    Ok(Json(app.features.traces.erase_trace(&caller, &space, id).await?))
}

/// Add a thought
#[utoipa::path(post, path = "/v1/traces/{id}/think", tag = "Reasoning", params(("id" = TraceId, Path), InSpace), request_body = NewThought,
    responses((status = OK, description = "Where the trace now stands", body = Standpoint)))]
async fn think(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<TraceId>,
    Query(InSpace { space }): Query<InSpace>,
    Body(thought): Body<NewThought>,
) -> ApiResult<Json<Standpoint>> {
    Ok(Json(app.features.traces.reason(&caller, &space, Some(id), Move::Think(thought)).await?))
}

/// Record alternatives, and follow one
#[utoipa::path(post, path = "/v1/traces/{id}/select-path", tag = "Reasoning", params(("id" = TraceId, Path), InSpace), request_body = PathChoice,
    responses((status = OK, description = "Where the trace now stands", body = Standpoint)))]
async fn select_path(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<TraceId>,
    Query(InSpace { space }): Query<InSpace>,
    Body(choice): Body<PathChoice>,
) -> ApiResult<Json<Standpoint>> {
    Ok(Json(app.features.traces.reason(&caller, &space, Some(id), Move::SelectPath(choice)).await?))
}

/// Go back to the last confident thought before the current one
#[utoipa::path(post, path = "/v1/traces/{id}/backtrack", tag = "Reasoning", params(("id" = TraceId, Path), InSpace),
    responses((status = OK, description = "Where the trace now stands", body = Standpoint)))]
async fn backtrack(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<TraceId>,
    Query(InSpace { space }): Query<InSpace>,
) -> ApiResult<Json<Standpoint>> {
    Ok(Json(app.features.traces.reason(&caller, &space, Some(id), Move::Backtrack).await?))
}

/// The thoughts from the first to the current one
#[utoipa::path(get, path = "/v1/traces/{id}/path", tag = "Reasoning", params(("id" = TraceId, Path), InSpace),
    responses((status = OK, description = "In order", body = List<Thought>)))]
async fn show_current_path(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<TraceId>,
    Query(InSpace { space }): Query<InSpace>,
) -> ApiResult<Json<List<Thought>>> {
    let trace = app.features.traces.reasoning_trace(&caller, &space, Some(id)).await?;
    Ok(Json(List { items: trace.path().into_iter().cloned().collect() }))
}

/// The alternatives that have not been followed
#[utoipa::path(get, path = "/v1/traces/{id}/unexplored-branches", tag = "Reasoning", params(("id" = TraceId, Path), InSpace),
    responses((status = OK, description = "Oldest first", body = List<Thought>)))]
async fn get_unexplored_branches(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<TraceId>,
    Query(InSpace { space }): Query<InSpace>,
) -> ApiResult<Json<List<Thought>>> {
    let trace = app.features.traces.reasoning_trace(&caller, &space, Some(id)).await?;
    Ok(Json(List { items: trace.unexplored().into_iter().cloned().collect() }))
}

/// Store a trace's conclusion as a memory that links to it
#[utoipa::path(post, path = "/v1/traces/{id}/conclusion", tag = "Reasoning", params(("id" = TraceId, Path), InSpace), request_body = NewMemory,
    responses((status = CREATED, description = "Stored", body = Memory)))]
async fn conclude_trace(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<TraceId>,
    Query(InSpace { space }): Query<InSpace>,
    Body(new): Body<NewMemory>,
) -> ApiResult<Response> {
    let new = NewMemory { trace_id: Some(id), ..new };
    Ok(created(app.features.memories.store(&caller, &space, new).await?.memory))
}
