use axum::{
    Json,
    extract::{Request, State},
};
use cairn_core::{
    export::{ExportPage, Imported},
    limits,
    shape::Shape,
    space::{Locator, SpaceName},
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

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
    /// `private`, `runtime` or `runtime:<agent name>`. Default: private, for a caller who has that.
    #[param(value_type = Option<String>)]
    space: SpaceName,
    /// A domain that the caller edits, in place of a space of their own.
    domain: Option<String>,
    /// The `next_offset` of the page before.
    offset: Option<i64>,
    /// Memories and sources on a page, together, 1 to 1,000. Default 200.
    limit: Option<u32>,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default, deny_unknown_fields)]
struct Import {
    /// `private` or `runtime:<agent name>`. Default: where the page is from.
    #[param(value_type = Option<String>)]
    space: Option<SpaceName>,
    /// For a domain's export: the domain that takes it. Default: the one that it is from.
    domain: Option<String>,
}

/// Export a space or a domain, a page at a time
#[utoipa::path(get, path = "/v1/export", tag = "Export", params(Export),
    responses((status = OK, description = "One page", body = ExportPage)))]
async fn export_memories(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(Export { space, domain, offset, limit }): Query<Export>,
) -> ApiResult<Json<ExportPage>> {
    Ok(Json(
        app.features
            .exports
            .export(&caller, Locator::either(&space, domain.as_deref()), offset, limit)
            .await?,
    ))
}

/// Import a page of an export
///
/// Send the pages in order. Sending one again adds nothing.
#[utoipa::path(post, path = "/v1/import", tag = "Export", params(Import),
    request_body = ExportPage, responses((status = OK, description = "Done", body = Imported)))]
async fn import_memories(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(Import { space, domain }): Query<Import>,
    request: Request,
) -> ApiResult<Json<Imported>> {
    let page = read_object(request, limits::BODY_BYTES, Shape::of_export()).await?;
    let to = domain.as_deref().map(Locator::Domain).or(space.as_ref().map(Locator::Own));
    Ok(Json(app.features.exports.import(&caller, to, page).await?))
}
