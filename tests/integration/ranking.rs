//! What recall finds, and in what order.

use chrono::{TimeDelta, Utc};
use serde_json::{Value, json};

use crate::support::{Api, Org, each};

async fn stored(items: Value) -> Api {
    let ana = (*Org::new().member()).clone();
    ana.post("/v1/memories/batch", json!({ "items": items })).await.ok();
    ana.indexed().await;
    ana
}

async fn texts(api: &Api, request: Value) -> Vec<String> {
    each(&api.post("/v1/recall", request).await.ok()["items"], "text")
        .into_iter()
        .map(Into::into)
        .collect()
}

#[tokio::test]
async fn an_engineers_questions_are_answered_and_others_are_not() {
    let set: Value = serde_json::from_str(include_str!("../data/engineering.json")).unwrap();
    let memory = |entry: &Value| json!({ "text": entry[1], "observed_at": Utc::now() - TimeDelta::days(entry[0].as_i64().unwrap()) });
    let ana = stored(set["memories"].as_object().unwrap().values().map(memory).collect()).await;

    let (mut not_first, mut missed, mut padded) = (Vec::new(), Vec::new(), Vec::new());
    for question in set["questions"].as_array().unwrap() {
        let (query, answers) = question.as_array().unwrap().split_first().unwrap();
        let answers: Vec<&Value> =
            answers.iter().map(|name| &set["memories"][name.as_str().unwrap()][1]).collect();
        let recall = ana.post("/v1/recall", json!({ "query": query, "limit": 3 })).await.ok();
        let found: Vec<&Value> =
            recall["items"].as_array().unwrap().iter().map(|item| &item["text"]).collect();
        assert_eq!(recall["nothing_relevant"], found.is_empty());
        padded.extend((answers.is_empty() && !found.is_empty()).then_some(query));
        missed.extend(answers.iter().any(|answer| !found.contains(answer)).then_some(query));
        not_first
            .extend((!answers.is_empty() && found.first() != answers.first()).then_some(query));
    }
    let summary = format!("not first: {not_first:?}; missed: {missed:?}; padded: {padded:?}");
    println!("{summary}");
    assert!(not_first.len() <= 2 && missed.len() <= 1 && padded.len() <= 2, "{summary}");
}

#[tokio::test]
async fn words_match_across_spellings_scripts_and_fields() {
    let ana = stored(json!([
        { "text": "Zoë déployait le café" },
        { "text": "数据库连接池已经耗尽" },
        { "text": "本番環境のデプロイは金曜日に禁止" },
        { "text": "데이터베이스를 백업했습니다" },
        { "text": "See src/db/pool.rs for retryWithJitter" },
        { "text": "Under a title", "title": "Quokka" },
        { "text": "Under a tag", "tags": ["wombat"] },
        { "text": "Under a ticket", "metadata": { "ticket": { "key": "OPS-4711" } } },
    ]))
    .await;
    for (query, start) in [
        ("ZOE cafe", "Zoë"),
        ("连接池", "数据"),
        ("デプロイ", "本番"),
        ("백업", "데이터"),
        ("pool.rs", "See"),
        ("jitter", "See"),
        ("quokkas", "Under a title"),
        ("wombat", "Under a tag"),
        ("ops-4711", "Under a ticket"),
    ] {
        let found = texts(&ana, json!({ "query": query, "without": ["meaning"] })).await;
        assert!(found[0].starts_with(start), "{query}: {found:?}");
    }
}

#[tokio::test]
async fn a_quoted_phrase_beats_its_scattered_words() {
    let ana = stored(json!([{ "text": "Peer connection: reset, reset." }, { "text": "The proxy logs say connection reset by peer under load at night." }])).await;
    assert!(
        texts(&ana, json!({ "query": "\"connection reset by peer\"" })).await[0]
            .starts_with("The proxy")
    );
}

#[tokio::test]
async fn dates_are_read_in_the_callers_zone_and_against_when_a_memory_was_observed() {
    let ana = stored(json!([
        { "text": "Deployed the ledger.", "observed_at": "2025-03-10T10:00:00Z" },
        { "text": "Deployed the search.", "observed_at": "2025-03-10T20:00:00Z" },
        { "text": "Deployed the gateway three weeks ago.", "observed_at": "2025-02-20T10:00:00Z" },
        { "text": "Deployed the mailer.", "observed_at": "2025-06-01T10:00:00Z" },
    ]))
    .await;
    let first = async |query: &str, zone: &str| {
        texts(&ana, json!({ "query": query, "timezone": zone })).await.remove(0)
    };
    assert_eq!(
        first("What was deployed on 11 March 2025?", "Asia/Tokyo").await,
        "Deployed the search."
    );
    assert_eq!(
        first("What was deployed on 9 March 2025?", "Pacific/Pago_Pago").await,
        "Deployed the ledger."
    );
    assert_eq!(
        first("What was deployed in January 2025?", "UTC").await,
        "Deployed the gateway three weeks ago."
    );
    let problem = ana
        .post("/v1/recall", json!({ "query": "x", "timezone": "Mars/Olympus" }))
        .await
        .refused(422, "invalid_field");
    assert_eq!(problem["field"], "timezone");
}

#[tokio::test]
async fn an_answer_is_found_through_its_question_and_explained() {
    let ana = stored(json!([
        { "text": "Which region hosts the analytics warehouse?", "thread": "t" },
        { "text": "Something else entirely.", "thread": "other" },
        { "text": "Frankfurt, since the move.", "thread": "t" },
    ]))
    .await;
    let recall = ana
        .post("/v1/recall", json!({ "query": "analytics warehouse", "explain": true }))
        .await
        .ok();
    assert_eq!(each(&recall["items"], "text")[1..], ["Frankfurt, since the move."]);
    let answer = &recall["items"][1];
    let sum: f64 =
        answer["signals"].as_object().unwrap().values().map(|share| share.as_f64().unwrap()).sum();
    assert!(
        answer["signals"]["thread"].as_f64().unwrap() > 0.0
            && (sum - answer["score"].as_f64().unwrap()).abs() < 1e-3
    );
}

#[tokio::test]
async fn a_narrow_filter_still_gives_a_full_list() {
    let common = (0..300).map(|n| json!({ "text": format!("Deploy deploy {n}") }));
    let rare = (0..5).map(|n| {
        json!({
            "text": format!("Long note {n} that mentions a deploy among many other matters"), "kind": "fix", "status": "draft",
            "layer": "raw", "tags": ["a", "b"], "metadata": { "team": "x" }, "workspace": "w", "observed_at": "2020-01-01T00:00:00Z",
        })
    });
    let ana = stored(common.chain(rare).collect()).await;
    for (name, value) in [
        ("kind", json!("fix")),
        ("layer", json!(["raw"])),
        ("tags", json!(["A", "b"])),
        ("metadata", json!({ "team": "x" })),
        ("workspace", json!("w")),
        ("until", json!("2021-01-01T00:00:00Z")),
    ] {
        let filter = json!({ name: value, "status": ["active", "draft"] });
        let found = texts(&ana, json!({ "query": "deploy", "filter": filter })).await;
        assert!(
            found.len() == 5 && found.iter().all(|text| text.starts_with("Long")),
            "{name}: {found:?}"
        );
    }
}

#[tokio::test]
async fn the_cross_encoder_prefers_the_passage_that_answers() {
    let ana = stored(json!([{ "text": "Berlin has a population of about 3.7 million." }, { "text": "Many people live happily in Berlin." }])).await;
    let recall = ana
        .post(
            "/v1/recall",
            json!({ "query": "How many people live in Berlin?", "rerank": true, "explain": true }),
        )
        .await
        .ok();
    assert_eq!(recall["degraded"], json!([]));
    let share = |word: &str| {
        let item = recall["items"]
            .as_array()
            .unwrap()
            .iter()
            .find(|item| item["text"].as_str().unwrap().contains(word));
        item.unwrap()["signals"]["rerank"].as_f64().unwrap()
    };
    assert!(share("population") > share("happily") + 0.5, "{recall}");
}

#[tokio::test]
async fn a_name_counts_as_a_whole() {
    let ana = stored(json!([
        { "text": "We signed with Blue Harbor for the audit." },
        { "text": "We signed for the audit in a blue harbor." },
    ]))
    .await;
    let request = json!({ "query": "blue harbor audit", "without": ["meaning"], "explain": true });
    let recall = ana.post("/v1/recall", request).await.ok();
    assert_eq!(recall["items"][0]["text"], "We signed with Blue Harbor for the audit.");
    assert!(recall["items"][0]["signals"]["entity"].as_f64().unwrap() > 0.0);
    assert_eq!(recall["items"][1]["signals"]["entity"], Value::Null);
}
