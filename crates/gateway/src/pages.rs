//! The pages at which a person signs in or uses a one-time link.

use axum::{Router, http::header, routing::get};

use crate::App;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub fn routes() -> Router<App> {
    let file = |kind: &'static str, body: &'static str| {
        get(async move || {
            ([(header::CONTENT_TYPE, kind), (header::CONTENT_SECURITY_POLICY, POLICY)], body)
        })
    };
    let page = file("text/html; charset=utf-8", include_str!("../pages/sign-in.html"));
    Router::new()
        .route("/", page.clone())
        .route("/join", page)
        .route(
            "/sign-in.js",
            file("text/javascript; charset=utf-8", include_str!("../pages/sign-in.js")),
        )
        .route(
            "/sign-in.css",
            file("text/css; charset=utf-8", include_str!("../pages/sign-in.css")),
        )
}
