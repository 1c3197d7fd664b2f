//! The pages at which a person signs in, uses a one-time link, or answers an OAuth client.

use axum::{
    Router,
    http::header,
    response::{IntoResponse, Response},
    routing::get,
};

use crate::App;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub fn routes() -> Router<App> {
    let script =
        async || file("text/javascript; charset=utf-8", include_str!("../pages/sign-in.js"));
    let style = async || file("text/css; charset=utf-8", include_str!("../pages/sign-in.css"));
    Router::new()
        .route("/", get(async || sign_in()))
        .route("/join", get(async || sign_in()))
        .route("/device", get(async || sign_in()))
        .route("/sign-in.js", get(script))
        .route("/sign-in.css", get(style))
}

pub fn sign_in() -> Response {
    file("text/html; charset=utf-8", include_str!("../pages/sign-in.html"))
}

fn file(kind: &'static str, body: &'static str) -> Response {
    ([(header::CONTENT_TYPE, kind), (header::CONTENT_SECURITY_POLICY, POLICY)], body)
        .into_response()
}
