//! The server's side of capture: the policy, turns, and the secret filter on every write.

use serde_json::{Value, json};

use crate::support::{Api, Launch, Org, Reply, each, id, mock::Embeddings, shared};

const FACT: &str = "Deploys freeze on Fridays.";

async fn deliver(agent: &Api, changes: Value) -> Reply {
    let mut turn = json!({ "platform": "codex", "turn_id": "1", "prompt": FACT, "response": "Noted.", "policy_revision": 1 });
    turn.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    agent.post("/v1/capture/turns", turn).await
}

#[tokio::test]
async fn a_turn_leaves_its_facts_once_and_not_its_text() {
    let org = Org::new();
    let ana = org.member();
    let agent = org.agent(&ana, "codex");
    let source = id(&deliver(&agent, json!({ "workspace": "web" })).await.ok());
    ana.indexed().await;
    assert_eq!(id(&deliver(&agent, json!({})).await.ok()), source);
    ana.indexed().await;

    let facts = json!(ana.listed("").await);
    assert_eq!(
        [each(&facts, "text"), each(&facts, "review"), each(&facts, "workspace")],
        [[FACT], ["unreviewed"], ["web"]]
    );
    let sealed = sqlx::query_scalar::<_, Option<Vec<u8>>>(
        "SELECT sealed FROM sources WHERE org_id = $1::uuid",
    )
    .bind(&org.id);
    assert_eq!(sealed.fetch_all(&mut shared().superuser().await).await.unwrap(), [None]);
}

#[tokio::test]
async fn the_server_holds_a_turn_to_the_current_policy() {
    let org = Org::new();
    let (boss, ana) = (org.with_role("admin"), org.member());
    let agent = org.agent(&ana, "codex");
    for (policy, status, code) in [
        (json!({ "enabled": false }), 403, "capture_off"),
        (json!({ "platforms": ["claude-code"] }), 403, "platform_not_allowed"),
        (json!({ "prompts": false }), 403, "part_not_allowed"),
        (json!({ "responses": false }), 403, "part_not_allowed"),
        (json!({ "max_turn_bytes": 20 }), 413, "too_large"),
    ] {
        let revision = boss.put("/v1/capture/policy", policy).await.ok()["revision"].clone();
        deliver(&agent, json!({ "policy_revision": revision })).await.refused(status, code);
    }
    let current = boss.put("/v1/capture/policy", json!({ "revision": 6 })).await.ok();
    assert_eq!(agent.get("/v1/capture/policy").await.ok(), current);
    deliver(&agent, json!({ "policy_revision": 6 })).await.refused(409, "capture_policy_stale");
    boss.put("/v1/capture/policy", json!({ "revision": 6 })).await.refused(409, "stale_revision");
    boss.put("/v1/capture/policy", json!({ "enable": false })).await.refused(422, "invalid_field");
    assert_eq!(ana.get("/v1/sources").await.ok()["items"], json!([]));
    deliver(&agent, json!({ "policy_revision": 7 })).await.ok();

    boss.put("/v1/capture/policy", json!({ "enabled": false })).await.ok();
    let conversation = json!({ "messages": [{ "role": "user", "text": FACT }] });
    agent.post("/v1/conversations", conversation).await.refused(403, "capture_off");
}

#[tokio::test]
async fn a_failed_extraction_shows_outlasts_a_restart_and_gives_one_fact_when_retried() {
    let embeddings = Embeddings::start();
    let launch =
        embeddings.serving(Launch::with_own_database().await).set("CAIRN_JOB_ATTEMPTS", "1");
    let server = launch.start();
    let ana = Org::on(&server).member();
    server
        .tamper("ALTER TABLE memories ADD CONSTRAINT broken CHECK (false) NOT VALID".into())
        .await;
    deliver(&ana, json!({})).await.ok();
    ana.indexing_reaches(0, 1).await;
    server.tamper("ALTER TABLE memories DROP CONSTRAINT broken".into()).await;
    assert!(!server.output().split_once("is listening").unwrap().1.contains("Fridays"));
    drop(server);

    let server = launch.start();
    let ana = ana.at(&server.url);
    ana.indexing_reaches(0, 1).await;
    ana.post("/v1/indexing/retry", Value::Null).await.ok();
    ana.indexed().await;
    assert_eq!(each(&json!(ana.listed("").await), "text"), [FACT]);
}

#[tokio::test]
async fn no_way_of_writing_keeps_a_secret() {
    let org = Org::new();
    let ana = org.with_role("admin");
    let agent = org.agent(&ana, "codex");
    let key = format!("ghp_{}", "z9".repeat(18));
    let text = format!("We decided to use {key} since 9fceb02d0ae598e95dc970b74767f19372d61af8.");
    let whole = json!({ "text": text, "title": text, "tags": [key], "metadata": { "password": "z9z9z9z9", "notes": [text] }, "observations": [{ "text": text }] });
    let memory = ana.store(whole).await;
    assert_eq!(ana.memory(&memory).await["text"], text.replace(&key, "[REDACTED]"));

    let path = format!("/v1/memories/{memory}");
    ana.patch(&path, json!({ "text": format!("{text} Still.") })).await.ok();
    agent.patch(&path, json!({ "text": text, "title": key })).await.ok();
    ana.post(&format!("{path}/observations"), json!({ "text": text })).await.ok();
    agent.tool(&org.slug, "remember", json!({ "text": text })).await.unwrap();
    agent.put("/v1/scratchpad/k", json!({ "value": text })).await.ok();
    agent.post("/v1/traces", json!({ "thought": text, "confidence": 1 })).await.ok();
    deliver(&agent, json!({ "prompt": text })).await.ok();
    ana.domain("plans", "organization", &text).await;
    ana.converse("kept", &text, "Noted.", true).await;

    for path in ["/v1/export", "/v1/domains/plans/documents"] {
        assert!(!ana.get(path).await.ok().to_string().contains("z9z9"), "{path}");
    }
    assert!(!agent.get("/v1/scratchpad/k").await.ok().to_string().contains("z9z9"));
    assert!(!ana.search("plans", "decided").await.ok().to_string().contains("z9z9"));
}
