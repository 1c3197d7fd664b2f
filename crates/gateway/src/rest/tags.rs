use axum::{Json, extract::State, http::StatusCode};
use cairn_client::wire::List;
use cairn_core::{
    space::SpaceName,
    tag::{Tag, TagCorrection},
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::InSpace;
use crate::{
    App,
    auth::Auth,
    extract::{Body, Query},
    problem::ApiResult,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_tags)).routes(routes!(correct_tag))
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default, deny_unknown_fields)]
struct Listing {
    /// `private`, `runtime` or `runtime:<agent name>`. Default: private, for a caller who has that.
    #[param(value_type = Option<String>)]
    space: SpaceName,
    workspace: Option<String>,
    /// 1 to 1,000. Default 100.
    limit: Option<u32>,
}

/// List the tags of the newest 50,000 memories, merged by meaning
#[utoipa::path(get, path = "/v1/tags", tag = "Memories", params(Listing),
    responses((status = OK, description = "The most used first", body = List<Tag>)))]
async fn list_tags(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(Listing { space, workspace, limit }): Query<Listing>,
) -> ApiResult<Json<List<Tag>>> {
    Ok(Json(List { items: app.features.memories.tags(&caller, &space, workspace, limit).await? }))
}

/// Merge a tag with another, or set it apart
#[utoipa::path(post, path = "/v1/tags/corrections", tag = "Memories", params(InSpace), request_body = TagCorrection,
    responses((status = NO_CONTENT, description = "Done")))]
async fn correct_tag(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(InSpace { space }): Query<InSpace>,
    Body(correction): Body<TagCorrection>,
) -> ApiResult<StatusCode> {
    app.features.memories.correct_tag(&caller, &space, correction).await?;
    Ok(StatusCode::NO_CONTENT)
}
