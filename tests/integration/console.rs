//! What the server does for the console. `frontend/journeys` drives the console itself.

use serde_json::{Value, json};

use crate::support::{Org, eventually, shared};

#[tokio::test]
async fn a_browser_gets_the_console_under_a_strict_policy_and_a_program_a_problem() {
    let (program, browser) =
        (shared().anonymous(), shared().anonymous().with_header("accept", "text/html"));
    let page = browser.get("/memories/anything").await;
    let (policy, nonce) = (
        page.header("content-security-policy"),
        page.text.split("nonce=\"").nth(1).unwrap().split('"').next().unwrap(),
    );
    assert!(
        policy.starts_with("default-src 'none'")
            && policy.contains(nonce)
            && !policy.contains("unsafe")
    );
    assert!(!browser.get("/").await.text.contains(nonce));
    program.get("/memories/anything").await.refused(404, "not_found");
    browser.get("/v1/anything").await.refused(404, "not_found");

    let script = page.text.split('"').find(|part| part.ends_with(".js")).unwrap();
    assert!(program.get(script).await.header("content-type").starts_with("text/javascript"));
    let unpacks_nothing = reqwest::Client::builder().no_gzip().build().unwrap();
    let packed = unpacks_nothing
        .get(format!("{}{script}", shared().url))
        .header("accept-encoding", "gzip, br");
    assert_eq!(packed.send().await.unwrap().headers()["content-encoding"], "gzip");
}

#[tokio::test]
async fn admins_see_use_and_failed_jobs_and_can_retry_those() {
    let org = Org::new();
    let (boss, ana) = (org.with_role("admin"), org.member());
    ana.remember_all(&["One.", "Two."]).await;
    ana.recall("one").await;
    boss.domain("handbook", "organization", "Three.").await;
    boss.search("handbook", "three").await.ok();
    ana.converse("c", "Hello.", "Hello.", false).await;
    let days = boss.get("/v1/organization/usage?days=2").await.ok()["items"].take();
    let total = |name: &str| days[0][name].as_u64().unwrap() + days[1][name].as_u64().unwrap();
    assert_eq!(["recalls", "stored", "captured", "active_members"].map(total), [2, 3, 1, 2]);

    boss.indexed().await;
    let failed = format!(
        r#"INSERT INTO jobs (org_id, space_id, kind, payload, size, failed_at, last_error)
           SELECT org_id, id, 'merge_tags', '{{"kind": "merge_tags"}}', 1, now(), 'broken' FROM spaces WHERE member_id = '{}'"#,
        ana.id
    );
    shared().tamper(failed).await;
    let jobs = async || boss.get("/v1/organization/jobs").await.ok()["items"].take();
    let shown = jobs().await;
    assert_eq!((&shown[0]["failed"], &shown[0]["last_error"]), (&json!(1), &json!("broken")));
    boss.post("/v1/organization/jobs/retry", Value::Null).await.ok();
    eventually("it was done", async || jobs().await == json!([])).await;
}
