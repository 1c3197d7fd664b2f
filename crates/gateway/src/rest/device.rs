use axum::{Json, extract::State};
use cairn_core::{
    device::{DeviceCodes, DeviceDecided, DeviceDecision, DevicePoll, DeviceRequest},
    directory::IssuedCredential,
};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    App,
    auth::{Auth, Visitor},
    extract::{Body, SmallBody},
    problem::ApiResult,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(start_device_login))
        .routes(routes!(decide_device_login))
        .routes(routes!(finish_device_login))
}

/// Begin signing a terminal in
#[utoipa::path(post, path = "/v1/device/start", tag = "Sign-in", security(()), request_body = DeviceRequest,
    responses((status = OK, description = "The codes", body = DeviceCodes)))]
async fn start_device_login(
    State(app): State<App>,
    _: Visitor,
    Body(request): SmallBody<DeviceRequest>,
) -> ApiResult<Json<DeviceCodes>> {
    Ok(Json(app.identity.sign_in.start_device_login(request).await?))
}

/// Let a terminal sign in as you, or refuse it
#[utoipa::path(post, path = "/v1/device/decision", tag = "Sign-in", request_body = DeviceDecision,
    responses((status = OK, description = "Decided", body = DeviceDecided)))]
async fn decide_device_login(
    State(app): State<App>,
    Auth(caller): Auth,
    Body(decision): SmallBody<DeviceDecision>,
) -> ApiResult<Json<DeviceDecided>> {
    Ok(Json(app.identity.sign_in.decide_device_login(&caller, decision).await?))
}

/// Get a terminal's token
///
/// Until the person decides, the answer is 409 `authorization_pending`.
#[utoipa::path(post, path = "/v1/device/token", tag = "Sign-in", security(()), request_body = DevicePoll,
    responses((status = OK, description = "It lapses after 30 days without use", body = IssuedCredential)))]
async fn finish_device_login(
    State(app): State<App>,
    _: Visitor,
    Body(poll): SmallBody<DevicePoll>,
) -> ApiResult<Json<IssuedCredential>> {
    Ok(Json(app.identity.sign_in.finish_device_login(&poll.device_code).await?))
}
