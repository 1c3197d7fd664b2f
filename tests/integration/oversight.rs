//! What a domain's editors see of how it serves.

use serde_json::{Value, json};

use crate::support::{Launch, Org, each, eventually, id, shared};

#[tokio::test]
async fn use_is_counted_by_page_agent_and_week_and_outlasts_its_events() {
    let server = Launch::with_own_database().await.set("CAIRN_LIFECYCLE_SECONDS", "1").start();
    let org = Org::on(&server);
    let (owner, reader) = (org.with_role("admin"), org.member());
    let page = owner.domain("ops", "organization", "Deploys freeze on Fridays.").await;
    let unused = id(&owner
        .post(
            "/v1/domains/ops/documents",
            json!({ "title": "Lunch", "text": "Soup is served at noon." }),
        )
        .await
        .ok());
    owner.indexed().await;
    let agent = org.agent(&reader, "codex");
    for caller in [&agent, &agent, &reader] {
        caller.search("ops", "When do deploys freeze?").await.ok();
    }
    agent.get(&format!("/v1/domains/ops/documents/{page}")).await.ok();
    agent.get("/v1/domains/ops/documents").await.ok();

    let counted = async |query: &str| {
        let mut report = owner.get(&format!("/v1/domains/ops/use?{query}")).await.ok();
        assert!(!report.to_string().contains(&reader.id));
        let weeks = report["weeks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|week| json!([week["agent"], week["given"]]));
        (Value::from_iter(weeks), report["items"].take())
    };
    let (weeks, pages) = counted("").await;
    assert_eq!(
        (&weeks, each(&pages, "id"), &pages[0]["given"]),
        (&json!([["codex", 3], [null, 1]]), vec![page.as_str()], &json!(4))
    );
    assert_eq!(each(&counted("unused=true").await.1, "id"), [unused]);
    reader.get("/v1/domains/ops/use").await.refused(403, "not_an_editor");

    // As if they had happened two weeks ago, and had not been counted yet.
    server.tamper("UPDATE events SET occurred_at = date_subtract(occurred_at, '14 days', 'UTC'), id = overlay(id::text PLACING '00' FROM 1)::uuid
                   WHERE action LIKE 'document.%'; DELETE FROM counted_uses".into()).await;
    let kept = async || {
        sqlx::query("SELECT FROM document_uses")
            .fetch_all(&mut server.superuser().await)
            .await
            .unwrap()
            .len()
            == 2
    };
    eventually("they were counted", kept).await;
    assert_eq!(counted("").await.0, weeks);
    server.tamper("DELETE FROM events".into()).await;
    assert_eq!((counted("").await.0, counted("weeks=1").await.0), (weeks, json!([])));
}

#[tokio::test]
async fn questions_that_find_nothing_are_kept_only_on_request_and_without_who_asked() {
    let org = Org::new();
    let (owner, reader) = (org.with_role("admin"), org.member());
    owner.domain("ops", "organization", "Deploys freeze on Fridays.").await;
    owner.indexed().await;
    let gaps = async || owner.get("/v1/domains/ops/questions").await.ok()["items"].take();
    assert_eq!(owner.search("ops", "Where is the canteen?").await.ok()["notice"], Value::Null);
    assert_eq!(gaps().await, json!([]));

    reader
        .patch("/v1/domains/ops", json!({ "keeps_questions": true }))
        .await
        .refused(403, "not_a_domain_owner");
    let domain = id(&owner.patch("/v1/domains/ops", json!({ "keeps_questions": true })).await.ok());
    for query in [
        "Reset my Okta password",
        "Reset my Okta password",
        "how to reset an okta password?",
        "Where is the canteen?",
    ] {
        let found = reader.search("ops", query).await.ok();
        assert!(found["notice"].as_str().unwrap().contains("without who asked"), "{found}");
    }
    reader
        .post(
            "/v1/domains/ops/search",
            json!({ "query": "deploys", "filter": { "folder": "none" } }),
        )
        .await
        .ok();
    reader
        .post("/v1/recall", json!({ "query": "Am I interviewing at Globex?", "knowledge": true }))
        .await
        .ok();
    let found = gaps().await;
    assert_eq!(
        json!([found[0]["questions"], found[0]["times"], found[1]["questions"], found[2]]),
        json!([
            ["Reset my Okta password", "how to reset an okta password?"],
            3,
            ["Where is the canteen?"],
            null
        ])
    );
    assert!(!owner.get("/v1/domains/ops/events").await.text.contains(&reader.id));
    reader.get("/v1/domains/ops/questions").await.refused(403, "not_an_editor");

    shared().tamper(format!("UPDATE unanswered_questions SET last_asked = last_asked - 30 WHERE space_id = '{domain}' AND question LIKE '%kta%'")).await;
    assert_eq!(gaps().await.as_array().unwrap().len(), 1);
    owner.patch("/v1/domains/ops", json!({ "keeps_questions": false })).await.ok();
    assert_eq!(gaps().await, json!([]));
}

#[tokio::test]
async fn feedback_reaches_the_editors_and_changes_no_page() {
    let org = Org::new();
    let (owner, reader, other) = (org.with_role("admin"), org.member(), org.member());
    let page = owner.domain("ops", "organization", "Deploys freeze on Fridays.").await;
    let arguments =
        json!({ "domain": "ops", "id": page, "reason": "They freeze on Thursdays now." });
    org.agent(&reader, "codex")
        .mcp(&org.slug, "tools/call", json!({ "name": "forget", "arguments": arguments }))
        .await
        .ok();

    let waiting = owner.get("/v1/domains/ops/feedback").await.ok()["items"].take();
    assert_eq!(
        json!([waiting[0]["text"], waiting[0]["member_id"], waiting[0]["changed_since"]]),
        json!([arguments["reason"], reader.id, false])
    );
    assert_eq!(owner.get(&format!("/v1/domains/ops/documents/{page}")).await.ok()["revision"], 1);
    assert_eq!(other.get("/v1/domains/ops/feedback").await.ok()["items"], json!([]));
    assert_eq!(owner.get("/v1/domains/ops/health").await.ok()["feedback"], 1);

    let path = format!("/v1/domains/ops/feedback/{}", id(&waiting[0]));
    reader.delete(&path).await.refused(403, "not_an_editor");
    owner.delete(&path).await.ok();
    assert_eq!(reader.get("/v1/domains/ops/feedback").await.ok()["items"], json!([]));
}
