//! The console's files, which are built into the program.

use axum::{
    Router,
    http::{HeaderMap, HeaderName, Method, Uri, header},
    response::{Html, IntoResponse, Response},
    routing::get,
};
use cairn_core::Error;
use uuid::Uuid;

use crate::{
    App,
    extract::Path,
    problem::{ApiError, ApiResult},
};

const PAGE: &str = include_str!(concat!(env!("OUT_DIR"), "/console/dist/index.html"));
/// Each also under its name with `.gz`.
static ASSETS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));
const NOT_SCREENS: [&str; 5] = ["/v1/", "/scim/", "/mcp/", "/oauth/", "/.well-known/"];

/// The addresses that Cairn itself hands out answer whatever the client accepts.
pub fn routes() -> Router<App> {
    let router = Router::new().route("/assets/{name}", get(asset));
    ["/", "/join", "/device"]
        .into_iter()
        .fold(router, |router, path| router.route(path, get(async || page())))
}

/// A browser gets the console, which has its own addresses, and a program a problem document.
pub async fn fallback(method: Method, uri: Uri, headers: HeaderMap) -> ApiResult<Response> {
    let is_screen =
        method == Method::GET && !NOT_SCREENS.iter().any(|start| uri.path().starts_with(start));
    if is_screen && accepts(&headers, header::ACCEPT, "text/html") {
        Ok(page())
    } else {
        Err(ApiError(Error::NotFound("route")))
    }
}

pub fn page() -> Response {
    // The editor and the dialogs add style elements, which need it.
    let nonce = Uuid::new_v4().simple().to_string();
    let policy = format!(
        "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    );
    ([(header::CONTENT_SECURITY_POLICY, policy)], Html(PAGE.replace("{nonce}", &nonce)))
        .into_response()
}

/// A name holds a hash of the content, so it can be cached for good.
async fn asset(Path(name): Path<String>, headers: HeaderMap) -> ApiResult<Response> {
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    };
    let compressed = accepts(&headers, header::ACCEPT_ENCODING, "gzip");
    let wanted = if compressed { format!("{name}.gz") } else { name };
    let (_, bytes) =
        ASSETS.iter().find(|(name, _)| *name == wanted).ok_or(Error::NotFound("file"))?;
    let described = [
        (header::CONTENT_TYPE, kind),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
    ];
    Ok((described, compressed.then_some([(header::CONTENT_ENCODING, "gzip")]), *bytes)
        .into_response())
}

fn accepts(headers: &HeaderMap, name: HeaderName, kind: &str) -> bool {
    headers
        .get(name)
        .and_then(|value| value.to_str().ok())
        .is_some_and(|value| value.contains(kind))
}
