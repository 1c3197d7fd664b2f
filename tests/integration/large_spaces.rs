//! A space with its own vector index, and the plans of a recall's statements.

use std::path::Path;

use rand::{RngExt, SeedableRng, rngs::SmallRng};
use serde_json::{Value, json};

use crate::support::{Api, Launch, Org, Server, each, eventually, mock::Embeddings, shared};

const SIZE: usize = 4000;

/// Held by a test that reads plans from the log, which all databases share.
static LOG: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

async fn server_with_low_threshold(embeddings: &Embeddings) -> Launch {
    let launch = embeddings.serving(Launch::with_own_database().await);
    launch.set("CAIRN_EMBEDDING_MODEL", "words-256").set("CAIRN_LARGE_SPACE", "500")
}

/// Notes of eight random words, in threads of ten, each a day after the last.
async fn fill(api: &Api, count: usize) -> Vec<String> {
    let mut random = SmallRng::seed_from_u64(7);
    let mut word = || format!("w{}", random.random_range(0..3000));
    let texts: Vec<String> = (0..count).map(|_| [(); 8].map(|()| word()).join(" ")).collect();
    let start: chrono::DateTime<chrono::Utc> = "2010-01-01T12:00:00Z".parse().unwrap();
    let note = |(n, text): (usize, &String)| {
        let observed_at = start + chrono::TimeDelta::days(n as i64);
        json!({ "text": text, "thread": format!("t{}", n / 10), "observed_at": observed_at })
    };
    for items in texts.iter().enumerate().map(note).collect::<Vec<_>>().chunks(500) {
        api.post("/v1/memories/batch", json!({ "items": items })).await.ok();
    }
    api.indexed().await;
    texts
}

async fn vector_indexes(server: &Server) -> Vec<String> {
    let valid = sqlx::query_scalar(
        "SELECT indexrelid::regclass::text FROM pg_index WHERE indisvalid AND indexrelid::regclass::text ^@ 'near_'",
    );
    valid.fetch_all(&mut server.superuser().await).await.unwrap()
}

async fn explain_every_statement(launch: &Launch) {
    let role = url::Url::parse(launch.get("CAIRN_DATABASE_URL")).unwrap().username().to_owned();
    for setting in [
        "session_preload_libraries = auto_explain",
        "auto_explain.log_min_duration = 0",
        "auto_explain.log_analyze = on",
        "auto_explain.log_format = json",
    ] {
        shared().tamper(format!("ALTER ROLE {role} SET {setting}")).await;
    }
}

async fn start_idle(launch: &Launch) -> Server {
    let server = launch.clone().set("CAIRN_WORKERS", "0").start();
    eventually("the start's own reads were over", async || server.output().contains("caught up"))
        .await;
    server
}

/// The scans that Postgres makes for the server's role while it answers a recall.
async fn scans(api: &Api, request: Value) -> Vec<Value> {
    fn collect(node: &Value, scans: &mut Vec<Value>) {
        scans.extend(node.get("Relation Name").map(|_| node.clone()));
        node["Plans"].as_array().into_iter().flatten().for_each(|child| collect(child, scans));
    }
    let log = Path::new(shared().launch.get("CAIRN_DATA_DIR")).join("postgres.log");
    let before = std::fs::read(&log).unwrap().len();
    assert_eq!(api.post("/v1/recall", request).await.ok()["nothing_relevant"], false);

    let mut scans = Vec::new();
    let written = String::from_utf8_lossy(&std::fs::read(&log).unwrap()[before..]).into_owned();
    for entry in written.split(" plan:").skip(1) {
        if let Some(Ok::<Value, _>(plan)) =
            serde_json::Deserializer::from_str(entry).into_iter().next()
        {
            collect(&plan["Plan"], &mut scans);
        }
    }
    // The server's chores read other tables meanwhile.
    let searched = ["memories", "passages", "postings", "terms", "vectors", "links"];
    scans.retain(|scan| {
        searched.iter().any(|table| scan["Relation Name"].as_str().unwrap().starts_with(table))
    });
    scans
}

fn rows_read(scan: &Value) -> f64 {
    let number = |key: &str| scan[key].as_f64().unwrap_or_default();
    (number("Actual Rows") + number("Rows Removed by Filter")) * number("Actual Loops")
}

#[tokio::test]
async fn a_recall_reads_few_rows_by_index_whatever_the_size_and_the_statistics() {
    let embeddings = Embeddings::start();
    let launch = server_with_low_threshold(&embeddings).await;
    let server = launch.start();
    let org = Org::on(&server);
    let (large, small) = (org.member(), org.member());
    let (texts, _) = (fill(&large, SIZE).await, fill(&small, 50).await);
    drop(server);

    let _turn = LOG.lock().await;
    explain_every_statement(&launch).await;
    let request =
        json!({ "query": format!("\"{}\" on 3 January 2010", texts[2]), "graph_hops": 1 });
    for _before_and_after_analysis in 0..2 {
        let server = start_idle(&launch).await;
        for (person, most_rows, indexed) in [(&large, 400.0, true), (&small, 200.0, false)] {
            let scans = scans(&person.at(&server.url), request.clone()).await;
            for table in ["postings", "passages", "memories", "links"] {
                assert!(
                    scans.iter().any(|scan| scan["Relation Name"] == table),
                    "no plan of {table}"
                );
            }
            for scan in &scans {
                assert!(scan["Node Type"] != "Seq Scan" && rows_read(scan) <= most_rows, "{scan}");
            }
            let by_its_index = |scan: &Value| scan["Index Name"].to_string().contains("near_");
            assert_eq!(scans.iter().any(by_its_index), indexed);
        }
        server.tamper("ANALYZE".into()).await;
    }
}

#[tokio::test]
async fn a_recall_reads_few_rows_under_a_narrow_filter_and_finds_all_that_pass() {
    let embeddings = Embeddings::start();
    let launch = server_with_low_threshold(&embeddings).await;
    let server = launch.start();
    let ana = Org::on(&server).member();
    fill(&ana, 1500).await;
    let marked = json!({
        "kind": "fix", "tags": ["ops", "the"], "workspace": "depot", "thread": "night",
        "metadata": { "site": { "cities": ["Oslo", "Lima"] }, "sev": 2.0, "paged": true }
    });
    let long = format!("{}\n\nThe valve sticks.", "Nothing happened at first. ".repeat(80));
    let unmarked = ana.remember("The valve is new.").await;
    for text in ["The valve leaks.", &long] {
        let id = ana.store(json!({ "text": text, "observed_at": "2001-05-01T00:00:00Z" })).await;
        ana.patch(&format!("/v1/memories/{id}"), marked.clone()).await.ok();
        ana.patch(&format!("/v1/memories/{id}"), json!({ "title": "Valves" })).await.ok();
    }
    ana.indexed().await;
    drop(server);

    let _turn = LOG.lock().await;
    explain_every_statement(&launch).await;
    let server = start_idle(&launch).await;
    let ana = ana.at(&server.url);
    for filter in [
        json!({ "kind": ["fix", "howto"] }),
        json!({ "tags": ["the"] }),
        json!({ "workspace": "depot" }),
        json!({ "thread": "night" }),
        json!({ "until": "2002-01-01" }),
        json!({ "metadata": { "site": { "cities": "Lima" } } }),
        json!({ "metadata": { "sev": "2", "paged": { "$ne": false } } }),
        json!({ "metadata": { "paged": { "$in": [true, "maybe"] } } }),
    ] {
        let request = json!({ "query": "valve", "filter": filter, "without": ["thread"] });
        let found = ana.post("/v1/recall", request.clone()).await.ok();
        let found = each(&found["items"], "id");
        assert!(found.len() == 2 && !found.contains(&&*unmarked), "{filter}: {found:?}");
        for scan in scans(&ana, request).await {
            assert!(rows_read(&scan) <= 30.0, "{filter}: {scan}");
        }
    }
}

#[tokio::test]
async fn a_large_space_gives_full_lists_and_keeps_its_index_in_step() {
    let embeddings = Embeddings::start();
    let launch = server_with_low_threshold(&embeddings).await;
    let server = launch.start();
    let org = Org::on(&server);
    let ana = org.with_role("admin");
    let texts = fill(&ana, 1500).await;
    let first_index = vector_indexes(&server).await;
    assert_eq!(first_index.len(), 1);

    let by_meaning = json!({ "query": texts[700], "without": ["words", "thread"] });
    assert_eq!(
        ana.post("/v1/recall", by_meaning.clone()).await.ok()["items"][0]["text"],
        texts[700]
    );

    // These are far from the nearest.
    let fixes: Vec<Value> = (0..5)
        .map(|n| json!({ "text": format!("remedy {n} {}", texts[n]), "kind": "fix" }))
        .collect();
    ana.post("/v1/memories/batch", json!({ "items": fixes })).await.ok();
    ana.indexed().await;
    let narrow = json!({ "query": format!("remedy {}", texts[900]), "filter": { "kind": "fix" }, "without": ["words"] });
    let lenient = launch.clone().set("CAIRN_MIN_SIMILARITY", "0").set("CAIRN_WORKERS", "0").start();
    let found = ana.at(&lenient.url).post("/v1/recall", narrow).await.ok();
    assert_eq!(each(&found["items"], "kind"), ["fix"; 5]);
    drop((server, lenient));

    let server = launch.set("CAIRN_EMBEDDING_MODEL", "words-3072").start();
    let ana = ana.at(&server.url);
    eventually("the new model's index replaced the old", async || {
        let indexes = vector_indexes(&server).await;
        indexes.len() == 1 && indexes != first_index
    })
    .await;
    assert_eq!(ana.post("/v1/recall", by_meaning).await.ok()["items"][0]["text"], texts[700]);

    let sections: String = texts[..600].iter().map(|text| format!("# {text}\n{text}\n")).collect();
    ana.domain("manual", "organization", &sections).await;
    ana.indexed().await;
    assert_eq!(vector_indexes(&server).await.len(), 2);
    ana.delete("/v1/domains/manual").await.ok();
    eventually("the domain's index was dropped", async || vector_indexes(&server).await.len() == 1)
        .await;
}

#[tokio::test]
async fn hnsw_is_used_only_where_pgvector_keeps_it_sound() {
    let embeddings = Embeddings::start();
    let launch = server_with_low_threshold(&embeddings).await;
    let mut server = launch.start();
    let ana = Org::on(&server).member();
    let texts = fill(&ana, 600).await;
    let released = format!("hnsw_{}_0123456789abcdef", "a".repeat(32));
    server.tamper(format!("CREATE INDEX {released} ON vectors_0 USING hnsw ((embedding::halfvec(256)) halfvec_ip_ops)")).await;

    for (version, method) in [("0.8.3", "ivfflat"), ("0.8.4", "hnsw"), ("0.8.1", "ivfflat")] {
        server
            .tamper(format!(
                "UPDATE pg_extension SET extversion = '{version}' WHERE extname = 'vector'"
            ))
            .await;
        drop(server);
        server = launch.start();
        eventually(&format!("the one index was {method}"), async || {
            let methods = "SELECT amname::text FROM pg_class c JOIN pg_am a ON a.oid = relam JOIN pg_index ON indexrelid = c.oid
                           WHERE amname IN ('hnsw', 'ivfflat') AND indisvalid";
            sqlx::query_scalar::<_, String>(methods).fetch_all(&mut server.superuser().await).await.unwrap() == [method]
        })
        .await;
        let by_meaning = json!({ "query": texts[300], "without": ["words", "thread"] });
        assert_eq!(
            ana.at(&server.url).post("/v1/recall", by_meaning).await.ok()["items"][0]["text"],
            texts[300]
        );
    }
}
