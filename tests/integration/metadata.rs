//! Comparing metadata in filters, and keeping apart what it sets apart.

use serde_json::{Value, json};

use crate::support::{Org, sorted};

#[tokio::test]
async fn a_filter_compares_and_never_ignores_an_operator() {
    let ana = Org::new().member();
    let odd = r#"a"b.\ ) || (@ > 0"#;
    let items = [
        (
            "a",
            json!({ "sev": 1, "day": "2026-01-05", "env": ["prod", "eu"], "on": { "call": 2.5 } }),
        ),
        ("b", json!({ "sev": "2", "day": "2026-03-01", "env": "dev", odd: odd })),
        ("c", json!({ "sev": 10, "day": null, "$schema": "s" })),
        ("d", json!({ "sev": "high", "ends": [1, 9] })),
        ("e", json!({})),
    ];
    let items = items.map(
        |(title, metadata)| json!({ "title": title, "text": "An outage.", "metadata": metadata }),
    );
    ana.post("/v1/memories/batch", json!({ "items": items })).await.ok();
    let recall = async |wanted: &Value| {
        ana.post("/v1/recall", json!({ "query": "outage", "filter": { "metadata": wanted } })).await
    };
    for (wanted, titles) in [
        (json!({ "sev": { "$lte": 2 } }), "ab"),
        (json!({ "sev": { "$gt": "1", "$lt": 1e21 } }), "bc"),
        (json!({ "sev": { "$gte": -1 }, "env": "eu" }), "a"),
        (json!({ "sev": { "$ne": 2 } }), "acde"),
        (json!({ "sev": { "$eq": 2 } }), "b"),
        (json!({ "ends": { "$gt": 2, "$lt": 5 } }), ""),
        (json!({ "ends": { "$gt": 2, "$lt": 10 } }), "d"),
        (json!({ "day": { "$lt": "2026-02-01" } }), "a"),
        (json!({ "day": { "$exists": true } }), "abc"),
        (json!({ "day": { "$exists": false } }), "de"),
        (json!({ "env": { "$in": ["dev", "eu"] } }), "ab"),
        (json!({ "env": { "$in": [] } }), ""),
        (json!({ "env": { "$nin": ["prod"] } }), "bcde"),
        (json!({ "on": { "call": { "$gt": 2 } } }), "a"),
        (json!({ odd: { "$gte": odd } }), "b"),
        (json!({ "$eq": { "$schema": "s" } }), "c"),
    ] {
        assert_eq!(
            sorted(&recall(&wanted).await.ok()["items"], "title").concat(),
            titles,
            "{wanted}"
        );
        let query: String =
            url::form_urlencoded::byte_serialize(wanted.to_string().as_bytes()).collect();
        assert_eq!(
            sorted(&json!(ana.listed(&format!("metadata={query}")).await), "title").concat(),
            titles
        );
    }
    for (wanted, field) in [
        (json!({ "sev": { "$le": 2 } }), "metadata.sev.$le"),
        (json!({ "$or": [{ "sev": 1 }] }), "metadata.$or"),
        (json!({ "$gt": 1 }), "metadata.$gt"),
        (json!({ "sev": [{ "$gt": 1 }] }), "metadata.sev"),
        (json!({ "sev": { "$in": 2 } }), "metadata.sev.$in"),
        (json!({ "sev": { "$lt": [2] } }), "metadata.sev.$lt"),
    ] {
        let problem = recall(&wanted).await.refused(422, "invalid_field");
        assert!(problem["field"].as_str().unwrap().ends_with(field), "{problem}");
    }
}

#[tokio::test]
async fn memories_whose_metadata_disagree_are_never_closed_against_each_other() {
    let org = Org::new();
    let account = org.member();
    let agent = org.agent(&account, "bot");
    let say = async |user: &str, text: &str| {
        let stored = agent.store(json!({ "text": text, "metadata": { "user": user } })).await;
        agent.indexed().await;
        stored
    };
    let (first, second) = (say("u1", "I am on call.").await, say("u2", "I am not on call.").await);
    let rejected = say("u3", "I am on call.").await;
    account.review(&rejected, "reject").await.ok();
    let alike = say("u4", "I am on call.").await;
    for kept in [&first, &second, &alike] {
        let memory = account.memory(kept).await;
        assert_eq!(
            (&memory["valid_until"], &memory["review"]),
            (&Value::Null, &json!("unreviewed"))
        );
    }
    assert!(account.queue().await.iter().all(|entry| entry["proposal"].is_null()));

    let change = say("u1", "I am not on call.").await;
    assert_eq!(account.memory(&first).await["superseded_by"], change);
}
