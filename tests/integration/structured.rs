//! Observations, bulk changes, relatives and similar memories.

use serde_json::{Value, json};

use crate::support::{Org, each, id};

#[tokio::test]
async fn observations_are_added_found_and_removed_singly() {
    let ana = Org::new().member();
    let memory = ana.store(json!({ "title": "Checkout", "text": "The payment page.", "metadata": { "tier": "gold" } })).await;
    let path = format!("/v1/memories/{memory}/observations");
    ana.post(&path, json!({ "text": "The quokka flag was removed." })).await.ok();
    let added = ana
        .post(&path, json!({ "text": "Latency doubled.", "observed_at": "2026-03-14T09:00:00Z" }))
        .await
        .ok();
    assert_eq!(
        each(&added["observations"], "text"),
        ["Latency doubled.", "The quokka flag was removed."]
    );

    let found = ana.recall("checkout latency").await;
    assert_eq!(found["items"][0]["text"], "Latency doubled.");
    assert!(found["context"].as_str().unwrap().contains("> Checkout › 2026-03-14\n"));
    assert_eq!(ana.recalled("gold").await, [memory.as_str()]);
    assert_eq!(ana.listed("metadata=%7B%22tier%22:%22gold%22%7D").await.len(), 1);
    assert!(
        ana.post("/v1/bootstrap", json!({})).await.ok()["context"]
            .as_str()
            .unwrap()
            .contains("2026-03-14: Latency")
    );

    let one = format!("{path}/{}", id(&added["observations"][1]));
    let removed = ana.delete(&one).await.ok();
    assert_eq!(each(&removed["observations"], "text"), ["Latency doubled."]);
    ana.delete(&one).await.refused(404, "not_found");
    ana.indexed().await;
    assert_eq!(ana.recalled("quokka").await, [""; 0]);
    ana.undo(&removed).await.ok();
    assert_eq!(ana.recalled("quokka").await, [memory]);
    ana.post(&path, json!({ "text": "x".repeat(2001) })).await.refused(413, "too_large");
}

#[tokio::test]
async fn an_agents_observations_on_a_reviewed_memory_wait_together() {
    let org = Org::new();
    let ana = org.member();
    let (agent, memory) = (org.agent(&ana, "codex"), ana.remember("The staging cluster.").await);
    for note in ["It has three nodes.", "It is reset nightly."] {
        let changed = agent
            .tool(&org.slug, "update_memory", json!({ "id": memory, "add_observations": [note] }))
            .await;
        assert_eq!(changed.unwrap()["awaits_review"], true);
    }
    assert_eq!(ana.memory(&memory).await["observations"], json!([]));
    ana.decide(&ana.queue().await[0]["proposal"]["id"], "approve").await.ok();
    assert_eq!(
        each(&ana.memory(&memory).await["observations"], "text"),
        ["It has three nodes.", "It is reset nightly."]
    );
}

#[tokio::test]
async fn each_item_of_a_bulk_request_has_its_own_result() {
    let org = Org::new();
    let ana = org.member();
    let ids = ana.remember_all(&["To edit.", "To delete."]).await;
    let items = json!([
        { "create": { "text": "New." } },
        { "create": { "text": " " } },
        { "update": { "id": ids[0], "patch": { "kind": "fix" } } },
        { "delete": { "id": uuid::Uuid::nil() } },
        { "create": { "txt": "Misspelt." } },
        7,
        { "delete": { "id": ids[1] } },
    ]);
    for _retry in 0..2 {
        let results = ana
            .with_header("idempotency-key", "k")
            .post("/v1/memories/bulk", json!({ "items": items }))
            .await
            .ok();
        let statuses: Vec<&Value> =
            results["items"].as_array().unwrap().iter().map(|item| &item["status"]).collect();
        assert_eq!(statuses, [201, 422, 200, 404, 422, 422, 200]);
        assert_eq!(results["items"][1]["error"]["field"], "text");
        assert_eq!(each(&ana.listed("").await.into(), "text"), ["New.", "To edit."]);
    }

    let items = json!([{ "action": "create", "text": "By tool." }, { "action": "update", "id": ids[0], "text": "Edited." }, { "action": "delete" }]);
    let results = ana.tool(&org.slug, "batch_memories", json!({ "items": items })).await.unwrap();
    assert_eq!(each(&results["results"], "status"), ["created", "awaits_review", "failed"]);
}

#[tokio::test]
async fn relatives_come_with_their_relation_and_distance() {
    let ana = Org::new().member();
    let ids = ana
        .remember_all(&[
            "Company.",
            "Platform.",
            "Billing.",
            "The quokka service.",
            "Its cache.",
            "A key.",
            "Too deep.",
        ])
        .await;
    for pair in ids.windows(2) {
        ana.put(&format!("/v1/memories/{}/links/part_of/{}", pair[1], pair[0]), Value::Null)
            .await
            .ok();
    }
    ana.put(&format!("/v1/memories/{}/links/watches/{}", ids[2], ids[3]), Value::Null).await.ok();
    let shown = |kin: &Value| -> Vec<String> {
        let one = |one: &Value| {
            format!(
                "{} {} {}",
                one["distance"],
                one["relation"].as_str().unwrap(),
                one["text"].as_str().unwrap()
            )
        };
        let mut all: Vec<String> = kin.as_array().unwrap().iter().map(one).collect();
        all.sort();
        all
    };
    let related = ana.memory(&format!("{}?related=2", ids[3])).await["related"].clone();
    assert_eq!(shown(&related["ancestors"]), ["1 part_of Billing.", "2 part_of Platform."]);
    assert_eq!(
        shown(&related["descendants"]),
        ["1 part_of Its cache.", "1 watches Billing.", "2 part_of A key."]
    );
    let recalled = ana.post("/v1/recall", json!({ "query": "quokka", "related": 2 })).await.ok();
    assert_eq!(recalled["items"][0]["related"], related);

    ana.delete(&format!("/v1/memories/{}", ids[2])).await.ok();
    assert_eq!(
        ana.memory(&format!("{}?related=2", ids[3])).await["related"]["ancestors"],
        json!([])
    );
    assert_eq!(ana.memory(&ids[3]).await["related"], Value::Null);
    ana.get(&format!("/v1/memories/{}?related=3", ids[3])).await.refused(422, "invalid_field");
}

#[tokio::test]
async fn remembering_points_out_close_memories_and_still_stores() {
    let org = Org::new();
    let ana = org.member();
    let ids = ana
        .remember_all(&[
            "The staging database is restored from production every Monday.",
            "Lunch is at noon.",
        ])
        .await;
    ana.indexed().await;
    let remember =
        async |text: &str| ana.tool(&org.slug, "remember", json!({ "text": text })).await.unwrap();
    let close = remember("Staging's DB gets a fresh copy of prod weekly.").await;
    assert_eq!(each(&close["similar"], "id"), [&ids[0]]);
    assert_eq!(ana.memory(&id(&close)).await["review"], "unreviewed");
    assert_eq!(remember("The office has a new espresso machine.").await["similar"], json!([]));

    let copy =
        ana.post("/v1/memories?similar=true", json!({ "text": "Lunch is at noon." })).await.ok();
    assert_eq!(each(&copy["similar"], "id"), [&ids[1]]);
}
