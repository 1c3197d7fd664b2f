//! Storing under a key.

use serde_json::{Value, json};

use crate::support::{Api, Org, Reply, each, id, sorted};

async fn put(api: &Api, key: &str, text: &str) -> Reply {
    api.post("/v1/memories", json!({ "key": key, "text": text })).await
}

#[tokio::test]
async fn a_key_makes_a_revision_of_its_workspaces_memory() {
    let org = Org::new();
    let agent = org.agent(&org.member(), "bot");
    let first = json!({ "key": "city", "text": "I live in Berlin.", "tags": ["home"], "metadata": { "a": 1 } });
    let first = agent.post("/v1/memories", first).await;
    let second = put(&agent, "city", "I live in Paris.").await;
    let same =
        [put(&agent, "same", "Same.").await.status, put(&agent, "same", "Same.").await.status];
    assert_eq!([[first.status, second.status], same], [[201, 200]; 2]);
    let fields = |memory: &Value| {
        json!([memory["id"], memory["revision"], memory["tags"], memory["metadata"]])
    };
    assert_eq!(fields(&second.body), json!([first.body["id"], 2, [], {}]));
    assert_eq!(fields(&put(&agent, "city", "I live in Paris.").await.ok()), fields(&second.body));

    // No other key, workspace or likeness touches it.
    agent.store(json!({ "key": "city", "text": "I live in Rome.", "workspace": "game" })).await;
    put(&agent, "City", "I live in Paris.").await.ok();
    agent.remember("I do not live in Paris.").await;
    agent.indexed().await;
    let found = agent.recall("Do I live in Paris?").await;
    let keys = found["items"].as_array().unwrap().iter().filter_map(|item| item["key"].as_str());
    assert_eq!(keys.filter(|key| key.ends_with("ity")).count(), 3, "{found}");
    assert!(!found["context"].as_str().unwrap().contains("Berlin"));
    assert_eq!(agent.get("/v1/memories/by-key?key=city").await.ok()["text"], "I live in Paris.");
    assert_eq!(
        agent.get("/v1/memories/by-key?key=city&workspace=game").await.ok()["text"],
        "I live in Rome."
    );
    agent.get("/v1/memories/by-key?key=town").await.refused(404, "not_found");
    put(&agent, " city", "x").await.refused(422, "invalid_field");
}

#[tokio::test]
async fn racing_and_batched_writes_under_one_key_leave_one_memory() {
    let ana = Org::new().member();
    let racing =
        (0..12).map(async |number| put(&ana, "k", &format!("Value {number}.")).await.status);
    let created =
        futures::future::join_all(racing).await.into_iter().filter(|status| *status == 201);
    assert_eq!(created.count(), 1);
    assert_eq!(ana.listed("").await[0]["revision"], 12);

    let items = [("j", "One."), ("k", "Two."), ("j", "Three.")]
        .map(|(key, text)| json!({ "key": key, "text": text }));
    let retrying = ana.with_header("idempotency-key", "batch");
    let stored = retrying.post("/v1/memories/batch", json!({ "items": items })).await.ok();
    assert_eq!(each(&stored["items"], "text"), ["One.", "Two.", "Three."]);
    let bulk = json!({ "items": [{ "create": { "key": "k", "text": "Four." } }] });
    assert_eq!(ana.post("/v1/memories/bulk", bulk).await.ok()["items"][0]["status"], 200);
    retrying.post("/v1/memories/batch", json!({ "items": items })).await.ok();
    assert_eq!(sorted(&json!(ana.listed("").await), "text"), ["Four.", "Three."]);
    let by_words = json!({ "query": "three one", "without": ["meaning"] });
    assert_eq!(each(&ana.post("/v1/recall", by_words).await.ok()["items"], "text"), ["Three."]);
}

#[tokio::test]
async fn an_agents_write_under_a_reviewed_key_waits_and_a_rejected_key_is_free() {
    let org = Org::new();
    let ana = org.member();
    let agent = org.agent(&ana, "bot");
    put(&ana, "city", "I live in Berlin.").await.ok();
    let batch = json!({ "items": [{ "key": "city", "text": "I live in Rome." }] });
    agent.post("/v1/memories/batch", batch).await.refused(409, "awaits_review");
    let retrying = agent.with_header("idempotency-key", "k");
    let (waiting, again) = (
        put(&retrying, "city", "I live in Paris.").await,
        put(&retrying, "city", "I live in Paris.").await,
    );
    assert_eq!(
        (waiting.status, again.status, &waiting.body["text"]),
        (202, 202, &json!("I live in Berlin."))
    );
    ana.decide(&waiting.body["proposal_id"], "approve").await.ok();
    assert_eq!(each(&json!(ana.listed("").await), "text"), ["I live in Paris."]);

    assert_eq!(put(&agent, "city", "I live in Oslo.").await.status, 202);
    assert_eq!(put(&agent, "city", "I live in Paris.").await.status, 200);
    assert_eq!(ana.queue().await.len(), 0);

    ana.review(&id(&put(&agent, "flag", "yes").await.ok()), "reject").await.ok();
    let anew = put(&agent, "flag", "yes").await;
    assert_eq!((anew.status, &anew.body["review"]), (201, &json!("unreviewed")));
}

#[tokio::test]
async fn nothing_brings_two_memories_under_one_key() {
    let org = Org::new();
    let (ana, ben) = (org.member(), org.member());
    let old = id(&put(&ana, "k", "Old.").await.ok());
    ana.delete(&format!("/v1/memories/{old}")).await.ok();
    assert_eq!(put(&ana, "k", "New.").await.status, 201);
    ana.act(&old, "restore").await.refused(409, "key_taken");

    let here = ana.store(json!({ "key": "k", "text": "In a.", "workspace": "a" })).await;
    ana.store(json!({ "key": "k", "text": "In b.", "workspace": "b" })).await;
    ana.patch(&format!("/v1/memories/{here}"), json!({ "workspace": null }))
        .await
        .refused(409, "key_taken");
    ana.post("/v1/workspaces/merge", json!({ "from": "a", "to": "b" }))
        .await
        .refused(409, "key_taken");

    put(&ben, "k", "Ben's.").await.ok();
    ben.import_all(&ana.exported("").await).await;
    assert_eq!(ben.listed("").await.len(), 4);
    assert_eq!(ben.get("/v1/memories/by-key?key=k").await.ok()["text"], "Ben's.");
    assert_eq!(ben.get("/v1/memories/by-key?key=k&workspace=a").await.ok()["text"], "In a.");
}
