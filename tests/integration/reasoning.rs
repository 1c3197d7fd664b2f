use serde_json::{Value, json};

use crate::support::{Launch, Org, each, id, shared};

#[tokio::test]
async fn a_trace_branches_backtracks_and_is_resumed_on_another_server() {
    let org = Org::new();
    let ana = org.member();
    let agent = org.agent(&ana, "codex");
    let tool =
        async |name: &str, arguments: Value| agent.tool(&org.slug, name, arguments).await.unwrap();
    let begun = tool("think", json!({ "thought": "The test is flaky.", "confidence": 0.6 })).await;
    let (trace, its) = (&begun["trace_id"], json!({ "trace_id": begun["trace_id"] }));
    assert_eq!(begun["status"], "continue");
    assert_eq!(tool("backtrack", its.clone()).await["status"], "no_confident_thought");

    let doubt =
        tool("think", json!({ "trace_id": trace, "thought": "Why?", "confidence": 0.59 })).await;
    assert_eq!(
        (&doubt["status"], &doubt["current"]["branch_point"]),
        (&json!("branch"), &json!(true))
    );
    let alternatives =
        json!(["A race", { "thought": "The clock", "confidence": 0.4 }, "The network"]);
    let beyond = json!({ "trace_id": trace, "alternatives": alternatives, "selected_index": 3 });
    assert!(
        agent
            .tool(&org.slug, "select_path", beyond)
            .await
            .unwrap_err()
            .starts_with("selected_index")
    );
    tool(
        "select_path",
        json!({ "trace_id": trace, "alternatives": alternatives, "selected_index": 1 }),
    )
    .await;
    assert_eq!(
        each(&tool("show_current_path", json!({})).await["thoughts"], "thought"),
        ["The test is flaky.", "Why?", "The clock"]
    );
    let back = tool("backtrack", its.clone()).await;
    assert_eq!((&back["status"], &back["current"]["id"]), (&json!("backtracked"), &json!(1)));

    let replica = Launch::replica().start();
    let (resumed, path) =
        (agent.at(&replica.url), format!("/v1/traces/{}", trace.as_str().unwrap()));
    let open = resumed.get(&format!("{path}/unexplored-branches")).await.ok();
    assert_eq!(each(&open["items"], "thought"), ["A race", "The network"]);
    let lock = json!({ "thought": "A lock is missing.", "confidence": 0.9, "from": open["items"][0]["id"] });
    resumed.post(&format!("{path}/think"), lock).await.ok();
    let followed = resumed.get(&format!("{path}/path")).await.ok();
    assert_eq!(
        each(&followed["items"], "thought"),
        ["The test is flaky.", "Why?", "A race", "A lock is missing."]
    );
    assert_eq!(
        each(&tool("get_unexplored_branches", its).await["thoughts"], "thought"),
        ["The network"]
    );
    assert_eq!(agent.recalled("flaky").await, [""; 0]);

    let conclusion =
        tool("remember", json!({ "text": "The cache test needed a lock.", "trace_id": trace }))
            .await;
    assert_eq!(&ana.memory(&id(&conclusion)).await["trace_id"], trace);
    assert_eq!(ana.get(&path).await.ok()["conclusion_id"], conclusion["id"]);
}

#[tokio::test]
async fn parallel_agents_do_not_collide() {
    let org = Org::new();
    let agent = org.agent(&org.member(), "codex");
    let reason = async |name: &str| {
        let thought = json!({ "thought": name, "confidence": 1 });
        let path = format!(
            "/v1/traces/{}",
            agent.post("/v1/traces", thought.clone()).await.ok()["trace_id"].as_str().unwrap()
        );
        let think = async || agent.post(&format!("{path}/think"), thought.clone()).await.ok();
        tokio::join!(think(), think(), think());
        assert_eq!(
            each(&agent.get(&format!("{path}/path")).await.ok()["items"], "thought"),
            [name; 4]
        );
    };
    tokio::join!(reason("one"), reason("two"));
}

#[tokio::test]
async fn a_trace_is_exported_and_erased_with_its_storage() {
    let (here, there) = (Org::new(), Org::new());
    let ana = here.with_role("admin");
    let agent = here.agent(&ana, "codex");
    let begun =
        agent.post("/v1/traces", json!({ "thought": "Quokka.", "confidence": 0.7 })).await.ok();
    let path = format!("/v1/traces/{}", begun["trace_id"].as_str().unwrap());
    let export = ana.get("/v1/export").await.ok();
    shared().launch.admin(&["add-member", &there.slug, &ana.email]);
    let moved = there.token(&ana.email, &[]);
    let mut circular = export.clone();
    circular["traces"][0]["thoughts"][0]["parent"] = json!(1);
    moved.post("/v1/import", circular).await.refused(422, "invalid_field");
    moved.post("/v1/import", export.clone()).await.ok();
    assert_eq!(moved.get(&path).await.ok(), ana.get(&path).await.ok());

    let used = async || ana.get("/v1/organization/storage").await.ok()["used_bytes"].clone();
    assert_eq!(used().await, 7);
    agent.delete(&path).await.refused(403, "person_only");
    assert_eq!(ana.delete(&path).await.ok()["kind"], "trace");
    assert_eq!(ana.post("/v1/import", export).await.ok()["erased"], 1);
    assert_eq!(
        (used().await, ana.get("/v1/traces").await.ok()["items"].clone()),
        (json!(0), json!([]))
    );
    ana.post(&format!("{path}/conclusion"), json!({ "text": "x" })).await.refused(404, "not_found");
}
