//! Erasure, checked by searching dumps of the database.

use std::process::Command;

use serde_json::json;

use crate::support::{
    Launch, Org, Server, cache_dir, each, eventually, id, mock::Embeddings, shared,
};

fn postgres_tool(launch: &Launch, name: &str, arguments: &[&str]) -> String {
    let mut tool = Command::new(cache_dir("runtime").join("postgres-18/bin").join(name));
    let output = tool.args(arguments).arg(launch.admin(&["database-url"])).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Those of the words that a dump holds.
fn in_dump<'a>(launch: &Launch, words: &[&'a str]) -> Vec<&'a str> {
    let dump = postgres_tool(launch, "pg_dump", &["--data-only"]).to_lowercase();
    words.iter().copied().filter(|word| dump.contains(word)).collect()
}

async fn count(server: &Server, table: &str) -> i64 {
    let sql = sqlx::AssertSqlSafe(format!("SELECT count(*) FROM {table}"));
    sqlx::query_scalar(sql).fetch_one(&mut server.superuser().await).await.unwrap()
}

#[tokio::test]
async fn erased_text_leaves_the_dump_and_receipts_erase_it_again_after_a_restore() {
    let embeddings = Embeddings::start();
    let launch = embeddings.serving(Launch::with_own_database().await);
    let server = launch.start();
    let (org, doomed) = (Org::on(&server), Org::on(&server));
    let (admin, ana, leaver) = (org.with_role("admin"), org.member(), org.member());
    let agent = org.agent(&ana, "codex");
    admin.domain("eng", "organization", "Survivor.").await;
    admin.domain("old", "organization", "Dingo notes.").await;

    let keyed = ana.with_header("idempotency-key", "k");
    let original = json!({ "text": "Met Ben. We decided to buy the quokka licence.", "kind": "episodic", "tags": ["bilby"],
        "observations": [{ "text": "Ben Bandicoot works at Bettong Corp." }] });
    let episode = keyed.store(original.clone()).await;
    assert_eq!(ana.run_lifecycle(json!({})).await.len(), 1);
    let path = format!("/v1/memories/{episode}");
    ana.patch(&path, json!({ "text": "Now about a wombat." })).await.ok();
    agent.patch(&path, json!({ "text": "Perhaps a numbat." })).await.ok();
    ana.post("/v1/domains/eng/proposals", json!({ "memory_id": episode })).await.ok();
    let copies = agent.remember_all(&["Echidna is the password hint."; 2]).await;
    let source =
        agent.converse("potoroo", "We decided to adopt the platypus queue.", "Fine.", true).await;
    ana.indexed().await;
    ana.patch("/v1/graph/entities/Bettong", json!({ "aliases": ["Quoll"] })).await.ok();
    let trace =
        agent.post("/v1/traces", json!({ "thought": "Antechinus.", "confidence": 1 })).await.ok();
    leaver.remember("Dunnart diary.").await;
    leaver.put("/v1/scratchpad/k", json!({ "value": "Phascogale" })).await.ok();
    doomed.with_role("owner").domain("plans", "restricted", "Cuscus plans.").await;
    let exported = ana.get("/v1/export").await.ok();
    leaver.indexed().await;

    let words = [
        "quokka",
        "bilby",
        "wombat",
        "numbat",
        "echidna",
        "potoroo",
        "platypus",
        "dunnart",
        "dingo",
        "cuscus",
        "bandicoot",
        "bettong",
        "quoll",
        "antechinus",
        "phascogale",
        &leaver.email,
        &doomed.slug,
    ];
    assert_eq!(in_dump(&launch, &words), words);
    let backup = launch.scratch().join("backup.sql");
    std::fs::write(&backup, postgres_tool(&launch, "pg_dump", &[])).unwrap();

    let receipt = ana.delete(&format!("{path}?erase=true")).await.ok();
    assert_eq!(
        receipt["erasure"]["memories"].as_array().unwrap().len(),
        2,
        "the derived fact goes too"
    );
    ana.delete(&format!("/v1/memories/{}?erase=true", copies[1])).await.ok();
    ana.delete(&format!("/v1/traces/{}", trace["trace_id"].as_str().unwrap())).await.ok();
    ana.post(&format!("/v1/sources/{source}/erase"), json!(null)).await.ok();
    admin
        .post(&format!("{}/erase", leaver.path()), json!(null))
        .await
        .refused(409, "member_present");
    admin.delete(&leaver.path()).await.ok();
    admin.post(&format!("{}/erase", leaver.path()), json!(null)).await.ok();
    admin.delete("/v1/domains/old").await.ok();
    launch.admin(&["erase-org", &doomed.slug, "--confirm", &doomed.slug]);

    keyed.post("/v1/memories", original).await.refused(409, "erased");
    let again = json!({ "external_id": "potoroo", "messages": [{ "role": "user", "text": "x" }] });
    agent.post("/v1/conversations", again).await.refused(409, "erased");
    assert_eq!(ana.post("/v1/import", exported).await.ok()["erased"], 7);
    assert_eq!(in_dump(&launch, &words), [""; 0]);
    admin.indexed().await;
    assert_eq!((count(&server, "vectors").await, count(&server, "centroids").await), (1, 1));
    for slug in [org.slug.clone(), format!("erased-{}", doomed.id)] {
        assert!(launch.admin(&["verify", &slug]).contains("intact"));
    }

    let receipts = launch.scratch().join("receipts.jsonl");
    std::fs::write(&receipts, launch.admin(&["list-erasures"])).unwrap();
    drop(server);
    let owner = url::Url::parse(launch.get("CAIRN_MIGRATION_DATABASE_URL")).unwrap();
    let empty = &format!("DROP OWNED BY {}", owner.username());
    postgres_tool(
        &launch,
        "psql",
        &["--set=ON_ERROR_STOP=1", "--command", empty, "--file", backup.to_str().unwrap()],
    );
    launch.printed(&["migrate"]);
    assert_eq!(in_dump(&launch, &words), words);
    for _ in 0..2 {
        launch.admin(&["replay-erasures", receipts.to_str().unwrap()]);
        assert_eq!(in_dump(&launch, &[&words[..], &["survivor"]].concat()), ["survivor"]);
    }
}

#[tokio::test]
async fn a_legal_hold_suspends_erasure_and_opens_nothing() {
    let org = Org::new();
    let (owner, ana, ben) = (org.with_role("owner"), org.member(), org.member());
    let (anas, bens) = (ana.remember("Held.").await, ben.remember("Free.").await);
    owner.domain("eng", "organization", "Text.").await;
    let hold = "/v1/organization/legal-hold";
    owner.put(hold, json!({ "members": [ana.id] })).await.ok();

    ana.delete(&format!("/v1/memories/{anas}?erase=true")).await.refused(409, "legal_hold");
    owner.get(&format!("/v1/memories/{anas}")).await.refused(404, "not_found");
    ana.delete(&format!("/v1/memories/{anas}")).await.ok();
    let receipt = ben.delete(&format!("/v1/memories/{bens}?erase=true")).await.ok();
    assert_eq!(
        each(&owner.get("/v1/organization/erasures").await.ok()["items"], "id"),
        [id(&receipt["erasure"])]
    );
    owner.delete(&ana.path()).await.ok();
    owner.post(&format!("{}/erase", ana.path()), json!(null)).await.refused(409, "legal_hold");
    let erase_all =
        async || owner.post("/v1/organization/erase", json!({ "confirm": org.slug })).await;
    erase_all().await.refused(409, "legal_hold");

    owner.put(hold, json!({ "organization": true })).await.ok();
    owner.delete("/v1/domains/eng").await.refused(409, "legal_hold");
    owner.put(hold, json!({})).await.ok();
    assert_eq!(erase_all().await.ok()["kind"], "organization");
    owner.get("/v1/me").await.refused(401, "unauthenticated");
}

#[tokio::test]
async fn batches_that_race_a_members_erasure_are_stored_or_refused() {
    let org = Org::new();
    let owner = org.with_role("owner");
    for _ in 0..3 {
        let leaver = org.member();
        let write = async |n: usize| {
            let items = vec![json!({ "text": format!("Fact {n}.") }); 20];
            leaver.post("/v1/memories/batch", json!({ "items": items })).await
        };
        let erase = async {
            write(0).await.ok();
            owner.delete(&leaver.path()).await.ok();
            owner.post(&format!("{}/erase", leaver.path()), json!(null)).await.ok();
        };
        let keep_writing = async |n| {
            for _ in 0..50 {
                let reply = write(n).await;
                if reply.status != 201 {
                    return assert!(matches!(reply.status, 401 | 403 | 404), "{}", reply.text);
                }
            }
        };
        tokio::join!(erase, futures::future::join_all((1..5).map(keep_writing)));
    }
    eventually("nothing was left", async || {
        let left = sqlx::query("SELECT FROM memories WHERE org_id = $1::uuid").bind(&org.id);
        left.fetch_all(&mut shared().superuser().await).await.unwrap().is_empty()
    })
    .await;
}
