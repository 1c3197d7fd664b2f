//! Memories that have an end.

use chrono::{TimeDelta, Utc};
use serde_json::json;

use crate::support::{Application, Launch, Org, each, eventually, mock::Embeddings};

#[tokio::test]
async fn what_has_expired_is_given_to_nobody_from_that_moment() {
    let org = Org::new();
    let ana = org.member();
    let agent = org.agent(&ana, "bot");
    let later = Utc::now() + TimeDelta::days(1);
    let memory =
        ana.store(json!({ "text": "I am on call.", "key": "duty", "expires_at": later })).await;
    let path = format!("/v1/memories/{memory}");
    let given = async || {
        let bootstrap = agent.post("/v1/bootstrap", json!({})).await.ok();
        [
            agent.get(&path).await.status == 200,
            agent.get("/v1/memories/by-key?key=duty").await.status == 200,
            !agent.listed("").await.is_empty(),
            !agent.recalled("on call").await.is_empty(),
            bootstrap["items"] != json!([]),
        ]
    };
    let ended = json!({ "expires_at": "2020-01-01T00:00:00Z" });
    assert_eq!(agent.patch(&path, ended.clone()).await.status, 202);
    assert_eq!(given().await, [true; 5]);
    ana.patch(&path, ended).await.ok();
    assert_eq!(given().await, [false; 5]);
    assert_eq!(each(&json!(ana.listed("forgotten=true").await), "id"), [&memory]);

    agent.act(&memory, "restore").await.refused(403, "person_only");
    assert_eq!(ana.act(&memory, "restore").await.ok()["expires_at"], json!(null));
    assert_eq!(given().await, [true; 5]);
}

#[tokio::test]
async fn it_is_then_forgotten_for_a_member_and_erased_for_a_subject() {
    let embeddings = Embeddings::start();
    let server = embeddings
        .serving(Launch::with_own_database().await)
        .set("CAIRN_LIFECYCLE_SECONDS", "1")
        .start();
    let admin = Org::on(&server).with_role("admin");
    let bot = Application::of(&admin, "bot").await;
    let subject = bot.for_subject("u1").await;
    let ending = |text, seconds| json!({ "text": text, "expires_at": Utc::now() + TimeDelta::seconds(seconds) });
    for api in [&*admin, &subject] {
        let items = [
            ending("Mei works at Acme.", 2),
            ending("Omar works at Initech.", 4),
            ending("Ivy works at Globex.", 9999),
        ];
        api.post("/v1/memories/batch", json!({ "items": items })).await.ok();
    }

    eventually("both were forgotten", async || {
        admin
            .listed("forgotten=true")
            .await
            .iter()
            .filter(|one| one["forgotten_at"].is_string())
            .count()
            == 2
    })
    .await;
    let forgotten = json!(admin.listed("forgotten=true").await);
    assert_eq!(each(&forgotten, "reason"), ["expired"; 2]);
    assert_eq!(admin.graph("").await, ["Ivy works_at Globex"]);
    admin.undo(&forgotten[0]).await.ok();
    assert!(admin.listed("").await.iter().any(|memory| memory["text"] == "Omar works at Initech."));

    eventually("both were erased", async || {
        each(&bot.get("/v1/subjects/u1/export").await.ok()["memories"], "text")
            == ["Ivy works at Globex."]
    })
    .await;
}
