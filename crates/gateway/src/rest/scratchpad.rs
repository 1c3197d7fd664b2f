use axum::{Json, extract::State, http::StatusCode};
use cairn_client::wire::List;
use cairn_core::scratchpad::{NewNote, Note};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    App,
    auth::Auth,
    extract::{Body, Path},
    problem::ApiResult,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_notes)).routes(routes!(
        put_note,
        get_note,
        delete_note
    ))
}

/// List the keys of your scratchpad
///
/// Each agent has its own for each member, and so has the member.
#[utoipa::path(get, path = "/v1/scratchpad", tag = "Scratchpad", responses((status = OK, description = "By key", body = List<Note>)))]
async fn list_notes(State(app): State<App>, Auth(caller): Auth) -> ApiResult<Json<List<Note>>> {
    Ok(Json(List { items: app.features.scratchpads.notes(&caller).await? }))
}

/// Set a key, for a time
#[utoipa::path(put, path = "/v1/scratchpad/{key}", tag = "Scratchpad", params(("key" = String, Path)), request_body = NewNote,
    responses((status = OK, description = "Set", body = Note)))]
async fn put_note(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(key): Path<String>,
    Body(new): Body<NewNote>,
) -> ApiResult<Json<Note>> {
    Ok(Json(app.features.scratchpads.put_note(&caller, &key, new).await?))
}

/// Get a key
#[utoipa::path(get, path = "/v1/scratchpad/{key}", tag = "Scratchpad", params(("key" = String, Path)),
    responses((status = OK, description = "It has not expired", body = Note)))]
async fn get_note(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(key): Path<String>,
) -> ApiResult<Json<Note>> {
    Ok(Json(app.features.scratchpads.note(&caller, &key).await?))
}

/// Delete a key
#[utoipa::path(delete, path = "/v1/scratchpad/{key}", tag = "Scratchpad", params(("key" = String, Path)),
    responses((status = NO_CONTENT, description = "Deleted")))]
async fn delete_note(
    State(app): State<App>,
    Auth(caller): Auth,
    Path(key): Path<String>,
) -> ApiResult<StatusCode> {
    app.features.scratchpads.delete_note(&caller, &key).await?;
    Ok(StatusCode::NO_CONTENT)
}
