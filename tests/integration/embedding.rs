//! A write never depends on the embedder.

use nix::sys::signal::Signal;
use serde_json::json;
use sqlx::Connection;

use crate::support::{Launch, Org, eventually, mock::Embeddings};

const FACTS: [&str; 3] =
    ["Alpha ships in May.", "Bravo is cancelled.", "Charlie needs a designer."];

#[tokio::test]
async fn a_fact_that_fails_to_embed_is_kept_and_retried() {
    let embeddings = Embeddings::start();
    embeddings.with(|mock| mock.rejects = Some("Bravo"));
    let server = embeddings.serving(Launch::with_own_database().await).start();
    let ana = Org::on(&server).member();

    let ids = ana.remember_all(&FACTS).await;
    ana.indexing_reaches(1, 0).await;
    for (query, id) in ["alpha", "cancelled", "charlie"].iter().zip(&ids) {
        assert_eq!(&ana.recalled(query).await[0], id);
    }

    embeddings.with(|mock| mock.rejects = None);
    ana.indexed().await;
    assert!(ana.recall("cancelled").await["items"][0]["why"].to_string().contains("meaning"));
    assert!(!server.output().contains("Bravo"), "the provider's error quotes the text");
}

#[tokio::test]
async fn with_the_embedder_down_writes_succeed_and_failures_show() {
    let embeddings = Embeddings::start();
    embeddings.with(|mock| mock.down = true);
    let server = embeddings
        .serving(Launch::with_own_database().await)
        .set("CAIRN_JOB_ATTEMPTS", "2")
        .start();
    let org = Org::on(&server);
    let ana = org.member();

    let ids = ana.remember_all(&FACTS).await;
    let recall = ana.recall("designer").await;
    assert_eq!(
        (&recall["items"][0]["id"], &recall["degraded"]),
        (&json!(ids[2]), &json!(["vector"]))
    );
    ana.indexing_reaches(0, 3).await;
    assert_eq!(org.member().get("/v1/indexing").await.ok(), json!({ "pending": 0, "failed": 0 }));

    embeddings.with(|mock| mock.down = false);
    assert_eq!(ana.post("/v1/indexing/retry", json!(null)).await.ok()["failed"], 0);
    ana.indexed().await;
    eventually("recall recovered", async || ana.recall("designer").await["degraded"] == json!([]))
        .await;
}

#[tokio::test]
async fn a_job_outlives_the_worker_that_held_it() {
    let embeddings = Embeddings::start();
    embeddings.with(|mock| mock.hangs = true);
    let launch = embeddings.serving(Launch::with_own_database().await);
    let server = launch.start();
    let ana = Org::on(&server).member();
    ana.remember_all(&FACTS).await;
    eventually("the job was claimed", async || embeddings.with(|mock| mock.requests) > 0).await;
    assert_eq!(
        ana.recall("alpha").await["degraded"],
        json!(["vector"]),
        "recall does not wait for ever"
    );
    server.stop(Signal::SIGKILL);

    embeddings.with(|mock| mock.hangs = false);
    let server = launch.start();
    let ana = ana.at(&server.url);
    ana.indexed().await;
    assert!(ana.recall("alpha").await["items"][0]["why"].to_string().contains("meaning"));
}

#[tokio::test]
async fn a_damaged_model_degrades_the_server_and_loses_nothing() {
    let launch = Launch::with_own_database().await;
    let model = launch.scratch().join("models/Xenova/all-MiniLM-L6-v2");
    std::fs::create_dir_all(model.join("onnx")).unwrap();
    for file in ["tokenizer.json", "onnx/model.onnx", "onnx/model_quantized.onnx"] {
        std::fs::write(model.join(file), "damaged").unwrap();
    }
    let server = launch.clone().set("CAIRN_MODELS_DIR", launch.scratch().join("models")).start();
    assert!(server.output().contains("tokenizer.json"));
    assert_eq!(server.anonymous().get("/readyz").await.ok()["status"], "degraded");
    let ana = Org::on(&server).member();
    let fact = ana.remember("My dog is a golden retriever.").await;
    assert_eq!(ana.recall("dog").await["degraded"], json!(["vector"]));
    drop(server);

    let server = launch.start();
    let ana = ana.at(&server.url);
    ana.indexed().await;
    assert_eq!(ana.recalled("Which pet do I own?").await, [fact]);
}

#[tokio::test]
async fn a_mebibyte_is_stored_whatever_it_holds() {
    let embeddings = Embeddings::start();
    // In a narrower vector, the mock would take unrelated words for the same.
    let server = embeddings
        .serving(Launch::with_own_database().await)
        .set("CAIRN_EMBEDDING_MODEL", "words-768")
        .start();
    let ana = Org::on(&server).member();
    let fill = |unit: &str| unit.repeat(((1 << 20) - 20) / unit.len());

    for (n, unit) in ["a", "word ", "語", "\n", "a\u{301}\u{301}", "e/"].into_iter().enumerate() {
        let text = format!("start {} needle{n}", fill(unit));
        let stored = ana.remember(&text).await;
        let query = json!({ "query": format!("needle{n}"), "explain": true });
        let items = &ana.post("/v1/recall", query).await.ok()["items"];
        assert_eq!(
            items[0]["id"], stored,
            "{unit:?}: {} beats {}",
            items[0]["signals"], items[1]["signals"]
        );
        assert!(ana.get(&format!("/v1/memories/{stored}")).await.ok()["text"] == text);
    }
    ana.indexed().await;
}

#[tokio::test]
async fn a_worker_drops_a_job_that_has_passed_to_another() {
    let embeddings = Embeddings::start();
    let launch = embeddings.serving(Launch::with_own_database().await);
    let server = launch.set("CAIRN_WORKERS", "1").start();
    let ana = Org::on(&server).member();
    embeddings.with(|mock| mock.hangs = true);
    ana.remember(FACTS[0]).await;
    eventually("it began", async || {
        embeddings.with(|mock| mock.inputs.iter().any(|input| input.contains("Alpha")))
    })
    .await;

    embeddings.with(|mock| mock.hangs = false);
    let take_over = "UPDATE jobs SET lease = md5('another')::uuid, due_at = now() + '1 day' WHERE kind = 'embed'";
    server.tamper(take_over.into()).await;
    ana.remember(FACTS[1]).await;
    ana.indexing_reaches(1, 0).await;
    eventually("it gave up", async || server.output().contains("whose lease has ended")).await;
    assert!(!server.output().contains("a job failed"));
}

#[tokio::test]
async fn what_a_worker_writes_after_losing_its_lease_is_not_committed() {
    let embeddings = Embeddings::start();
    let server = embeddings.serving(Launch::with_own_database().await).start();
    let ana = Org::on(&server).member();
    let mut database = server.superuser().await;
    let mut rival = database.begin().await.unwrap();
    sqlx::raw_sql("LOCK vectors IN SHARE MODE").execute(&mut *rival).await.unwrap();
    ana.remember(FACTS[0]).await;
    eventually("it was writing", async || {
        let waiting = "SELECT FROM pg_locks WHERE relation = 'vectors'::regclass AND NOT granted";
        !sqlx::query(waiting).fetch_all(&mut *rival).await.unwrap().is_empty()
    })
    .await;
    let take_over = "UPDATE jobs SET lease = md5('another')::uuid, due_at = now() + '1 day' WHERE kind = 'embed'";
    sqlx::raw_sql(take_over).execute(&mut *rival).await.unwrap();
    rival.commit().await.unwrap();

    eventually("it gave up", async || server.output().contains("whose lease has ended")).await;
    assert!(sqlx::query("SELECT FROM vectors").fetch_all(&mut database).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_stalled_model_holds_no_transaction_and_a_short_job_passes_the_long_ones() {
    let embeddings = Embeddings::start();
    let server =
        embeddings.serving(Launch::with_own_database().await).set("CAIRN_WORKERS", "1").start();
    let org = Org::on(&server);
    let (ana, ben) = (org.member(), org.member());
    embeddings.with(|mock| mock.hangs = true);
    let is_asked = async |text: &str| {
        eventually("the model was asked", async || {
            embeddings.with(|mock| mock.inputs.iter().any(|input| input.contains(text)))
        })
        .await;
    };
    ana.remember_all(&Vec::from_iter((0..100).map(|n| format!("Alpha {n}.")))).await;
    let watch = async {
        is_asked("Alpha").await;
        is_asked("stalled query").await;
        let open = "SELECT FROM pg_stat_activity WHERE datname = current_database()
                    AND state = 'idle in transaction' AND state_change < now() - interval '0.5 seconds'";
        tokio::time::sleep(std::time::Duration::from_millis(700)).await;
        assert!(
            sqlx::query(open).fetch_all(&mut server.superuser().await).await.unwrap().is_empty()
        );
    };
    tokio::join!(ana.recall("stalled query"), watch);

    embeddings.with(|mock| mock.hangs = false);
    ben.converse("c", "Hello.", "Cairn note: Deploys freeze on Fridays.", false).await;
    assert_eq!(ben.listed("").await.len(), 1);
    assert_ne!(ana.get("/v1/indexing").await.ok()["pending"], 0);
}
