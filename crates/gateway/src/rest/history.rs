use axum::{Json, extract::State};
use cairn_core::{
    AgentId, Caller, MemoryId, Page, PageRequest, Result,
    history::{Provenance, Receipt},
    input,
    memory::Memory,
    space::SpaceName,
};
use cairn_memory::Span;
use chrono::{DateTime, Utc};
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
    OpenApiRouter::new()
        .routes(routes!(space_timeline))
        .routes(routes!(memory_timeline))
        .routes(routes!(trace_memory))
        .routes(routes!(list_receipts))
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default, deny_unknown_fields)]
struct Period {
    /// `private`, `runtime` or `runtime:<agent name>`. Default: private, for a caller who has that.
    #[param(value_type = Option<String>)]
    space: SpaceName,
    /// Items on a page, 1 to 1,000. Default 50.
    limit: Option<u32>,
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
    /// Revisions made at or after this time.
    #[serde(deserialize_with = "input::time")]
    since: Option<DateTime<Utc>>,
    /// Revisions made at or before this time.
    #[serde(deserialize_with = "input::last_time")]
    as_of: Option<DateTime<Utc>>,
}

impl Period {
    async fn read(
        self,
        app: &App,
        caller: &Caller,
        memory: Option<MemoryId>,
    ) -> Result<Page<Memory>> {
        let Self { space, limit, cursor, since, as_of } = self;
        app.features
            .memories
            .timeline(caller, &space, Span { memory, since, as_of }, &PageRequest { limit, cursor })
            .await
    }
}

/// Every revision in a space, newest first
///
/// Each has the first 2,000 characters of its text. A confirmation is listed as the revision that it
/// confirmed, with the `change` `reinforced`.
#[utoipa::path(get, path = "/v1/timeline", tag = "History", params(Period),
    responses((status = OK, description = "One page", body = Page<Memory>)))]
async fn space_timeline(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(period): Query<Period>,
) -> ApiResult<Json<Page<Memory>>> {
    Ok(Json(period.read(&app, &caller, None).await?))
}

/// A memory's revisions and confirmations, newest first
#[utoipa::path(get, path = "/v1/memories/{id}/timeline", tag = "History", params(("id" = MemoryId, Path), Period),
    responses((status = OK, description = "One page", body = Page<Memory>)))]
async fn memory_timeline(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<MemoryId>,
    Query(period): Query<Period>,
) -> ApiResult<Json<Page<Memory>>> {
    Ok(Json(period.read(&app, &caller, Some(id)).await?))
}

/// A memory's provenance
#[utoipa::path(get, path = "/v1/memories/{id}/trace", tag = "History", params(("id" = MemoryId, Path), InSpace),
    responses((status = OK, description = "The tree", body = Provenance)))]
async fn trace_memory(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<MemoryId>,
    Query(InSpace { space }): Query<InSpace>,
) -> ApiResult<Json<Provenance>> {
    Ok(Json(app.features.memories.trace(&caller, &space, id).await?))
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default, deny_unknown_fields)]
struct Receipts {
    /// `private`, `runtime` or `runtime:<agent name>`. Default: private, for a caller who has that.
    #[param(value_type = Option<String>)]
    space: SpaceName,
    /// Items on a page, 1 to 1,000. Default 50.
    limit: Option<u32>,
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
    /// Only those that gave this memory.
    memory: Option<MemoryId>,
    agent: Option<AgentId>,
}

/// Which agent was given which revisions, newest first
#[utoipa::path(get, path = "/v1/receipts", tag = "History", params(Receipts),
    responses((status = OK, description = "One page", body = Page<Receipt>)))]
async fn list_receipts(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(Receipts { space, limit, cursor, memory, agent }): Query<Receipts>,
) -> ApiResult<Json<Page<Receipt>>> {
    Ok(Json(
        app.features
            .memories
            .receipts(&caller, &space, memory, agent, &PageRequest { limit, cursor })
            .await?,
    ))
}
