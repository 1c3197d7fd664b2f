//! REST and MCP. A handler turns a credential into a caller and calls one service function.

mod auth;
mod extract;
mod mcp;
mod problem;
mod request;
mod rest;

use std::sync::Arc;

use axum::{
    Router,
    http::{HeaderValue, StatusCode, header},
    middleware,
    response::IntoResponse,
    routing::any,
};
use cairn_core::Error;
use cairn_identity::Identity;
use cairn_memory::Memories;
use tower_http::{catch_panic::CatchPanicLayer, set_header::SetResponseHeaderLayer};
use url::Url;
use utoipa_swagger_ui::{Config, SwaggerUi};

use crate::problem::ApiError;

pub struct Services {
    pub identity: Arc<Identity>,
    pub memories: Arc<Memories>,
    /// The address at which clients reach this server.
    pub public_url: Url,
}

type App = Arc<Services>;

pub fn router(services: Services) -> Router {
    let (rest, openapi) = rest::routes();
    // The default validator would send the document to another host.
    let docs = SwaggerUi::new("/docs")
        .url("/openapi.json", openapi)
        .config(Config::default().validator_url("none"));
    let unless_set =
        |name, value| SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value));

    rest.route("/mcp/{org}", any(mcp::endpoint))
        .merge(docs)
        .fallback(async || ApiError(Error::NotFound("route")))
        .method_not_allowed_fallback(async || {
            problem::response(
                StatusCode::METHOD_NOT_ALLOWED,
                "method_not_allowed",
                "this route does not take that method",
                None,
            )
        })
        .layer(CatchPanicLayer::custom(|_| {
            ApiError(Error::internal("a handler panicked")).into_response()
        }))
        .layer(middleware::from_fn(request::observe))
        .layer(unless_set(header::CACHE_CONTROL, "no-store"))
        .layer(unless_set(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .with_state(Arc::new(services))
}
