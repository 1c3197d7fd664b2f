//! SCIM over HTTP. The token names the organization.

use axum::{
    Extension, Json, Router,
    extract::{FromRequestParts, State},
    http::{StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use cairn_core::{Caller, Error};
use cairn_identity::Change;
use cairn_scim::{Kind, Object, Projection, Search, discovery};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::{
    App, auth,
    extract::{Body, Path},
    load,
    problem::{self, ApiError},
};

type Reply = Result<Response, Refusal>;
type Id = Result<Path<Uuid>, ApiError>;
type Document = Result<Body<Object>, ApiError>;

pub fn routes() -> Router<App> {
    let configuration = async |State(app): State<App>| {
        send(StatusCode::OK, discovery::configuration(app.identity.provisioning.scim_url()))
    };
    let mut router = Router::new()
        .route("/ServiceProviderConfig", get(configuration))
        .nest("/ResourceTypes", descriptions(discovery::resource_type))
        .nest("/Schemas", descriptions(discovery::schema))
        .route("/.search", post(search_all));
    for kind in Kind::ALL {
        let resources = Router::new()
            .route("/", get(list).post(create))
            .route("/.search", post(search))
            .route("/{id}", get(read).put(replace).patch(patch).delete(delete));
        router = router.nest(&kind.endpoint(), resources.layer(Extension(kind)));
    }
    router
        .fallback(async || Refusal::from(Error::NotFound("endpoint")))
        .method_not_allowed_fallback(async || {
            error(StatusCode::METHOD_NOT_ALLOWED, None, "this endpoint does not take that method")
        })
}

fn descriptions(describe: fn(Kind, &str) -> Value) -> Router<App> {
    let all = move |app: &App| {
        Kind::ALL.map(|kind| describe(kind, app.identity.provisioning.scim_url())).to_vec()
    };
    let list = async move |State(app): State<App>| {
        send(StatusCode::OK, cairn_scim::list(all(&app), 0, Kind::ALL.len()))
    };
    let one = async move |State(app): State<App>, Path(id): Path<String>| -> Reply {
        let found = all(&app).into_iter().find(|description| description["id"] == id);
        Ok(send(StatusCode::OK, found.ok_or(Error::NotFound("description"))?))
    };
    Router::new().route("/", get(list)).route("/{id}", get(one))
}

/// A provider's request, with its query string.
struct Call {
    app: App,
    caller: Caller,
    query: Object,
    projection: Projection,
}

impl FromRequestParts<App> for Call {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Refusal> {
        let token = auth::bearer(&parts.headers).ok_or_else(auth::no_token)?;
        let caller = auth::admit(
            app,
            parts,
            load::take_turn(
                token,
                app.identity.provisioning.authenticate_provisioner(token),
                |it| it,
            )
            .await?,
        )?;
        let pairs = url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let query = pairs.map(|(name, value)| (name.into(), value.into())).collect();
        Ok(Self { app: app.clone(), caller, projection: Projection::read(&query)?, query })
    }
}

impl Call {
    async fn search(&self, kinds: &[Kind], request: &Object) -> Reply {
        let (search, projection) = (Search::read(request)?, Projection::read(request)?);
        let (page, total) =
            self.app.identity.provisioning.search_resources(&self.caller, kinds, &search).await?;
        let page = page.into_iter().map(|resource| projection.apply(resource)).collect();
        Ok(send(StatusCode::OK, cairn_scim::list(page, search.skip, total)))
    }

    async fn change(&self, kind: Kind, id: Uuid, change: Change) -> Reply {
        Ok(self.answer(
            StatusCode::OK,
            self.app.identity.provisioning.change_resource(&self.caller, kind, id, change).await?,
        ))
    }

    fn answer(&self, status: StatusCode, resource: Value) -> Response {
        let location = resource["meta"]["location"].as_str().unwrap_or_default().to_owned();
        ([(header::LOCATION, location)], send(status, self.projection.apply(resource)))
            .into_response()
    }
}

async fn list(call: Call, Extension(kind): Extension<Kind>) -> Reply {
    call.search(&[kind], &call.query).await
}

async fn search(call: Call, Extension(kind): Extension<Kind>, body: Document) -> Reply {
    call.search(&[kind], &body?.0).await
}

async fn search_all(call: Call, body: Document) -> Reply {
    call.search(&Kind::ALL, &body?.0).await
}

async fn create(call: Call, Extension(kind): Extension<Kind>, body: Document) -> Reply {
    Ok(call.answer(
        StatusCode::CREATED,
        call.app.identity.provisioning.create_resource(&call.caller, kind, &body?.0).await?,
    ))
}

async fn read(call: Call, Extension(kind): Extension<Kind>, id: Id) -> Reply {
    Ok(call.answer(
        StatusCode::OK,
        call.app.identity.provisioning.resource(&call.caller, kind, id?.0).await?,
    ))
}

async fn replace(call: Call, Extension(kind): Extension<Kind>, id: Id, body: Document) -> Reply {
    call.change(kind, id?.0, Change::Replace(body?.0)).await
}

async fn patch(call: Call, Extension(kind): Extension<Kind>, id: Id, body: Document) -> Reply {
    call.change(kind, id?.0, Change::Patch(body?.0)).await
}

async fn delete(call: Call, Extension(kind): Extension<Kind>, id: Id) -> Reply {
    call.app.identity.provisioning.delete_resource(&call.caller, kind, id?.0).await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

struct Refusal(cairn_scim::Error);

impl<E: Into<cairn_scim::Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl From<ApiError> for cairn_scim::Error {
    fn from(ApiError(error): ApiError) -> Self {
        error.into()
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let cause = match self.0 {
            cairn_scim::Error::Refused { scim_type, detail } => {
                return error(StatusCode::BAD_REQUEST, Some(scim_type), &detail);
            }
            cairn_scim::Error::Service(cause) => cause,
        };
        let (status, problem) = problem::of(&cause);
        let (status, scim_type) = match cause {
            Error::Malformed(_) => (status, Some("invalidSyntax")),
            Error::Invalid { .. } => (StatusCode::BAD_REQUEST, Some("invalidValue")),
            Error::Conflict { code: "member_exists" | "name_taken", .. } => {
                (status, Some("uniqueness"))
            }
            _ => (status, None),
        };
        let mut response = error(status, scim_type, &problem.detail);
        response.headers_mut().extend(problem::advice(&cause));
        response
    }
}

fn error(status: StatusCode, scim_type: Option<&str>, detail: &str) -> Response {
    let mut body = json!({ "schemas": ["urn:ietf:params:scim:api:messages:2.0:Error"], "status": status.as_str(), "detail": detail });
    if let Some(scim_type) = scim_type {
        body["scimType"] = scim_type.into();
    }
    send(status, body)
}

fn send(status: StatusCode, body: Value) -> Response {
    (status, [(header::CONTENT_TYPE, "application/scim+json")], Json(body)).into_response()
}
