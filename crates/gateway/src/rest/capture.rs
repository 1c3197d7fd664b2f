use axum::{Json, extract::State, http::StatusCode, response::Response};
use cairn_core::{
    DeviceId, Error, Page, PageRequest,
    capture::{CapturePolicy, CapturePreferences, HealthReport, HookHealth, Turn},
    source::Source,
};
use serde_json::{Map, Value, json};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::received;
use crate::{
    App,
    auth::Auth,
    extract::{self, Body, Path, Query, SmallBody},
    problem::ApiResult,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(capture_turn))
        .routes(routes!(get_capture_policy, set_capture_policy))
        .routes(routes!(get_capture_preferences, set_capture_preferences))
        .routes(routes!(report_hook_health))
        .routes(routes!(list_hook_health))
}

/// Deliver a completed turn, for its facts
///
/// Delivering it again changes nothing. Under an older policy than the current one, it is 409.
#[utoipa::path(post, path = "/v1/capture/turns", tag = "Capture", request_body = Turn,
    responses((status = CREATED, description = "Its source, which holds no text", body = Source)))]
async fn capture_turn(
    State(app): State<App>,
    Auth(caller): Auth,
    Body(turn): Body<Turn>,
) -> ApiResult<Response> {
    let stored = app.features.conversations.capture(&caller, turn).await?;
    Ok(received(stored))
}

/// What hooks may capture
#[utoipa::path(get, path = "/v1/capture/policy", tag = "Capture",
    responses((status = OK, description = "The current revision", body = CapturePolicy)))]
async fn get_capture_policy(
    State(app): State<App>,
    Auth(caller): Auth,
) -> ApiResult<Json<CapturePolicy>> {
    Ok(Json(app.features.conversations.capture_policy(&caller).await?))
}

/// Set what hooks may capture
#[utoipa::path(put, path = "/v1/capture/policy", tag = "Capture", request_body = CapturePolicy,
    responses((status = OK, description = "The new revision", body = CapturePolicy)))]
async fn set_capture_policy(
    State(app): State<App>,
    Auth(caller): Auth,
    Body(fields): Body<Map<String, Value>>,
) -> ApiResult<Json<CapturePolicy>> {
    // Clients pass over the fields of a later release, but a misspelt one must not loosen the policy.
    let known = json!(CapturePolicy::default());
    if let Some(unknown) = fields.keys().find(|name| known.get(name).is_none()) {
        return Err(
            Error::invalid(&unknown[..unknown.floor_char_boundary(100)], "unknown field").into()
        );
    }
    Ok(Json(
        app.features
            .conversations
            .set_capture_policy(&caller, extract::from_value(fields.into())?)
            .await?,
    ))
}

/// What you have chosen for your own agents
#[utoipa::path(get, path = "/v1/capture/preferences", tag = "Capture",
    responses((status = OK, description = "Your choices", body = CapturePreferences)))]
async fn get_capture_preferences(
    State(app): State<App>,
    Auth(caller): Auth,
) -> ApiResult<Json<CapturePreferences>> {
    Ok(Json(app.features.conversations.capture_preferences(&caller).await?))
}

/// Turn your agents' notes on or off
#[utoipa::path(put, path = "/v1/capture/preferences", tag = "Capture", request_body = CapturePreferences,
    responses((status = OK, description = "Your choices", body = CapturePreferences)))]
async fn set_capture_preferences(
    State(app): State<App>,
    Auth(caller): Auth,
    Body(chosen): SmallBody<CapturePreferences>,
) -> ApiResult<Json<CapturePreferences>> {
    Ok(Json(app.features.conversations.set_capture_preferences(&caller, chosen).await?))
}

/// Report the counts of one installation of the hooks
#[utoipa::path(put, path = "/v1/capture/health/{device}", tag = "Capture", params(("device" = DeviceId, Path)),
    request_body = HookHealth, responses((status = NO_CONTENT, description = "Kept")))]
async fn report_hook_health(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(device): Path<DeviceId>,
    Body(health): SmallBody<HookHealth>,
) -> ApiResult<StatusCode> {
    app.features.conversations.report_hook_health(&caller, device, health).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The latest counts of every member's hooks
#[utoipa::path(get, path = "/v1/capture/health", tag = "Capture", params(PageRequest),
    responses((status = OK, description = "One page", body = Page<HealthReport>)))]
async fn list_hook_health(
    State(app): State<App>,
    Auth(caller): Auth,
    Query(page): Query<PageRequest>,
) -> ApiResult<Json<Page<HealthReport>>> {
    Ok(Json(app.features.conversations.hook_health(&caller, &page).await?))
}
