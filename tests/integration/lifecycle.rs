//! Fading, distilling and retiring.

use serde_json::{Value, json};

use crate::support::{Launch, Org, Server, each, eventually, id, mock::Embeddings, shared};

/// Moves an organization's memories into the past.
async fn let_days_pass(server: &Server, org: &Org, days: u32) {
    let earlier = ["created_at", "updated_at", "reinforced_at", "archived_at"]
        .map(|at| format!("{at} = date_subtract({at}, '{days} days', 'UTC')"));
    server
        .tamper(format!("UPDATE memories SET {} WHERE org_id = '{}'", earlier.join(", "), org.id))
        .await;
}

fn is_near(value: &Value, expected: f64) -> bool {
    (value.as_f64().unwrap() - expected).abs() < 0.01
}

#[tokio::test]
async fn confidence_and_salience_fade_and_rise_without_a_revision() {
    let org = Org::new();
    let ana = org.member();
    let episode = ana.store(json!({ "text": "Lunch with Ben.", "kind": "episodic", "observed_at": "2001-01-01T00:00:00Z" })).await;
    let procedure =
        ana.store(json!({ "text": "Rotate keys quarterly.", "kind": "procedural" })).await;
    assert_eq!(ana.memory(&episode).await["confidence"], 1.0, "it fades from when it was stored");
    ana.indexed().await;
    let_days_pass(shared(), &org, 90).await;

    let (faded, lasting) = (ana.memory(&episode).await, ana.memory(&procedure).await);
    assert!(
        is_near(&faded["confidence"], 0.5)
            && is_near(&faded["salience"], 0.0)
            && is_near(&lasting["salience"], 0.42)
    );
    assert!(is_near(&ana.act(&episode, "reinforce").await.ok()["confidence"], 0.75));

    ana.post("/v1/recall", json!({ "query": "rotate keys", "reinforce": false })).await.ok();
    let before = ana.recall("rotate keys").await;
    ana.run_lifecycle(json!({})).await;
    let used = ana.memory(&procedure).await;
    assert!(
        is_near(&used["confidence"], 0.55) && used["uses"] == 1 && used["revision"] == 1,
        "{used}"
    );
    let score = |recall: &Value| recall["items"][0]["score"].as_f64().unwrap();
    let gain = score(&ana.recall("rotate keys").await) / score(&before);
    assert!(1.0 < gain && gain < 1.02, "use only orders near-equal matches: {gain}");
}

#[tokio::test]
async fn idle_memories_are_archived_by_layer_and_pruned_only_on_request() {
    let org = Org::new();
    let (admin, ana) = (org.with_role("admin"), org.member());
    let agent = org.agent(&ana, "codex");
    let settings = "/v1/organization/lifecycle";
    admin.put(settings, json!({ "archive_requested": true })).await.ok();
    let raw = agent.store(json!({ "text": "Quokka scratch.", "layer": "raw" })).await;
    let faint = agent
        .store(json!({ "text": "Numbat hunch.", "layer": "knowledge", "confidence": 0.11 }))
        .await;
    agent
        .store(json!({ "text": "Kept for ever.", "layer": "heuristic", "confidence": 0.01 }))
        .await;
    ana.store(json!({ "text": "Reviewed.", "layer": "raw", "confidence": 0.01 })).await;
    assert!(ana.run_lifecycle(json!({})).await.is_empty());
    let foreseen = ana
        .run_lifecycle(
            json!({ "dry_run": true, "at": chrono::Utc::now() + chrono::TimeDelta::days(31) }),
        )
        .await;
    assert_eq!(each(&json!(foreseen), "reason"), ["idle", "low_confidence"]);
    assert!(ana.listed("archived=true").await.is_empty());

    let_days_pass(shared(), &org, 31).await;
    let (one, other) = tokio::join!(ana.run_lifecycle(json!({})), ana.run_lifecycle(json!({})));
    assert_eq!(each(&json!([one, other].concat()), "memory_id"), [&raw, &faint]);
    assert!(ana.recalled("quokka").await.is_empty());
    ana.act(&faint, "restore").await.ok();
    assert!(ana.run_lifecycle(json!({})).await.is_empty());

    let_days_pass(shared(), &org, 8).await;
    assert!(ana.run_lifecycle(json!({})).await.is_empty());
    admin
        .put(settings, json!({ "confidence_half_life_days": 0 }))
        .await
        .refused(422, "invalid_field");
    assert_eq!(
        admin.put(settings, json!({ "prune_after_days": 7 })).await.ok()["idle_days"]["raw"],
        30
    );
    admin.put("/v1/organization/legal-hold", json!({ "members": [ana.id] })).await.ok();
    assert!(ana.run_lifecycle(json!({})).await.is_empty());
    admin.put("/v1/organization/legal-hold", json!({})).await.ok();
    assert_eq!(each(&json!(ana.run_lifecycle(json!({})).await), "action"), ["pruned"]);
    ana.get(&format!("/v1/memories/{raw}")).await.refused(404, "not_found");
    agent.post("/v1/lifecycle/runs", json!({})).await.refused(403, "person_only");
}

#[tokio::test]
async fn episodes_yield_facts_and_a_summary_once() {
    let ana = Org::new().member();
    let episode = |text: &str| json!({ "text": text, "kind": "episodic", "layer": "raw" });
    let mut outages = Vec::new();
    for day in ["Monday", "Tuesday", "Friday"] {
        outages.push(
            ana.store(episode(&format!("The checkout service timed out during the {day} deploy.")))
                .await,
        );
    }
    let meeting =
        ana.store(episode("Long meeting with Ben. We decided to keep invoices immutable.")).await;

    let (one, other) = tokio::join!(ana.run_lifecycle(json!({})), ana.run_lifecycle(json!({})));
    let actions = json!([one, other].concat());
    assert_eq!(each(&actions, "reason"), ["extracted", "consolidated"]);
    assert_eq!(
        (&actions[0]["because_of"], &actions[1]["because_of"]),
        (&json!([meeting]), &json!(outages))
    );
    let [fact, summary] = [0, 1].map(|place| actions[place]["memory_id"].as_str().unwrap());
    let trace = ana.get(&format!("/v1/memories/{fact}/trace")).await.ok();
    assert_eq!(
        ["text", "layer", "review"].map(|key| trace["memory"][key].as_str().unwrap()),
        ["We decided to keep invoices immutable.", "context", "unreviewed"]
    );
    assert_eq!(id(&trace["derived_from"][0]["memory"]), meeting);

    ana.undo(&actions[0]).await.ok();
    ana.delete(&format!("/v1/memories/{summary}?erase=true")).await.ok();
    assert!(ana.run_lifecycle(json!({})).await.is_empty(), "neither comes back");
}

#[tokio::test]
async fn passes_run_and_leavers_are_erased_on_a_schedule() {
    let embeddings = Embeddings::start();
    let launch =
        embeddings.serving(Launch::with_own_database().await).set("CAIRN_LIFECYCLE_SECONDS", "1");
    let server = launch.start();
    let org = Org::on(&server);
    let (admin, ana, leaver, held) =
        (org.with_role("admin"), org.member(), org.member(), org.member());
    org.agent(&ana, "codex").remember("Soon idle.").await;
    admin.put("/v1/organization/legal-hold", json!({ "members": [held.id] })).await.ok();
    for person in [&held, &leaver] {
        person.remember("Left behind.").await;
        admin.delete(&person.path()).await.ok();
    }
    admin
        .put(
            "/v1/organization/lifecycle",
            json!({ "idle_days": { "context": 0 }, "leaver_days": 0, "archive_requested": true }),
        )
        .await
        .ok();

    eventually("it was archived", async || ana.listed("archived=true").await.len() == 1).await;
    assert_eq!(each(&ana.get("/v1/lifecycle/runs").await.ok()["items"], "trigger"), ["schedule"]);
    let erasures = async || admin.get("/v1/organization/erasures").await.ok()["items"].clone();
    eventually("the leaver was erased", async || erasures().await != json!([])).await;
    assert_eq!(each(&erasures().await, "target"), [&leaver.id]);
}

#[tokio::test]
async fn what_a_person_asked_for_or_brought_in_does_not_fade() {
    let org = Org::new();
    let (ana, ben) = (org.with_role("admin"), org.member());
    let agent = org.agent(&ana, "codex");
    agent.remember("The VPN host is vpn.example.com.").await;
    org.agent(&ben, "codex").remember("Ben's linter is staticcheck.").await;
    ana.import_all(&ben.exported("").await).await;
    for (prompt, response) in [
        ("Where is the VPN?", "Cairn note: The VPN host is vpn.example.com."),
        (
            "Thanks. Remember that the API listens on port 8443.",
            "Cairn note: The API's port is 8443.",
        ),
        ("Why does it fail?", "Cairn note: The cookie must be SameSite=Lax."),
    ] {
        let turn = json!({ "platform": "codex", "turn_id": prompt, "policy_revision": 1, "prompt": prompt, "response": response });
        agent.post("/v1/capture/turns", turn).await.ok();
    }
    ana.indexed().await;
    let stored = ana.listed("").await.len();
    let_days_pass(shared(), &org, 1000).await;

    ana.run_lifecycle(json!({})).await;
    assert_eq!(
        each(&json!(ana.listed("archived=true").await), "text"),
        ["The cookie must be SameSite=Lax."]
    );
    assert_eq!(ana.listed("").await.len(), stored - 1);
    ana.put("/v1/organization/lifecycle", json!({ "archive_requested": true })).await.ok();
    ana.run_lifecycle(json!({})).await;
    assert_eq!(each(&json!(ana.listed("").await), "closed_as"), ["duplicate"]);
}
