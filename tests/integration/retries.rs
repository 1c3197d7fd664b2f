//! What an `Idempotency-Key` does beyond the plain repeat, which `every_route` tries.

use futures::future::join_all;
use serde_json::json;

use crate::support::{Launch, Org, eventually, id, shared};

#[tokio::test]
async fn a_repeat_does_not_undo_a_later_edit() {
    let ana = Org::new().member();
    let (memory, keyed) = (ana.remember("First.").await, ana.with_header("idempotency-key", "k"));
    let path = format!("/v1/memories/{memory}");
    let send = async || {
        let bulk =
            json!({ "items": [{ "update": { "id": memory, "patch": { "text": "Second." } } }] });
        keyed.post("/v1/memories/bulk", bulk).await.ok();
        keyed.post(&format!("{path}/observations"), json!({ "text": "Seen." })).await.ok();
    };
    send().await;
    let observation = id(&ana.memory(&memory).await["observations"][0]);
    let edit = json!({ "text": "Third.", "remove_observations": [observation] });
    let edited = ana.patch(&path, edit).await.ok();
    send().await;
    assert_eq!(ana.memory(&memory).await["revision"], edited["revision"]);
}

#[tokio::test]
async fn racing_repeats_apply_once_and_another_request_is_refused() {
    let org = Org::new();
    let (ana, ben) = (org.member(), org.member());
    let keyed = ana.with_header("idempotency-key", "k");
    let replies =
        join_all((0..6).map(|_| keyed.post("/v1/credentials", json!({ "name": "a" })))).await;
    let tokens = Vec::from_iter(replies.into_iter().map(|reply| reply.ok()["token"].clone()));
    assert_eq!(tokens, vec![tokens[0].clone(); 6]);
    keyed
        .post("/v1/credentials", json!({ "name": "b" }))
        .await
        .refused(409, "idempotency_key_reused");
    let bens = ben
        .with_header("idempotency-key", "k")
        .post("/v1/credentials", json!({ "name": "a" }))
        .await;
    assert_ne!(bens.ok()["token"], tokens[0]);

    let other_credential = org.token(&ana.email, &[]).with_header("idempotency-key", "k");
    other_credential
        .post("/v1/credentials", json!({ "name": "a" }))
        .await
        .refused(409, "already_applied");
    let plain =
        sqlx::query("SELECT FROM replies WHERE position(convert_to($1, 'UTF8') IN sealed) > 0")
            .bind(tokens[0].as_str());
    assert!(plain.fetch_all(&mut shared().superuser().await).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_refused_request_leaves_its_key_free_and_an_erased_text_is_not_repeated() {
    let ana = Org::new().member();
    let path = format!("/v1/memories/{}", ana.remember("First.").await);
    let keyed = ana.with_header("idempotency-key", "k");
    assert_eq!(keyed.patch(&path, json!({ "text": "Secret.", "revision": 7 })).await.status, 409);
    keyed.patch(&path, json!({ "text": "Secret." })).await.ok();
    ana.delete(&format!("{path}?erase=true")).await.ok();
    keyed.patch(&path, json!({ "text": "Secret." })).await.refused(409, "already_applied");
}

#[tokio::test]
async fn a_provider_can_repeat_a_scim_request() {
    let owner = Org::new().with_role("owner");
    let token = owner.post("/v1/organization/scim-tokens", json!({ "name": "x" })).await.ok();
    let keyed = owner.as_issued(&token).with_header("idempotency-key", "k");
    let create =
        async || keyed.post("/scim/v2/Users", json!({ "userName": "a@example.com" })).await.ok();
    assert_eq!(create().await, create().await);
}

#[tokio::test]
async fn no_reply_elsewhere_repeats_what_has_been_erased() {
    let org = Org::new();
    let (admin, leaver) = (org.with_role("admin"), org.member());
    let keyed = admin.with_header("idempotency-key", "k");
    admin.domain("plans", "restricted", "A plan.").await;
    let memory = admin.remember("Private.").await;
    let propose =
        async || keyed.post("/v1/domains/plans/proposals", json!({ "memory_id": memory })).await;
    let proposal = propose().await.ok();
    admin.delete(&format!("/v1/memories/{memory}")).await.ok();
    assert_eq!(propose().await.ok(), proposal);
    admin.delete(&format!("/v1/memories/{memory}?erase=true")).await.ok();
    propose().await.refused(409, "already_applied");

    let rename = async || keyed.patch(&leaver.path(), json!({ "name": "Leaver" })).await;
    rename().await.ok();
    admin.delete(&leaver.path()).await.ok();
    admin.post(&format!("{}/erase", leaver.path()), json!(null)).await.ok();
    rename().await.refused(409, "already_applied");
}

#[tokio::test]
async fn an_organization_is_founded_once_and_the_reply_expires() {
    let launch = Launch::with_own_database().await.set("CAIRN_ALLOW_ORG_CREATION", "true");
    let server = launch.set("CAIRN_LIFECYCLE_SECONDS", "1").start();
    let keyed = Org::on(&server).member().with_header("idempotency-key", "k");
    let found = async |slug| keyed.post("/v1/organizations", json!({ "slug": slug })).await;
    assert_eq!(found("mine").await.ok(), found("mine").await.ok());
    found("other").await.refused(409, "idempotency_key_reused");

    server.tamper("UPDATE replies SET created_at = now() - interval '8 days'".into()).await;
    eventually("the key was free again", async || found("other").await.status == 201).await;
}
