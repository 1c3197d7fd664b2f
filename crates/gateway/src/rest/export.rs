use axum::{
    Json,
    extract::{Request, State},
};
use cairn_core::{
    export::{ExportPage, Imported},
    limits,
    shape::Shape,
    space::SpaceName,
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::InSpace;
use crate::{
    App,
    auth::Auth,
    extract::{Query, read_object},
    problem::ApiResult,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(export_memories)).routes(routes!(import_memories))
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default, deny_unknown_fields)]
struct Export {
    /// Which space. `private` (the default), `runtime`, or `runtime:<agent name>`.
    #[param(value_type = Option<String>)]
    space: SpaceName,
    /// The `next_offset` of the page before.
    offset: Option<i64>,
    /// Memories and sources on a page, together, 1 to 1,000. Default 200.
    limit: Option<u32>,
}

/// Export memories and sources, a page at a time
#[utoipa::path(get, path = "/v1/export", tag = "Export", params(Export),
    responses((status = OK, description = "One page", body = ExportPage)))]
async fn export_memories(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(Export { space, offset, limit }): Query<Export>,
) -> ApiResult<Json<ExportPage>> {
    Ok(Json(app.features.exports.export(&caller, &space, offset, limit).await?))
}

/// Import a page of an export
///
/// Send the pages in order. Sending one again adds nothing.
#[utoipa::path(post, path = "/v1/import", tag = "Export", params(InSpace),
    request_body = ExportPage, responses((status = OK, description = "Done", body = Imported)))]
async fn import_memories(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(InSpace { space }): Query<InSpace>,
    request: Request,
) -> ApiResult<Json<Imported>> {
    let page = read_object(request, limits::BODY_BYTES, Shape::of_export()).await?;
    Ok(Json(app.features.exports.import(&caller, &space, page).await?))
}
