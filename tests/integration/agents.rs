use serde_json::json;

use crate::support::{Org, each, id};

#[tokio::test]
async fn a_member_issues_lists_and_revokes_credentials_for_an_agent() {
    let org = Org::new();
    let (admin, ana) = (org.with_role("admin"), org.member());
    let wanted = json!({ "agent": "helper", "name": "laptop", "read_only": true });
    assert_eq!(
        ana.post("/v1/credentials", wanted.clone()).await.refused(422, "invalid_field")["field"],
        "agent"
    );
    admin.post("/v1/agents", json!({ "name": "helper" })).await.ok();

    let issued = ana.post("/v1/credentials", wanted).await.ok();
    let agent = ana.as_issued(&issued);
    assert_eq!(issued["last_used_at"], json!(null));
    agent.post("/v1/memories", json!({ "text": "x" })).await.refused(403, "read_only_credential");
    org.agent(&ana, "helper").post("/v1/credentials", json!({})).await.refused(403, "person_only");
    org.token(&ana.email, &["--read-only"])
        .post("/v1/credentials", json!({}))
        .await
        .refused(403, "read_only_credential");

    let listed = ana.get("/v1/credentials").await;
    assert!(!listed.text.contains("cairn_"));
    assert!(
        listed.body["items"]
            .as_array()
            .unwrap()
            .iter()
            .any(|item| item["name"] == "laptop" && item["last_used_at"].is_string())
    );
    ana.delete(&format!("/v1/credentials/{}", id(&issued))).await.ok();
    agent.get("/v1/me").await.refused(401, "unauthenticated");
}

#[tokio::test]
async fn admins_disable_an_agent_or_limit_it_to_some_members() {
    let org = Org::new();
    let (admin, ana, ben) = (org.with_role("admin"), org.member(), org.member());
    let (anas, bens) = (org.agent(&ana, "helper"), org.agent(&ben, "helper"));
    let path = format!("/v1/agents/{}", anas.agent_id().await);
    let statuses = async || [anas.get("/v1/me").await.status, bens.get("/v1/me").await.status];

    admin.patch(&path, json!({ "allowed_members": [ana.id] })).await.ok();
    assert_eq!(statuses().await, [200, 401]);
    ben.post("/v1/credentials", json!({ "agent": "helper" }))
        .await
        .refused(403, "agent_not_allowed");
    admin.patch(&path, json!({ "allowed_members": null, "disabled": true })).await.ok();
    assert_eq!(statuses().await, [401, 401]);
    admin.patch(&path, json!({ "disabled": false })).await.ok();
    assert_eq!(statuses().await, [200, 200]);
}

#[tokio::test]
async fn memory_settings_that_cannot_be_honoured_are_rejected_by_name() {
    let admin = Org::new().with_role("admin");
    for (setting, value) in
        [("store", "external"), ("read", "always_on"), ("write", "on_observation")]
    {
        let problem = admin
            .post("/v1/agents", json!({ "name": "helper", "memory": { setting: value } }))
            .await
            .refused(422, "invalid_field");
        assert_eq!(problem["field"], format!("memory.{setting}"));
        assert!(problem["detail"].as_str().unwrap().contains(value));
    }
    admin
        .post("/v1/agents", json!({ "name": "helper", "memory": [] }))
        .await
        .refused(422, "invalid_field");
    assert_eq!(each(&admin.get("/v1/agents").await.ok()["items"], "name"), ["mcp"]);
}

#[tokio::test]
async fn a_runtime_space_belongs_to_one_agent_and_one_member() {
    let org = Org::new();
    let (admin, ana) = (org.with_role("admin"), org.member());
    let (helper, other, admins_helper) =
        (org.agent(&ana, "helper"), org.agent(&ana, "other"), org.agent(&admin, "helper"));
    let path = format!("/v1/agents/{}", helper.agent_id().await);
    let (note, query) =
        (json!({ "text": "Ana likes short answers." }), json!({ "query": "answers" }));
    helper
        .post("/v1/memories?space=runtime", note.clone())
        .await
        .refused(403, "runtime_memory_disabled");

    admin.patch(&path, json!({ "memory": {} })).await.ok();
    admin
        .patch(&format!("/v1/agents/{}", other.agent_id().await), json!({ "memory": {} }))
        .await
        .ok();
    let stored = id(&helper
        .tool(&org.slug, "remember", json!({ "text": note["text"], "space": "runtime" }))
        .await
        .unwrap());
    helper.indexed().await;
    assert_eq!(
        each(&helper.post("/v1/recall?space=runtime", query.clone()).await.ok()["items"], "id"),
        [&stored]
    );
    assert_eq!(
        each(&ana.get("/v1/memories?space=runtime:helper").await.ok()["items"], "id"),
        [&stored]
    );
    assert!(helper.recalled("answers").await.is_empty());
    for stranger in [&other, &admins_helper] {
        assert_eq!(stranger.get("/v1/memories?space=runtime").await.ok()["items"], json!([]));
    }
    other.get("/v1/memories?space=runtime:helper").await.refused(403, "runtime_memory_disabled");

    admin.patch(&path, json!({ "memory": { "write": "disabled" } })).await.ok();
    helper.post("/v1/recall?space=runtime", query).await.ok();
    helper.post("/v1/memories?space=runtime", note).await.refused(403, "runtime_memory_disabled");
}
