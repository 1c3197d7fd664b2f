use axum::{Json, extract::State};
use cairn_client::wire::Health;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{App, problem::ApiResult};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(healthz)).routes(routes!(readyz))
}

/// Whether the process is alive
#[utoipa::path(get, path = "/healthz", tag = "Health", security(()), responses((status = OK, description = "Alive", body = Health)))]
async fn healthz() -> Json<Health> {
    health("ok")
}

/// Whether requests can be served
///
/// 503 while the database is out of reach.
#[utoipa::path(get, path = "/readyz", tag = "Health", security(()), responses((status = OK, description = "Ready", body = Health)))]
async fn readyz(State(app): State<App>) -> ApiResult<Json<Health>> {
    app.features.health.ready().await?;
    Ok(health(if app.features.health.embedder_is_loaded() { "ok" } else { "degraded" }))
}

fn health(status: &str) -> Json<Health> {
    Json(Health { status: status.into(), version: env!("CARGO_PKG_VERSION").into() })
}
