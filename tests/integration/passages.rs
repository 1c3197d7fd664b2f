//! What a search shows of documents, and when it shows none.

use serde_json::{Value, json};

use crate::support::{Api, Launch, Org, each, id};

const PAGES: [(&str, &str); 8] = [
    ("Hotels", "The hotel limit for travel is 180 euros a night."),
    ("Flights", "Book travel by air at least two weeks ahead, in economy."),
    ("Meals", "While you travel, meals are paid up to a daily limit."),
    ("Paging", "Acknowledge a page within five minutes, or it goes to the next person."),
    ("Databases", "To reset the master password of a database, modify its instance."),
    ("Laptops", "Laptops are replaced every three years."),
    ("Releases", "A release is cut every Tuesday. The rate limit is checked first."),
    ("Contents", "- [Hotel limit for travel](hotels.md)\n- [Paging](paging.md)"),
];

async fn add(owner: &Api, slug: &str, pages: &[(&str, &str)]) {
    owner
        .post("/v1/domains", json!({ "slug": slug, "name": slug, "visibility": "restricted" }))
        .await
        .ok();
    for (title, text) in pages {
        owner
            .post(&format!("/v1/domains/{slug}/documents"), json!({ "title": title, "text": text }))
            .await
            .ok();
    }
    owner.indexed().await;
}

async fn search(owner: &Api, request: Value) -> Value {
    owner.post("/v1/knowledge/search", request).await.ok()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

#[tokio::test]
async fn an_answer_holds_the_matching_sections_in_order_and_marks_what_is_between() {
    let owner = Org::new().with_role("owner");
    let section = |country, days| {
        format!("## {country}\n\nEmployees in {country} have {days} days of leave.\n\n")
    };
    let handbook = |first| {
        format!(
            "# Handbook\n\n{first}## Parking\n\nBicycles go in the yard.\n\n{}",
            section("Japan", 20)
        )
    };
    let document = owner.domain("people", "restricted", &handbook(String::new())).await;
    let edit = json!({ "text": handbook(section("Germany", 30)), "revision": 1 });
    owner.patch(&format!("/v1/domains/people/documents/{document}"), edit).await.ok();
    owner.indexed().await;

    let query = "How many days of leave in Germany and Japan?";
    let both = format!("# Handbook\n\n{}[…]\n\n{}", section("Germany", 30), section("Japan", 20));
    assert_eq!(search(&owner, json!({ "query": query })).await["items"][0]["text"], both.trim());
    for less in
        [json!({ "query": query, "passages": 1 }), json!({ "query": query, "token_budget": 48 })]
    {
        let context = search(&owner, less).await["context"].to_string();
        assert!(context.contains("Germany") != context.contains("Japan"), "{context}");
    }
}

#[tokio::test]
async fn a_row_comes_with_its_header_and_a_block_of_code_whole() {
    let owner = Org::new().with_role("owner");
    let rows = lines(70, |n| {
        format!(
            "| {} | {n} | {} |",
            if n == 60 { "kestrel".into() } else { format!("service-{n}") },
            2 * n
        )
    });
    let script = format!(
        "```sh\n{}```",
        lines(31, |n| format!("kubectl --context production drain node-{n} --ignore-daemonsets"))
    );
    add(
        &owner,
        "ops",
        &[
            ("Quotas", &format!("| Name | Soft limit | Hard limit |\n|---|---|---|\n{rows}")),
            ("Draining nodes", &script),
        ],
    )
    .await;

    let row =
        search(&owner, json!({ "query": "hard limit of kestrel", "passages": 1 })).await["items"]
            [0]["text"]
            .to_string();
    assert!(row.contains("| Hard limit |") && row.contains("| kestrel | 60 | 120 |"), "{row}");
    assert_eq!(
        search(&owner, json!({ "query": "drain the nodes" })).await["items"][0]["text"],
        script
    );
    let cut = search(&owner, json!({ "query": "drain the nodes", "token_budget": 100 })).await;
    assert!(cut["items"][0]["text"].as_str().unwrap().ends_with("…\n```"), "{cut}");
}

#[tokio::test]
async fn the_ranking_is_the_same_however_documents_are_divided_and_copies_are_folded() {
    let (whole, divided) = (Org::new().with_role("owner"), Org::new().with_role("owner"));
    add(&whole, "all", &PAGES).await;
    for (place, page) in PAGES.into_iter().enumerate() {
        add(&divided, &format!("part-{place}"), &[page]).await;
    }
    let question = json!({ "query": "What is the hotel limit for travel?" });
    let (one, other) =
        (search(&whole, question.clone()).await, search(&divided, question.clone()).await);
    assert_eq!(each(&one["items"], "title"), each(&other["items"], "title"));
    assert!(
        one["items"][0]["title"] == "Hotels" && !each(&one["items"], "title").contains(&"Contents"),
        "{one}"
    );
    assert!(
        (one["items"][1]["score"].as_f64().unwrap() - other["items"][1]["score"].as_f64().unwrap())
            .abs()
            < 0.1
    );

    add(&divided, "copy", &PAGES[..1]).await;
    let items = &search(&divided, question).await["items"];
    assert!(
        items[0]["duplicates"].as_array().unwrap().len() == 1 && items[1]["title"] != "Hotels",
        "{items}"
    );
}

#[tokio::test]
async fn a_domain_says_when_it_has_no_answer_and_the_day_of_a_sync_is_none() {
    let owner = Org::new().with_role("owner");
    let filler =
        lines(300, |n| format!("## Alarm {n}\n\nAlarm {n} is reset when queue {n} has drained.\n"));
    add(&owner, "ops", &[&PAGES[..], &[("Alarms", &filler)]].concat()).await;
    for uncovered in [
        "zxqv wibble frobnitz",
        "How is the office thermostat reset?",
        "What is the dress code today?",
    ] {
        assert_eq!(
            search(&owner, json!({ "query": uncovered })).await["nothing_relevant"],
            true,
            "{uncovered}"
        );
    }
    for query in
        ["How fast must I acknowledge a page?", "How fast must I acknowledge a page today?"]
    {
        let found = search(&owner, json!({ "query": query, "explain": true })).await;
        assert_eq!(
            (&found["items"][0]["title"], &found["items"][0]["signals"]["time"]),
            (&json!("Paging"), &Value::Null)
        );
        assert!(found["context"].as_str().unwrap().starts_with("[1] added "));
    }
}

#[tokio::test]
async fn a_domain_or_an_organization_can_rerank_by_default() {
    let owner = Org::new().with_role("owner");
    add(&owner, "all", &PAGES).await;
    let is_reranked = async |rerank: Option<bool>| {
        let found =
            search(&owner, json!({ "query": "hotel limit", "explain": true, "rerank": rerank }))
                .await;
        found["items"][0]["signals"]["rerank"].is_number()
    };
    for rerank in [true, false] {
        owner.patch("/v1/domains/all", json!({ "rerank": rerank })).await.ok();
        assert_eq!(is_reranked(None).await, rerank);
    }
    owner.put("/v1/organization/search", json!({ "rerank": true })).await.ok();
    assert!(is_reranked(None).await && !is_reranked(Some(false)).await);
}

#[tokio::test]
async fn the_upgrade_indexes_what_is_stored_again_and_keeps_earlier_revisions() {
    let server = Launch::with_plain_database().await.start();
    let ana = Org::on(&server).member();
    let note = ana.post("/v1/memories", json!({ "text": "The retainer is small." })).await.ok();
    ana.patch(&format!("/v1/memories/{}", id(&note)), json!({ "text": "The retainer is large." }))
        .await
        .ok();
    ana.upload("notes/plain.md", "Herons wade.").await.ok();
    ana.indexed().await;
    let migration = include_str!("../../migrations/0016_structure.sql");
    let queueing = &migration[migration.find("ALTER TABLE memories NO FORCE").unwrap()..];
    // As if earlier rules had overlooked these words.
    let overlooked = "UPDATE memories SET text = replace(text, 'large', '12,500'), origin = replace(origin, 'plain', 'egrets')";
    server.tamper(format!("{overlooked}; {queueing}")).await;
    ana.indexed().await;

    for query in ["12500", "egrets"] {
        let found = ana.recall(query).await;
        assert!(
            found["items"][0]["why"][0] == format!("words: {query}")
                && found["items"][0]["similarity"].is_number(),
            "{found}"
        );
    }
    let then = ana
        .post("/v1/recall", json!({ "query": "retainer", "as_of": note["created_at"] }))
        .await
        .ok();
    assert_eq!(each(&then["items"], "text"), ["The retainer is small."]);
    let counts = "SELECT (SELECT count(*) FROM passages), (SELECT count(*) FROM vectors), (SELECT sum(passages)::bigint FROM space_totals)";
    let counts: (i64, i64, i64) =
        sqlx::query_as(counts).fetch_one(&mut server.superuser().await).await.unwrap();
    assert_eq!(counts, (3, 3, 2));
}
