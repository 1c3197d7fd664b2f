use std::time::Duration;

use futures::future::join_all;
use serde_json::json;
use sqlx::Connection;

use crate::support::{Api, Launch, Org, eventually, shared};

async fn admitted(api: &Api, requests: usize) -> usize {
    let mut admitted = 0;
    for _ in 0..requests {
        let reply = api.get("/v1/me").await;
        if reply.status == 200 {
            admitted += 1;
        } else {
            assert!((1..=61).contains(&reply.header("retry-after").parse::<u32>().unwrap()));
            reply.refused(429, "rate_limited");
        }
    }
    admitted
}

#[tokio::test]
async fn rates_are_limited_by_credential_and_by_organization() {
    let server =
        Launch::replica().set("CAIRN_RATE_LIMIT", "2").set("CAIRN_ORG_RATE_LIMIT", "3").start();
    let (busy, quiet) = (Org::on(&server), Org::on(&server));
    let (first, second, bystander) = (busy.member(), busy.member(), quiet.member());
    assert_eq!(admitted(&first, 5).await, 2);
    assert_eq!(admitted(&second, 2).await, 1);
    assert_eq!(admitted(&bystander, 2).await, 2);
    first.mcp(&busy.slug, "tools/list", json!({})).await.refused(429, "rate_limited");
}

#[tokio::test]
async fn a_full_quota_refuses_writes_until_something_is_erased() {
    let org = Org::new();
    let (admin, ana, ben) = (org.with_role("admin"), org.member(), org.member());
    let text = "word ".repeat(60_000);
    admin.put("/v1/organization/storage", json!({ "space_quota_bytes": 400_000 })).await.ok();
    let path = format!("/v1/memories/{}", ana.remember(&text).await);

    let refused = ana.post("/v1/memories", json!({ "text": text })).await;
    assert!(refused.header("retry-after").parse::<u32>().is_ok());
    refused.refused(429, "quota_exceeded");
    ana.patch(&path, json!({ "title": "Revisions count too" }))
        .await
        .refused(429, "quota_exceeded");
    ana.delete(&path).await.ok();
    ben.remember("Another space has its own quota.").await;

    shared().launch.admin(&["set-quota", &org.slug, "--megabytes", "0"]);
    assert!(ben.post("/v1/memories", json!({ "text": "x" })).await.refused(429, "quota_exceeded")["detail"].to_string().contains("organization"));
    ana.delete(&format!("{path}?erase=true")).await.ok();
    shared().launch.admin(&["set-quota", &org.slug, "--megabytes", "1"]);
    ana.remember("There is room again.").await;
}

#[tokio::test]
async fn a_flood_of_uploads_and_reranked_recalls_leaves_connections_for_others() {
    let launch = Launch::with_own_database().await;
    let server = launch.set("CAIRN_DATABASE_CONNECTIONS", "6").set("CAIRN_WORKERS", "0").start();
    let (ana, bystander) = (Org::on(&server).member(), Org::on(&server).member());
    let recall = async || ana.post("/v1/recall", json!({ "query": "cache", "rerank": true })).await;
    ana.remember("The cache is in Redis.").await;
    recall().await.ok();

    // Both kinds of request stop at this table, with their connection in hand.
    let url = server.launch.get("CAIRN_BACKUP_DATABASE_URL");
    let mut database = sqlx::PgConnection::connect(url).await.unwrap();
    let mut blocker = database.begin().await.unwrap();
    sqlx::raw_sql("LOCK terms").execute(&mut *blocker).await.unwrap();
    let upload = async |n| ana.upload(&format!("{n}.md"), format!("Part {n} of the plan.")).await;
    let visit = async {
        eventually("the flood was held up", async || {
            let waiting = "SELECT FROM pg_locks WHERE relation = 'terms'::regclass AND NOT granted";
            !sqlx::query(waiting).fetch_all(&mut *blocker).await.unwrap().is_empty()
        })
        .await;
        // Time for the rest of the flood to arrive.
        tokio::time::sleep(Duration::from_secs(1)).await;
        let reply = bystander.get("/v1/memories").await;
        blocker.rollback().await.unwrap();
        reply
    };
    let (uploads, recalls, visit) =
        tokio::join!(join_all((0..8).map(upload)), join_all((0..8).map(|_| recall())), visit);
    visit.ok();
    uploads.into_iter().chain(recalls).for_each(|reply| drop(reply.ok()));
}
