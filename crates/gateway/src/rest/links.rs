use axum::{Json, extract::State, http::StatusCode};
use cairn_client::wire::List;
use cairn_core::{MemoryId, memory::Link};
use cairn_memory::Between;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::InSpace;
use crate::{
    App,
    auth::Auth,
    extract::{Path, Query},
    problem::ApiResult,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_links)).routes(routes!(link_memories, unlink_memories))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct LinkPath {
    id: MemoryId,
    /// An open set: relates_to, part_of, caused_by, …
    relation: String,
    target: MemoryId,
}

impl LinkPath {
    fn between(&self) -> Between<'_> {
        Between { from: self.id, relation: &self.relation, to: self.target }
    }
}

/// List the links from and to a memory
#[utoipa::path(get, path = "/v1/memories/{id}/links", tag = "Memories", params(("id" = MemoryId, Path), InSpace),
    responses((status = OK, description = "Oldest first", body = List<Link>)))]
async fn list_links(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<MemoryId>,
    Query(InSpace { space }): Query<InSpace>,
) -> ApiResult<Json<List<Link>>> {
    Ok(Json(List { items: app.features.memories.links(&caller, &space, id).await? }))
}

/// Link two memories
///
/// Recall follows links in both directions, as far as `graph_hops` says.
#[utoipa::path(put, path = "/v1/memories/{id}/links/{relation}/{target}", tag = "Memories", params(LinkPath, InSpace),
    responses((status = OK, description = "The link", body = Link)))]
async fn link_memories(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(path): Path<LinkPath>,
    Query(InSpace { space }): Query<InSpace>,
) -> ApiResult<Json<Link>> {
    Ok(Json(app.features.memories.link(&caller, &space, path.between()).await?))
}

/// Remove a link
#[utoipa::path(delete, path = "/v1/memories/{id}/links/{relation}/{target}", tag = "Memories", params(LinkPath, InSpace),
    responses((status = NO_CONTENT, description = "Removed")))]
async fn unlink_memories(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(path): Path<LinkPath>,
    Query(InSpace { space }): Query<InSpace>,
) -> ApiResult<StatusCode> {
    app.features.memories.unlink(&caller, &space, path.between()).await?;
    Ok(StatusCode::NO_CONTENT)
}
