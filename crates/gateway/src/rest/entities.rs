use axum::{Json, extract::State};
use cairn_core::{
    Page, PageRequest,
    graph::{
        Entity, EntityFilter, EntityMerge, EntityPatch, EntitySplit, EntityTimeline, EntityView,
    },
    history::Moment,
    input,
    space::{Locator, SpaceName},
};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::InGraph;
use crate::{
    App,
    auth::Auth,
    extract::{Body, Path, Query},
    problem::ApiResult,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_entities))
        .routes(routes!(get_entity, update_entity))
        .routes(routes!(get_entity_timeline))
        .routes(routes!(merge_entities))
        .routes(routes!(split_entity))
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default, deny_unknown_fields)]
struct Listing {
    /// `private`, `runtime` or `runtime:<agent name>`. Default: private, for a caller who has that.
    #[param(value_type = Option<String>)]
    space: SpaceName,
    /// A domain's slug, for its graph instead.
    domain: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
    /// The start of one of its names.
    name: Option<String>,
    /// List the hidden entities instead.
    hidden: bool,
    /// The graph as Cairn knew it at this time.
    #[serde(deserialize_with = "input::last_time")]
    as_of: Option<DateTime<Utc>>,
    /// Items on a page, 1 to 1,000. Default 50.
    limit: Option<u32>,
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
}

/// List entities, the most mentioned first
#[utoipa::path(get, path = "/v1/graph/entities", tag = "Graph", params(Listing),
    responses((status = OK, description = "One page", body = Page<Entity>)))]
async fn list_entities(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(listing): Query<Listing>,
) -> ApiResult<Json<Page<Entity>>> {
    let Listing { space, domain, kind, name, hidden, as_of, limit, cursor } = listing;
    let (at, filter) =
        (Locator::either(&space, domain.as_deref()), EntityFilter { kind, name, hidden });
    Ok(Json(
        app.features
            .graph
            .entities(&caller, at, filter, as_of, &PageRequest { limit, cursor })
            .await?,
    ))
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default, deny_unknown_fields)]
struct Reading {
    /// `private`, `runtime` or `runtime:<agent name>`. Default: private, for a caller who has that.
    #[param(value_type = Option<String>)]
    space: SpaceName,
    /// A domain's slug, for its graph instead.
    domain: Option<String>,
    /// Give the relations that held at this time.
    #[serde(deserialize_with = "input::last_time")]
    valid_at: Option<DateTime<Utc>>,
    /// The graph as Cairn knew it at this time.
    #[serde(deserialize_with = "input::last_time")]
    as_of: Option<DateTime<Utc>>,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default, deny_unknown_fields)]
struct Known {
    /// `private`, `runtime` or `runtime:<agent name>`. Default: private, for a caller who has that.
    #[param(value_type = Option<String>)]
    space: SpaceName,
    /// A domain's slug, for its graph instead.
    domain: Option<String>,
    /// The graph as Cairn knew it at this time.
    #[serde(deserialize_with = "input::last_time")]
    as_of: Option<DateTime<Utc>>,
}

/// Get an entity, with its aliases, relations and memories
#[utoipa::path(get, path = "/v1/graph/entities/{entity}", tag = "Graph",
    params(("entity" = String, Path, description = "Its id, or one of its names"), Reading),
    responses((status = OK, description = "Found", body = EntityView)))]
async fn get_entity(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(entity): Path<String>,
    Query(reading): Query<Reading>,
) -> ApiResult<Json<EntityView>> {
    let at = Locator::either(&reading.space, reading.domain.as_deref());
    Ok(Json(
        app.features
            .graph
            .entity(
                &caller,
                at,
                &entity,
                Moment { as_of: reading.as_of, valid_at: reading.valid_at },
            )
            .await?,
    ))
}

/// When an entity was mentioned, and when its relations began and ended
#[utoipa::path(get, path = "/v1/graph/entities/{entity}/timeline", tag = "Graph",
    params(("entity" = String, Path, description = "Its id, or one of its names"), Known),
    responses((status = OK, description = "Oldest first", body = EntityTimeline)))]
async fn get_entity_timeline(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(entity): Path<String>,
    Query(known): Query<Known>,
) -> ApiResult<Json<EntityTimeline>> {
    let at = Locator::either(&known.space, known.domain.as_deref());
    Ok(Json(app.features.graph.entity_timeline(&caller, at, &entity, known.as_of).await?))
}

/// Correct an entity's name, type or aliases, or hide it
#[utoipa::path(patch, path = "/v1/graph/entities/{entity}", tag = "Graph", request_body = EntityPatch,
    params(("entity" = String, Path, description = "Its id, or one of its names"), InGraph),
    responses((status = OK, description = "Done", body = EntityView)))]
async fn update_entity(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(entity): Path<String>,
    Query(graph): Query<InGraph>,
    Body(patch): Body<EntityPatch>,
) -> ApiResult<Json<EntityView>> {
    Ok(Json(app.features.graph.update_entity(&caller, graph.locator(), &entity, patch).await?))
}

/// Merge an entity into another
#[utoipa::path(post, path = "/v1/graph/entities/{entity}/merge", tag = "Graph", request_body = EntityMerge,
    params(("entity" = String, Path, description = "Its id, or one of its names"), InGraph),
    responses((status = OK, description = "The one that stays", body = EntityView)))]
async fn merge_entities(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(entity): Path<String>,
    Query(graph): Query<InGraph>,
    Body(merge): Body<EntityMerge>,
) -> ApiResult<Json<EntityView>> {
    Ok(Json(
        app.features.graph.merge_entities(&caller, graph.locator(), &entity, &merge.into).await?,
    ))
}

/// Take some of an entity's mentions into a new one
#[utoipa::path(post, path = "/v1/graph/entities/{entity}/split", tag = "Graph", request_body = EntitySplit,
    params(("entity" = String, Path, description = "Its id, or one of its names"), InGraph),
    responses((status = OK, description = "The new one", body = EntityView)))]
async fn split_entity(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(entity): Path<String>,
    Query(graph): Query<InGraph>,
    Body(split): Body<EntitySplit>,
) -> ApiResult<Json<EntityView>> {
    Ok(Json(app.features.graph.split_entity(&caller, graph.locator(), &entity, split).await?))
}
