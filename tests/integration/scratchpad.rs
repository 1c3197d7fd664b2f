use serde_json::json;

use crate::support::{Org, each, eventually};

#[tokio::test]
async fn a_scratchpad_is_one_member_and_agents_own_and_outside_recall() {
    let org = Org::new();
    let (ana, ben) = (org.member(), org.member());
    let agent = org.agent(&ana, "codex");
    let plan = json!({ "steps": ["feed the quokka"] });
    agent.put("/v1/scratchpad/plan%2Fa", json!({ "value": plan })).await.ok();
    assert_eq!(agent.get("/v1/scratchpad/plan%2Fa").await.ok()["value"], plan);
    let got =
        agent.tool(&org.slug, "scratchpad", json!({ "action": "get", "key": "plan/a" })).await;
    assert_eq!(got.unwrap()["value"], plan.to_string());

    for other in [&*ana, &org.agent(&ana, "claude-code"), &org.agent(&ben, "codex")] {
        other.get("/v1/scratchpad/plan%2Fa").await.refused(404, "not_found");
        other.put("/v1/scratchpad/plan%2Fa", json!({ "value": "another" })).await.ok();
        other.delete("/v1/scratchpad/plan%2Fa").await.ok();
    }
    assert_eq!(each(&agent.get("/v1/scratchpad").await.ok()["items"], "key"), ["plan/a"]);
    assert_eq!(agent.recalled("quokka").await, [""; 0]);
}

#[tokio::test]
async fn a_key_expires_and_limits_are_named() {
    let ana = Org::new().member();
    ana.put("/v1/scratchpad/brief", json!({ "value": 1, "ttl_seconds": 1 })).await.ok();
    eventually("the key expired", async || ana.get("/v1/scratchpad/brief").await.status == 404)
        .await;

    ana.put("/v1/scratchpad/k", json!({ "value": 1, "ttl_seconds": 0 }))
        .await
        .refused(422, "invalid_field");
    ana.put("/v1/scratchpad/k", json!({ "value": "\0" })).await.refused(422, "invalid_field");
    ana.put("/v1/scratchpad/k", json!({ "value": "x".repeat(70_000) }))
        .await
        .refused(413, "too_large");
    for key in 0..200 {
        ana.put(&format!("/v1/scratchpad/{key}"), json!({ "value": key })).await.ok();
    }
    ana.put("/v1/scratchpad/0", json!({ "value": "replaced" })).await.ok();
    ana.put("/v1/scratchpad/more", json!({ "value": 1 })).await.refused(409, "scratchpad_full");
}
