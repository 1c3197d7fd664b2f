use axum::{Json, extract::State};
use cairn_core::directory::Me;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{App, auth::Auth, problem::ApiResult};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(get_me))
}

/// Whom this credential speaks for
#[utoipa::path(get, path = "/v1/me", tag = "Account", responses((status = OK, description = "The caller", body = Me)))]
async fn get_me(State(app): State<App>, Auth(caller): Auth) -> ApiResult<Json<Me>> {
    Ok(Json(app.identity.me(&caller).await?))
}
