//! TLS and CORS.

use std::{
    fs,
    os::unix::fs::{MetadataExt, PermissionsExt, chown},
    path::Path,
};

use reqwest::{Certificate, Client, Method};
use serde_json::json;

use crate::support::{Launch, Org, PASSWORD, Reply, eventually, mock::Embeddings, shared};

/// Writes `server.crt` and `server.key` as the folder's owner, and returns the certificate.
fn certify(folder: &Path) -> String {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    for (name, pem) in
        [("server.crt", made.cert.pem()), ("server.key", made.signing_key.serialize_pem())]
    {
        fs::write(folder.join(name), pem).unwrap();
        fs::set_permissions(folder.join(name), fs::Permissions::from_mode(0o600)).unwrap();
        chown(folder.join(name), Some(folder.metadata().unwrap().uid()), None).unwrap();
    }
    made.cert.pem()
}

#[tokio::test]
async fn the_listener_speaks_tls_and_then_cookies_are_secure() {
    let org = Org::new();
    let ana = org.member();
    ana.put("/v1/me/password", json!({ "password": PASSWORD })).await.ok();
    let launch = Launch::replica();
    let certificate = Certificate::from_pem(certify(launch.scratch()).as_bytes()).unwrap();
    assert!(
        launch
            .clone()
            .set("CAIRN_TLS_CERT", "server.key")
            .set("CAIRN_TLS_KEY", "server.crt")
            .refusal(&["up"])
            .contains("for TLS")
    );
    let server =
        launch.set("CAIRN_TLS_CERT", "server.crt").set("CAIRN_TLS_KEY", "server.key").start();

    let client = Client::builder().tls_certs_only([certificate]).no_proxy().build().unwrap();
    let sign_in = json!({ "organization": org.slug, "email": ana.email, "password": PASSWORD });
    let reply = Reply::of(client.post(format!("{}/v1/session", server.url)).json(&sign_in)).await;
    assert!(server.url.starts_with("https://"));
    assert!(
        reply.header("set-cookie").starts_with("__Host-")
            && reply.header("set-cookie").contains("Secure")
    );
}

#[tokio::test]
async fn postgres_is_reached_over_verified_tls() {
    let embeddings = Embeddings::start();
    // A path too long for a socket puts the embedded Postgres on a port.
    let host = embeddings.serving(Launch::new());
    let data = host.scratch().join("long".repeat(25));
    let host = host.set("CAIRN_DATA_DIR", &data).start();
    certify(&data.join("postgres"));
    host.tamper("ALTER SYSTEM SET ssl = on".into()).await;
    host.tamper("SELECT pg_reload_conf()".into()).await;

    let url = host.launch.admin(&["database-url", "--role", "runtime"]);
    let trusting = |certificate: &Path| {
        host.launch.clone().set(
            "CAIRN_DATABASE_URL",
            format!("{url}?sslmode=verify-full&sslrootcert={}", certificate.display()),
        )
    };
    let right = trusting(&data.join("postgres/server.crt"));
    eventually("TLS was on", async || {
        right.run(&["admin", "list-orgs"]).stdout.ends_with(b"default\n")
    })
    .await;

    certify(host.launch.scratch());
    assert!(
        trusting(&host.launch.scratch().join("server.crt"))
            .refusal(&["admin", "list-orgs"])
            .contains("certificate")
    );
}

#[tokio::test]
async fn cors_is_closed_unless_configured() {
    let open = Launch::replica().set("CAIRN_CORS_ORIGINS", "https://tools.example").start();
    for (server, origin, allowed) in [
        (shared(), "https://tools.example", false),
        (&open, "https://tools.example", true),
        (&open, "https://other.example", false),
    ] {
        let page = server
            .anonymous()
            .with_header("origin", origin)
            .with_header("access-control-request-method", "POST");
        let headers = Reply::of(page.request(Method::OPTIONS, "/v1/recall")).await.headers;
        assert_eq!(headers.contains_key("access-control-allow-origin"), allowed, "{origin}");
        assert!(!headers.contains_key("access-control-allow-credentials"));
    }
}
