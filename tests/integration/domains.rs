use serde_json::{Value, json};

use crate::support::{Api, Launch, Org, each, id};

async fn explained(asker: &Api, member: &str, agent: &str) -> Value {
    asker.get(&format!("/v1/domains/finance/access?member={member}&agent={agent}")).await.ok()
}

#[tokio::test]
async fn an_agent_reads_a_restricted_domain_only_with_both_grants() {
    let org = Org::new();
    let (owner, ana) = (org.with_role("admin"), org.member());
    owner.domain("finance", "restricted", "The budget is four million.").await;
    let bot = org.agent(&ana, "finance-bot");
    let bot_id = bot.agent_id().await;
    let bot_grant = format!("agents/{bot_id}");
    let check = async |ana_reads: bool, reason: &str| {
        let bot_reads = reason == "both_grants";
        assert_eq!(
            ana.search("finance", "budget").await.status,
            if ana_reads { 200 } else { 404 },
            "{reason}"
        );
        assert_eq!(
            bot.search("finance", "budget").await.status,
            if bot_reads { 200 } else { 404 },
            "{reason}"
        );
        let over_mcp =
            bot.tool(&org.slug, "search_knowledge", json!({ "query": "budget" })).await.unwrap();
        assert_eq!(over_mcp.to_string().contains("four million"), bot_reads);
        let access = explained(&owner, &ana.id, &bot_id).await;
        assert_eq!((&access["allowed"], &access["reason"]), (&json!(bot_reads), &json!(reason)));
    };

    check(false, "no_member_grant").await;
    owner.grant("finance", &bot_grant, "reader").await.ok();
    check(false, "no_member_grant").await;
    owner.grant("finance", &ana.grantee(), "owner").await.ok();
    check(true, "both_grants").await;
    assert!(
        ana.tool(&org.slug, "search_knowledge", json!({ "query": "budget", "domain": "finance" }))
            .await
            .is_err(),
        "her own token has no agent grant"
    );

    bot.post("/v1/domains/finance/documents", json!({ "title": "t", "text": "x" }))
        .await
        .refused(403, "person_only");
    bot.grant("finance", &ana.grantee(), "owner").await.refused(403, "person_only");
    owner.grant("finance", &bot_grant, "editor").await.refused(422, "invalid_field");
    owner.delete(&format!("/v1/domains/finance/grants/{bot_grant}")).await.ok();
    check(true, "no_agent_grant").await;
}

#[tokio::test]
async fn a_group_carries_a_grant_and_the_domains_owners_see_it_change() {
    let org = Org::new();
    let (admin, owner, ana) = (org.with_role("admin"), org.member(), org.member());
    admin.domain("finance", "restricted", "The budget.").await;
    admin.grant("finance", &owner.grantee(), "owner").await.ok();
    let group = id(&admin.post("/v1/groups", json!({ "name": "Accounts" })).await.ok());
    owner.grant("finance", &format!("groups/{group}"), "editor").await.ok();

    let membership = format!("/v1/groups/{group}/members/{}", ana.id);
    admin.put(&membership, Value::Null).await.ok();
    ana.post("/v1/domains/finance/documents", json!({ "title": "t", "text": "x" })).await.ok();
    ana.grant("finance", &ana.grantee(), "owner").await.refused(403, "not_a_domain_owner");
    let access = ana.get("/v1/domains/finance/access").await.ok();
    assert_eq!(
        (&access["reason"], each(&access["member_grants"], "name")),
        (&json!("member_grant"), vec!["Accounts"])
    );
    ana.get(&format!("/v1/domains/finance/access?member={}", owner.id))
        .await
        .refused(403, "not_a_domain_owner");
    admin.delete(&membership).await.ok();
    ana.search("finance", "budget").await.refused(404, "not_found");

    let changes = owner.get("/v1/domains/finance/events?action=group.").await.ok();
    assert_eq!(each(&changes["items"], "action"), ["group.remove_member", "group.add_member"]);
    assert_eq!(changes["items"][0]["detail"]["member"], ana.id);
}

#[tokio::test]
async fn an_admin_reads_nothing_but_can_appoint_an_owner_on_the_record() {
    let org = Org::new();
    let (creator, admin) = (org.with_role("admin"), org.with_role("owner"));
    creator.domain("legal", "restricted", "The contract.").await;
    assert_eq!(admin.get("/v1/domains").await.ok()["items"][0]["can_read"], false);
    admin.search("legal", "contract").await.refused(404, "not_found");
    admin.grant("legal", &admin.grantee(), "reader").await.refused(403, "not_a_domain_owner");

    admin.grant("legal", &admin.grantee(), "owner").await.ok();
    admin.search("legal", "contract").await.ok();
    let recorded = creator.get("/v1/domains/legal/events?action=grant.appoint_owner").await.ok();
    assert_eq!(each(&recorded["items"], "member_id"), [&admin.id]);
}

#[tokio::test]
async fn visibility_decides_reading_and_labels_decide_nothing() {
    let org = Org::new();
    let (admin, ana) = (org.with_role("admin"), org.member());
    let offered = admin.get("/v1/domain-suggestions").await.ok();
    assert_eq!(each(&offered["items"], "slug"), ["general", "financial", "legal", "engineering"]);
    for suggestion in &offered["items"].as_array().unwrap()[..2] {
        let slug = admin.post("/v1/domains", suggestion.clone()).await.ok()["slug"]
            .as_str()
            .unwrap()
            .to_owned();
        admin.patch(&format!("/v1/domains/{slug}"), json!({ "labels": ["Shared"] })).await.ok();
    }
    assert_eq!(
        each(&admin.get("/v1/domain-suggestions").await.ok()["items"], "slug"),
        ["legal", "engineering"]
    );
    admin.post("/v1/domains", offered["items"][0].clone()).await.refused(409, "slug_taken");

    assert_eq!(each(&ana.get("/v1/domains?label=shared").await.ok()["items"], "slug"), ["general"]);
    assert_eq!(
        each(&ana.tool(&org.slug, "list_domains", json!({})).await.unwrap()["domains"], "slug"),
        ["general"]
    );
    ana.post("/v1/domains/general/documents", json!({ "title": "t", "text": "x" }))
        .await
        .refused(403, "not_an_editor");
    ana.get("/v1/domains/%00").await.refused(404, "not_found");

    let agents = admin.get("/v1/agents").await.ok();
    admin
        .grant("financial", &format!("agents/{}", id(&agents["items"][0])), "reader")
        .await
        .refused(422, "invalid_field");
    admin
        .grant("financial", &Org::new().member().grantee(), "reader")
        .await
        .refused(404, "not_found");
}

#[tokio::test]
async fn a_revocation_through_one_server_holds_on_another() {
    let org = Org::new();
    let (admin, ana) = (org.with_role("admin"), org.member());
    admin.domain("finance", "restricted", "The budget.").await;
    admin.grant("finance", &ana.grantee(), "reader").await.ok();
    let issued = ana.post("/v1/credentials", json!({})).await.ok();
    let second = Launch::replica().start();
    let (there, spare) = (ana.at(&second.url), ana.as_issued(&issued).at(&second.url));
    there.search("finance", "budget").await.ok();
    spare.get("/v1/me").await.ok();

    admin.delete(&format!("/v1/domains/finance/grants/{}", ana.grantee())).await.ok();
    there.search("finance", "budget").await.refused(404, "not_found");
    ana.delete(&format!("/v1/credentials/{}", id(&issued))).await.ok();
    spare.get("/v1/me").await.refused(401, "unauthenticated");
    admin.patch(&ana.path(), json!({ "status": "suspended" })).await.ok();
    there.get("/v1/me").await.refused(401, "unauthenticated");
}
