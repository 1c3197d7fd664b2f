use futures::future::join_all;
use serde_json::json;

use crate::support::{Browser, Org, PASSWORD, Person, Reply, each, shared};

async fn with_password(org: &Org) -> Person {
    let ana = org.member();
    ana.put("/v1/me/password", json!({ "password": PASSWORD })).await.ok();
    ana
}

async fn sign_in(browser: &mut Browser, org: &Org, email: &str, password: &str) -> Reply {
    browser
        .post(
            "/v1/session",
            json!({ "organization": org.slug, "email": email, "password": password }),
        )
        .await
}

#[tokio::test]
async fn a_cookie_needs_its_csrf_token_and_its_own_origin() {
    let org = Org::new();
    let ana = with_password(&org).await;
    let mut browser = Browser::at(&ana.url);
    let reply = sign_in(&mut browser, &org, &ana.email.to_uppercase(), PASSWORD).await;
    assert!(reply.header("set-cookie").contains("HttpOnly; SameSite=Lax"));
    assert!(!reply.text.contains(&browser.cookies["cairn_session"]));

    let note = json!({ "text": "From the browser." });
    browser.api().post("/v1/memories", note.clone()).await.refused(403, "csrf");
    browser
        .api()
        .with_header("x-csrf-token", "guess")
        .post("/v1/memories", note.clone())
        .await
        .refused(403, "csrf");
    let foreign = browser.api().with_header("origin", "https://elsewhere.example");
    foreign
        .with_header("x-csrf-token", reply.body["csrf_token"].as_str().unwrap())
        .post("/v1/memories", note.clone())
        .await
        .refused(403, "origin_not_allowed");
    foreign.post("/v1/session", json!({})).await.refused(403, "origin_not_allowed");

    let page = browser.page().await;
    assert_eq!(page.post("/v1/memories", note).await.ok()["review"], "reviewed");
    page.delete("/v1/session").await.ok();
    page.get("/v1/me").await.refused(401, "unauthenticated");
}

#[tokio::test]
async fn guesses_are_throttled_even_when_sent_together() {
    let org = Org::new();
    let (ana, ben) = (with_password(&org).await, with_password(&org).await);
    let attempt = async |email: &str, password: &str| {
        sign_in(&mut Browser::at(&ana.url), &org, email, password).await
    };
    assert_eq!(
        attempt("nobody@example.com", PASSWORD).await.body["detail"],
        attempt(&ben.email, "wrong").await.body["detail"]
    );

    let guesses = join_all((0..12).map(|_| attempt(&ana.email, "wrong"))).await;
    assert_eq!(guesses.iter().filter(|reply| reply.status == 401).count(), 5);
    let locked = attempt(&ana.email, PASSWORD).await;
    assert!(locked.header("retry-after").parse::<u32>().unwrap() <= 301);
    locked.refused(429, "too_many_attempts");
    attempt(&ben.email, PASSWORD).await.ok();

    shared()
        .tamper(format!("UPDATE password_attempts SET ends_at = now() WHERE org_id = '{}'", org.id))
        .await;
    attempt(&ana.email, PASSWORD).await.ok();
    let log = org
        .with_role("admin")
        .get(&format!("/v1/audit/events?action=session.&target={}", ana.id))
        .await
        .ok();
    assert_eq!(each(&log["items"], "action"), ["session.refuse"; 5]);
}

#[tokio::test]
async fn changing_a_password_needs_the_old_one_and_ends_other_sessions() {
    let org = Org::new();
    let ana = with_password(&org).await;
    let (mut here, mut there) = (Browser::at(&ana.url), Browser::at(&ana.url));
    for browser in [&mut here, &mut there] {
        sign_in(browser, &org, &ana.email, PASSWORD).await.ok();
    }
    let page = here.page().await;
    let change = async |current: Option<&str>| {
        page.put(
            "/v1/me/password",
            json!({ "current_password": current, "password": "a brand new password" }),
        )
        .await
    };
    assert_eq!(change(None).await.refused(422, "invalid_field")["field"], "current_password");
    assert_eq!(
        change(Some("wrong")).await.refused(422, "invalid_field")["field"],
        "current_password"
    );
    change(Some(PASSWORD)).await.ok();

    page.get("/v1/me").await.ok();
    there.api().get("/v1/me").await.refused(401, "unauthenticated");
    sign_in(&mut there, &org, &ana.email, PASSWORD).await.refused(401, "unauthenticated");
    let stored =
        sqlx::query_scalar::<_, String>("SELECT hash FROM passwords WHERE member_id = $1::uuid")
            .bind(&ana.id);
    assert!(
        stored.fetch_one(&mut shared().superuser().await).await.unwrap().starts_with("$argon2id$")
    );
}
