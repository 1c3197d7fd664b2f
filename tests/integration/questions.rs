//! Questions as people ask them, in spaces that also hold much else.

use serde_json::{Value, json};

use crate::support::{Api, Org, each};

async fn among_other_facts(items: Value) -> Api {
    let ana = (*Org::new().member()).clone();
    let set: Value = serde_json::from_str(include_str!("../data/engineering.json")).unwrap();
    let others = set["memories"]
        .as_object()
        .unwrap()
        .values()
        .take(30)
        .map(|entry| json!({ "text": entry[1] }));
    for items in [others.collect(), items] {
        ana.post("/v1/memories/batch", json!({ "items": items })).await.ok();
    }
    ana.indexed().await;
    ana
}

async fn first(api: &Api, query: &str) -> Value {
    api.recall(query).await["items"][0]["text"].take()
}

#[tokio::test]
async fn a_question_is_understood_however_it_is_put() {
    let cases = [
        (
            "Siobhan approves the travel budget.",
            "The garden shed needs a coat of green paint before the frost. Who approves the travel budget?",
        ),
        ("Will maintains the Android app.", "What does Will do?"),
        ("IT hands out the laptops.", "What does IT do?"),
        ("The retainer is $12,500.", "12500"),
        ("A 502 means that the upstream hung up.", "Returning 502s"),
        ("The sandbox is orchestrated by Nomadworks.", "nomadwroks"),
    ];
    let ana =
        among_other_facts(cases.iter().map(|(text, _)| json!({ "text": text })).collect()).await;
    for (text, query) in cases {
        assert_eq!(first(&ana, query).await, text, "{query}");
    }
}

#[tokio::test]
async fn the_most_recent_and_the_earliest_come_first_when_asked_for() {
    let outage = |cause, month| json!({ "text": format!("There was an outage when {cause}."), "observed_at": format!("2025-{month}-10T12:00:00Z") });
    let outages = json!([
        outage("a disk filled up", "01"),
        outage("the certificate of the mail relay expired", "12"),
        outage("DNS failed", "04")
    ]);
    let ana = among_other_facts(outages.clone()).await;
    assert_eq!(first(&ana, "most recent outage").await, outages[1]["text"]);
    assert_eq!(first(&ana, "What was the earliest outage?").await, outages[0]["text"]);
}

#[tokio::test]
async fn a_file_is_found_by_its_path_its_day_and_its_fields() {
    let ana = among_other_facts(json!([{ "text": "Lunch is at noon." }])).await;
    for (name, text) in [
        (
            "services/mailer/README.md",
            "# Overview\n\nTo restart it, run the restart job. Restart it after each change.",
        ),
        (
            "services/ledger/README.md",
            "---\nowner: Priya\ntier: 1\n---\n# Overview\n\nTo restart it, drain it and run the job.",
        ),
        ("journal/2026-03-09.md", "Paired with Omar on the parser."),
        ("pager.md", "---\nrotation: Wombat\n---\n"),
    ] {
        ana.upload(name, text).await.ok();
    }
    ana.indexed().await;
    let restart = ana.recall("How do I restart the ledger?").await;
    assert_eq!(restart["items"][0]["origin"], "services/ledger/README.md");
    assert!(restart["context"].as_str().unwrap().contains("> Source: services/ledger/README.md\n"));
    assert_eq!(
        first(&ana, "What did I do on 9 March 2026?").await,
        "Paired with Omar on the parser."
    );
    let owned = ana.recall("Who owns the ledger service?").await;
    assert_eq!(owned["items"][0]["fields"], json!({ "owner": "Priya" }));
    assert!(owned["context"].as_str().unwrap().contains("> owner: Priya\n"));
    assert_eq!(first(&ana, "Wombat").await, "rotation: Wombat");
}

#[tokio::test]
async fn a_filter_takes_days_and_values_as_they_are_written() {
    let ana = Org::new().member();
    let metadata = json!({ "envs": ["dev", "prod"], "priority": "3", "team": { "size": 4 } });
    ana.store(json!({ "text": "Late deploy.", "observed_at": "2026-05-13T20:00:00Z", "metadata": metadata })).await;
    for (filter, zone, count) in [
        (json!({ "since": "2026-05-14" }), "UTC", 0),
        (json!({ "since": "2026-05-14", "until": "2026-05-14" }), "Asia/Tokyo", 1),
        (json!({ "until": "2026-05-13" }), "UTC", 1),
        (
            json!({ "metadata": { "envs": "prod", "priority": 3, "team": { "size": "4" } } }),
            "UTC",
            1,
        ),
        (json!({ "metadata": { "envs": "prod", "priority": 4 } }), "UTC", 0),
        (json!({ "metadata": { "envs": ["prod", "test"] } }), "UTC", 0),
    ] {
        let found = ana
            .post("/v1/recall", json!({ "query": "deploy", "filter": filter, "timezone": zone }))
            .await
            .ok();
        assert_eq!(each(&found["items"], "text").len(), count, "{filter}");
    }
    assert_eq!(ana.listed("since=2026-05-14&timezone=Asia/Tokyo").await.len(), 1);
}

#[tokio::test]
async fn another_language_goes_by_its_own_stems_and_not_by_an_english_model() {
    let texts = [
        "Die Datenbanken werden jede Nacht auf dem Band gesichert.",
        "Резервные копии хранятся на отдельных серверах в Казани.",
        "Τα αντίγραφα ασφαλείας φυλάσσονται στην αποθήκη.",
    ];
    let english = ["The film that we saw was called Wer hat die Macht, and it was not for us."];
    let ana = among_other_facts(
        texts.iter().chain(&english).map(|text| json!({ "text": text })).collect(),
    )
    .await;
    for (text, query) in
        texts.into_iter().zip(["Wer hat die Datenbank?", "Какой сервер хранит копию?", "αποθήκες"])
    {
        let found = &ana.post("/v1/recall", json!({ "query": query, "explain": true })).await.ok()
            ["items"][0];
        assert_eq!((&found["text"], &found["signals"]["meaning"]), (&json!(text), &Value::Null));
    }
}

#[tokio::test]
async fn a_compound_is_found_by_its_last_part_and_without_its_umlauts() {
    let text =
        "Die Kündigungsfrist ist in den ersten Jahren drei Monate, und sie wird dann länger.";
    let other = "Der Drucker steht im zweiten Stock, und er ist für alle da.";
    let ana = among_other_facts(json!([{ "text": text }, { "text": other }])).await;
    for query in ["Wie ist die Frist?", "Kuendigungsfrist"] {
        assert_eq!(ana.recall(query).await["items"][0]["text"], text, "{query}");
    }
}

#[tokio::test]
async fn a_question_in_another_language_is_declined_if_no_page_has_its_words() {
    let ana = Org::new().with_role("admin");
    ana.domain("handbuch", "organization", "Der Drucker steht im zweiten Stock, neben der Küche.")
        .await;
    for text in [
        "Urlaub wird bei der Leitung beantragt, und zwar vorher.",
        "有給休暇は年に二十日です。",
        "経費は月末までに申請してください。",
    ] {
        ana.post("/v1/domains/handbuch/documents", json!({ "title": "1", "text": text }))
            .await
            .ok();
    }
    ana.indexed().await;
    for (query, count) in [
        ("Wo ist der Drucker?", 1),
        ("Wo ist die Kantine?", 0),
        ("休暇は何日ですか？", 1),
        ("駐車場はどこですか？", 0),
    ] {
        let found = ana.search("handbuch", query).await.ok();
        assert_eq!(found["items"].as_array().unwrap().len(), count, "{query}: {found}");
    }
}

#[tokio::test]
async fn an_answer_keeps_the_part_that_was_asked_for() {
    let ana = Org::new().with_role("admin");
    let rows = String::from_iter((1..25).map(|n| format!("| Town {n} | {n}0 |\n")));
    ana.domain(
        "ops",
        "organization",
        &format!("| City | Hotel cap |\n|---|---|\n{rows}| Tallinn | 95 |\n"),
    )
    .await;
    let runbook = "# Database failover\nUse this to fail over the database.\n## Steps\n```sh\npatronictl switchover\n```\n## Afterwards\nWrite it up.";
    ana.post("/v1/domains/ops/documents", json!({ "title": "Database failover", "text": runbook }))
        .await
        .ok();
    ana.indexed().await;

    let cut = ana
        .post(
            "/v1/domains/ops/search",
            json!({ "query": "hotel cap in Tallinn", "token_budget": 70 }),
        )
        .await
        .ok();
    assert!(
        cut["context"]
            .as_str()
            .unwrap()
            .contains("| City | Hotel cap |\n> |---|---|\n> | Tallinn | 95 |"),
        "{cut}"
    );
    let whole = ana.search("ops", "How do I fail over the database?").await.ok();
    assert!(whole["context"].as_str().unwrap().contains("patronictl"), "{whole}");
}
