use axum::{Json, extract::State, response::Response};
use cairn_client::wire::List;
use cairn_core::{
    MigrationId, Page, PageRequest,
    migration::{Migration, NewMigration, Record, Rollback, RolledBack, Selected, Tally},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::created;
use crate::{
    App,
    auth::Auth,
    extract::{Body, Path, Query},
    problem::ApiResult,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(begin_migration, list_migrations))
        .routes(routes!(compare_records))
        .routes(routes!(migrate_records))
        .routes(routes!(finish_migration))
        .routes(routes!(roll_back_migration))
}

/// Begin a run of a migration, or take up an interrupted one
#[utoipa::path(post, path = "/v1/migrations", tag = "Migrations",
    request_body = NewMigration,
    responses((status = CREATED, description = "The run", body = Migration)))]
async fn begin_migration(
    State(app): State<App>,
    Auth(caller): Auth,
    Body(request): Body<NewMigration>,
) -> ApiResult<Response> {
    Ok(created(app.features.migrations.begin_migration(&caller, &request.series).await?))
}

/// List the runs of migrations, newest first
#[utoipa::path(get, path = "/v1/migrations", tag = "Migrations", params(PageRequest),
    responses((status = OK, description = "One page", body = Page<Migration>)))]
async fn list_migrations(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(page): Query<PageRequest>,
) -> ApiResult<Json<Page<Migration>>> {
    Ok(Json(app.features.migrations.migrations(&caller, &page).await?))
}

/// Compare up to 500 records with what is stored, and change nothing
#[utoipa::path(post, path = "/v1/migrations/compare", tag = "Migrations",
    request_body = List<Record>,
    responses((status = OK, description = "How they stand", body = Tally)))]
async fn compare_records(
    State(app): State<App>,
    Auth(caller): Auth,
    Body(request): Body<List<Record>>,
) -> ApiResult<Json<Tally>> {
    Ok(Json(app.features.migrations.compare_records(&caller, request.items).await?))
}

/// Store up to 500 records, as unreviewed memories
#[utoipa::path(post, path = "/v1/migrations/{id}/records", tag = "Migrations", params(("id" = MigrationId, Path)),
    request_body = List<Record>,
    responses((status = OK, description = "How they stood", body = Tally)))]
async fn migrate_records(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<MigrationId>,
    Body(request): Body<List<Record>>,
) -> ApiResult<Json<Tally>> {
    Ok(Json(app.features.migrations.migrate_records(&caller, id, request.items).await?))
}

/// Say that all selected records are sent
///
/// The run is `stored` until they are embedded too. Ask again then, and it is `complete`.
#[utoipa::path(post, path = "/v1/migrations/{id}/finish", tag = "Migrations", params(("id" = MigrationId, Path)),
    request_body = Selected,
    responses((status = OK, description = "The run", body = Migration)))]
async fn finish_migration(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<MigrationId>,
    Body(request): Body<Selected>,
) -> ApiResult<Json<Migration>> {
    Ok(Json(app.features.migrations.finish_migration(&caller, id, request.selected).await?))
}

/// Take back a run, a step at a time
#[utoipa::path(post, path = "/v1/migrations/{id}/rollback", tag = "Migrations", params(("id" = MigrationId, Path)),
    request_body = Rollback,
    responses((status = OK, description = "What this step did", body = RolledBack)))]
async fn roll_back_migration(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(id): Path<MigrationId>,
    Body(request): Body<Rollback>,
) -> ApiResult<Json<RolledBack>> {
    Ok(Json(app.features.migrations.roll_back_migration(&caller, id, request).await?))
}
