//! Work and storage grow in step with what was asked for. They are counted, and not timed.

use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use crate::support::{Api, Launch, Org, Server, each, eventually, id, shared};

/// With no worker and no shards, so that all the work is a request's, and is counted in one place.
async fn alone() -> Server {
    Launch::with_plain_database().await.set("CAIRN_WORKERS", "0").start()
}

async fn number(server: &Server, sql: &str) -> i64 {
    sqlx::query_scalar(AssertSqlSafe(sql)).fetch_one(&mut server.superuser().await).await.unwrap()
}

/// From now on, `SELECT nextval('statements')` tells how many have written to the table.
async fn count_statements_on(server: &Server, table: &str) {
    server.tamper(format!(
        "CREATE SEQUENCE statements; GRANT USAGE ON statements TO PUBLIC;
         CREATE FUNCTION count_one() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM nextval(''statements''); RETURN NULL; END';
         CREATE TRIGGER counted AFTER INSERT OR UPDATE OR DELETE ON {table} EXECUTE FUNCTION count_one()"
    )).await;
}

/// Copies a row of `memories`, with other ids and these other fields, given as SQL in `n`.
async fn copy_memory(server: &Server, which: &str, fields: &str, copies: usize) {
    server.tamper(format!(
        "SET session_replication_role = replica;
         INSERT INTO memories OVERRIDING USER VALUE
         SELECT copy.* FROM (SELECT m FROM memories m WHERE {which} LIMIT 1) one, generate_series(1, {copies}) n,
             jsonb_populate_record(one.m, jsonb_build_object('id', gen_random_uuid(), 'position', -n) || {fields}) copy"
    )).await;
}

async fn store_many(api: &Api, count: usize, memory: impl Fn(usize) -> Value) {
    for first in (0..count).step_by(500) {
        let items = Vec::from_iter((first..count.min(first + 500)).map(&memory));
        api.post("/v1/memories/batch", json!({ "items": items })).await.ok();
    }
}

#[tokio::test]
async fn observations_that_come_one_by_one_are_charged_once_and_keep_their_history() {
    let org = Org::new();
    let admin = org.with_role("admin");
    let path = format!("/v1/memories/{}", admin.remember("The plan.").await);
    // Whole copies would take a megabyte.
    admin.put("/v1/organization/storage", json!({ "space_quota_bytes": 150_000 })).await.ok();
    for n in 0..100 {
        admin
            .post(
                &format!("{path}/observations"),
                json!({ "text": format!("{n:>3} {}", "step ".repeat(19)) }),
            )
            .await
            .ok();
    }
    let now = admin.patch(&path, json!({ "text": "The new plan." })).await.ok();
    admin.undo(&now).await.ok();
    let export = admin.get("/v1/export").await.ok();
    let revisions = export["memories"][0]["revisions"].as_array().unwrap();
    for (before, revision) in revisions.iter().enumerate().take(101) {
        assert_eq!(
            (revision["observations"].as_array().unwrap().len(), &revision["text"]),
            (before, &json!("The plan."))
        );
    }
}

#[tokio::test]
async fn a_thought_does_not_write_the_earlier_ones_again() {
    let org = Org::new();
    let ana = org.member();
    let thought = || json!({ "thought": "A step.", "confidence": 1 });
    let trace = ana.post("/v1/traces", thought()).await.ok();
    for _ in 1..20 {
        ana.post(&format!("/v1/traces/{}/think", trace["trace_id"].as_str().unwrap()), thought())
            .await
            .ok();
    }
    let writers =
        format!("SELECT count(DISTINCT xmin::text) FROM thoughts WHERE org_id = '{}'", org.id);
    assert!(number(shared(), &writers).await >= 19);
}

#[tokio::test]
async fn a_page_of_the_review_queue_reads_a_page_and_waits_for_no_write() {
    let server = alone().await;
    let org = Org::on(&server);
    let ana = org.member();
    store_many(&org.agent(&ana, "codex"), 1500, |n| json!({ "text": format!("Note n{n}.") })).await;
    let (launch, mut database) = (server.launch.clone(), server.superuser().await);
    // A connection reports what it has read when it closes.
    let rows_read = async |server: Server, database: &mut PgConnection| -> i64 {
        drop(server);
        eventually("its connections closed", async || {
            let open = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND usename LIKE '%runtime'";
            sqlx::query(open).fetch_all(&mut *database).await.unwrap().is_empty()
        }).await;
        let read = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables WHERE relname = 'memories'";
        sqlx::query_scalar(read).fetch_one(database).await.unwrap()
    };
    // With many small spaces beside it, the planner expects little in any.
    let elsewhere =
        "jsonb_build_object('org_id', md5((n % 100)::text), 'space_id', md5((n % 1000)::text))";
    copy_memory(&server, "true", elsewhere, 20_000).await;
    server.tamper("VACUUM (ANALYZE) memories".into()).await;
    let before = rows_read(server, &mut database).await;

    let server = launch.start();
    let mut writer = database.begin().await.unwrap();
    sqlx::raw_sql("SELECT FROM space_totals FOR UPDATE").execute(&mut *writer).await.unwrap();
    let page = ana.at(&server.url).get("/v1/review?limit=20").await.ok();
    writer.rollback().await.unwrap();
    assert_eq!(page["items"].as_array().unwrap().len(), 20);
    let read = rows_read(server, &mut database).await - before;
    // Counting the queue reads its index, or at worst its rows once.
    assert!((20..2000).contains(&read), "{read}");
}

#[tokio::test]
async fn undoing_a_rename_takes_as_few_statements_as_the_rename() {
    let server = alone().await;
    let ana = Org::on(&server).member();
    store_many(&ana, 600, |n| json!({ "text": format!("Note n{n}."), "workspace": "a" })).await;
    count_statements_on(&server, "memories").await;
    let renamed = ana.post("/v1/workspaces/rename", json!({ "from": "a", "to": "b" })).await.ok();
    ana.undo(&renamed).await.ok();
    assert!(number(&server, "SELECT nextval('statements')").await < 10);
    let workspaces = ana.get("/v1/workspaces").await.ok();
    assert_eq!(
        (&workspaces["items"][0]["name"], &workspaces["items"][0]["memories"]),
        (&json!("a"), &json!(600))
    );
}

#[tokio::test]
async fn every_workspace_is_listed_by_pages() {
    let ana = Org::new().member();
    store_many(&ana, 25, |n| json!({ "text": "x", "workspace": format!("w{n}") })).await;
    let (mut names, mut query) = (std::collections::BTreeSet::new(), Some("limit=10".to_owned()));
    while let Some(asked) = query {
        let page = ana.get(&format!("/v1/workspaces?{asked}")).await.ok();
        assert!(each(&page["items"], "name").into_iter().all(|name| names.insert(name.to_owned())));
        query = page["next_cursor"].as_str().map(|cursor| format!("limit=10&cursor={cursor}"));
    }
    assert_eq!(names.len(), 25);
}

#[tokio::test]
async fn much_that_is_removed_or_erased_at_once_is_left_to_a_job() {
    let server = alone().await;
    let org = Org::on(&server);
    let owner = org.with_role("owner");
    let folder = format!(
        "/v1/connections/{}",
        id(&owner.post("/v1/connections", json!({ "kind": "folder", "name": "x" })).await.ok())
    );
    let rows = String::from_iter((0..1200).map(|n| format!("Row n{n}.\n")));
    let content =
        base64::Engine::encode(&base64::prelude::BASE64_STANDARD, format!("text\n{rows}"));
    owner
        .post(
            &format!("{folder}/manifest"),
            json!({ "files": [{ "path": "a.csv", "sha256": "a".repeat(64) }] }),
        )
        .await
        .ok();
    owner
        .post(
            &format!("{folder}/runs/1/files"),
            json!({ "files": [{ "path": "a.csv", "content": content }], "last": true }),
        )
        .await
        .ok();
    owner.domain("big", "restricted", "Note n.").await;
    copy_memory(&server, "text = 'Note n.'", "'{}'", 2100).await;

    owner.post(&format!("{folder}/manifest"), json!({ "files": [], "force": true })).await.ok();
    owner.delete("/v1/domains/big").await.ok();
    owner.get("/v1/domains/big/documents").await.refused(404, "not_found");
    let left = async |server, text: &str| {
        number(
            server,
            &format!(
                "SELECT count(*) FROM memories WHERE forgotten_at IS NULL AND text LIKE '{text}%'"
            ),
        )
        .await
    };
    assert!(left(&server, "Row").await > 0 && left(&server, "Note").await > 0);

    let worker = server
        .launch
        .clone()
        .set("CAIRN_WORKERS", "1")
        .set("CAIRN_EMBEDDING_MODEL", "/none")
        .start();
    eventually("all of it was gone", async || left(&worker, "").await == 0).await;
    eventually("the space was gone", async || {
        number(&worker, "SELECT count(*) FROM spaces WHERE kind = 'erased'").await == 0
    })
    .await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_body_is_refused_within_three_times_its_size() {
    let server = Launch::replica().start();
    let org = Org::on(&server);
    let ana = org.member();
    let repeated = |before: &str, unit: &str, after: &str, bytes: usize| {
        format!("{before}{}{after}", unit.repeat(bytes / unit.len()))
    };
    let bodies = [
        ("/v1/files?name=a.csv", repeated("text,b\r\n", "a,", "\r\n", 19 << 20)),
        ("/v1/files?name=a.csv", repeated("", ",", "text\n", 19 << 20)),
        ("/v1/files?name=a.jsonl", repeated(r#"{"text":"a","b":["#, "0,", "0]}", 19 << 20)),
        ("/v1/memories/bulk", repeated(r#"{"items":["#, "{},", "{}]}", 15 << 20)),
        ("/v1/memories/batch", repeated(r#"{"items":["#, r#"{"text":"a"},"#, "{}]}", 15 << 20)),
        ("/v1/memories", repeated(r#"{"text":"a","metadata":{"a":["#, "0,", "0]}}", 15 << 20)),
        ("/v1/memories", repeated(r#"{"text":"a","metadata":{"a":"#, "[", "", 15 << 20)),
        ("/v1/memories", repeated(r#"{"text":""#, "a", r#""}"#, 15 << 20)),
        (&format!("/mcp/{}", org.slug), repeated(r#"{"params":["#, "{},", "{}]}", 15 << 20)),
    ];
    ana.upload("a.csv", "text\nReady.").await.ok();
    for (path, body) in bodies {
        let (size, before) = (body.len(), server.reset_peak_memory());
        let reply =
            crate::support::Reply::of(ana.request(reqwest::Method::POST, path).body(body)).await;
        assert!(matches!(reply.status, 400 | 413 | 422), "{path}: {}", reply.text);
        let taken = server.peak_memory().saturating_sub(before);
        assert!(taken <= 3 * size, "{path} took {taken} bytes for {size}: {}", reply.text);
    }
}
