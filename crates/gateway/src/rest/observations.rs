use axum::{Json, extract::State, http::StatusCode};
use cairn_core::{
    MemoryId, ObservationId,
    memory::{MemoryPatch, NewObservation, Updated},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::InSpace;
use crate::{
    App,
    auth::Auth,
    extract::{Body, Path, Query},
    problem::ApiResult,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(add_observation)).routes(routes!(remove_observation))
}

/// Add a dated observation to a memory
///
/// An agent's addition to a reviewed memory waits for the person, as any edit does.
#[utoipa::path(post, path = "/v1/memories/{id}/observations", tag = "Memories", params(("id" = MemoryId, Path), InSpace),
    request_body = NewObservation, responses((status = CREATED, description = "The new revision", body = Updated),
    (status = ACCEPTED, description = "Unchanged, with a proposal", body = Updated)))]
async fn add_observation(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<MemoryId>,
    Query(InSpace { space }): Query<InSpace>,
    Body(new): Body<NewObservation>,
) -> ApiResult<(StatusCode, Json<Updated>)> {
    let patch = MemoryPatch { add_observations: vec![new], ..MemoryPatch::default() };
    let updated = app.features.memories.update(&caller, &space, id, patch).await?;
    Ok((updated.proposal_id.map_or(StatusCode::CREATED, |_| StatusCode::ACCEPTED), Json(updated)))
}

/// Remove an observation
///
/// Earlier revisions keep it.
#[utoipa::path(delete, path = "/v1/memories/{id}/observations/{observation}", tag = "Memories",
    params(("id" = MemoryId, Path), ("observation" = ObservationId, Path), InSpace),
    responses((status = OK, description = "The new revision", body = Updated),
    (status = ACCEPTED, description = "Unchanged, with a proposal", body = Updated)))]
async fn remove_observation(
    State(app): State<App>,
    Auth(caller): Auth,
    Path((id, observation)): Path<(MemoryId, ObservationId)>,
    Query(InSpace { space }): Query<InSpace>,
) -> ApiResult<(StatusCode, Json<Updated>)> {
    let patch = MemoryPatch { remove_observations: vec![observation], ..MemoryPatch::default() };
    let updated = app.features.memories.update(&caller, &space, id, patch).await?;
    Ok((updated.proposal_id.map_or(StatusCode::OK, |_| StatusCode::ACCEPTED), Json(updated)))
}
