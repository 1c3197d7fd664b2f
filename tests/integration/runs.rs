use serde_json::{Value, json};

use crate::support::{Api, Org, Reply, each, id, shared};

async fn start(starter: &Api, audience: &str) -> Api {
    starter.as_issued(
        &starter.post("/v1/runs", json!({ "agent": "bot", "audience": audience })).await.ok(),
    )
}

async fn select(api: &Api, slug: &str) -> String {
    api.post(&format!("/v1/domains/{slug}/selections"), Value::Null).await.ok()["selection"]
        .as_str()
        .unwrap()
        .into()
}

async fn read(api: &Api, selection: &str) -> Reply {
    api.post(&format!("/v1/knowledge/search?selection={selection}"), json!({ "query": "budget" }))
        .await
}

#[tokio::test]
async fn a_selection_reveals_and_grants_nothing() {
    let org = Org::new();
    let ana = org.with_role("admin");
    ana.domain("finance", "restricted", "The budget.").await;
    let selection = select(&ana, "finance").await;
    assert_ne!(selection, select(&ana, "finance").await);

    let bot = org.agent(&ana, "bot");
    let forged = read(&ana, "sel_AAAAAQ").await.refused(404, "not_found");
    for other in [&bot, &*org.member(), &*org.with_role("owner"), &*Org::new().with_role("owner")] {
        assert_eq!(
            read(other, &selection).await.refused(404, "not_found")["detail"],
            forged["detail"]
        );
    }

    ana.grant("finance", &format!("agents/{}", bot.agent_id().await), "reader").await.ok();
    ana.patch("/v1/domains/finance", json!({ "slug": "money" })).await.ok();
    let found = bot
        .tool(&org.slug, "search_knowledge", json!({ "query": "budget", "selection": selection }))
        .await
        .unwrap();
    assert_eq!(each(&found["items"], "domain"), ["money"]);

    ana.delete("/v1/domains/money").await.ok();
    ana.domain("finance", "organization", "Another budget.").await;
    read(&ana, &selection).await.refused(404, "not_found");
}

#[tokio::test]
async fn a_run_for_the_organization_reads_only_what_the_organization_can() {
    let org = Org::new();
    let ana = org.with_role("admin");
    let bot = org.agent(&ana, "bot");
    let bot_id = bot.agent_id().await;
    ana.patch(&format!("/v1/agents/{bot_id}"), json!({ "memory": {} })).await.ok();
    for (slug, visibility) in [("general", "organization"), ("finance", "restricted")] {
        ana.domain(slug, visibility, "The budget.").await;
        ana.grant(slug, &format!("agents/{bot_id}"), "reader").await.ok();
    }
    let (general, finance) = (select(&ana, "general").await, select(&ana, "finance").await);
    let (private, public) = (start(&ana, "member").await, start(&bot, "organization").await);

    read(&private, &finance).await.ok();
    read(&public, &general).await.ok();
    read(&public, &finance).await.refused(404, "not_found");
    let everything =
        public.tool(&org.slug, "search_knowledge", json!({ "query": "budget" })).await.unwrap();
    assert_eq!(each(&everything["items"], "domain"), ["general"]);
    for (path, body) in [
        ("/v1/recall", json!({ "query": "x" })),
        ("/v1/recall?space=runtime", json!({ "query": "x" })),
        ("/v1/memories", json!({ "text": "x" })),
        ("/v1/memories?space=runtime", json!({ "text": "x" })),
        ("/v1/domains/general/documents", json!({ "title": "t", "text": "x" })),
        ("/v1/runs", json!({ "audience": "member" })),
    ] {
        public.post(path, body).await.refused(403, "organization_audience");
    }

    ana.patch("/v1/domains/general", json!({ "visibility": "restricted" })).await.ok();
    read(&public, &general).await.refused(404, "not_found");
    read(&private, &general).await.ok();
}

#[tokio::test]
async fn a_run_can_do_no_more_and_last_no_longer_than_its_starter() {
    let org = Org::new();
    let ana = org.member();
    org.agent(&ana, "other")
        .post("/v1/runs", json!({ "audience": "member", "expires_in_seconds": 3601 }))
        .await
        .refused(422, "invalid_field");
    let reader = org.token(&ana.email, &["--agent", "bot", "--read-only"]);
    reader
        .post("/v1/runs", json!({ "agent": "other", "audience": "member" }))
        .await
        .refused(403, "person_only");
    let run = start(&reader, "member").await;
    run.post("/v1/memories", json!({ "text": "x" })).await.refused(403, "read_only_credential");
    run.post("/v1/runs", json!({ "audience": "member" })).await.refused(403, "nested_run");
    shared()
        .tamper(format!(
            "UPDATE credentials SET expires_at = now() WHERE member_id = '{}' AND kind = 'run'",
            ana.id
        ))
        .await;
    run.get("/v1/me").await.refused(401, "unauthenticated");

    let issued = ana.post("/v1/credentials", json!({ "agent": "bot" })).await.ok();
    let run = start(&ana.as_issued(&issued), "member").await;
    run.remember("From a run.").await;
    ana.delete(&format!("/v1/credentials/{}", id(&issued))).await.ok();
    run.get("/v1/me").await.refused(401, "unauthenticated");
}
