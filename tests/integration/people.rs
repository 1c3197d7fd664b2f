use futures::future::join;
use serde_json::json;

use crate::support::{Browser, Launch, Org, each, id, shared, token_of, unique};

#[tokio::test]
async fn an_invitation_works_once_and_only_the_newest() {
    let admin = Org::new().with_role("admin");
    let invite =
        async || admin.post("/v1/invitations", json!({ "email": "Ana@Example.com" })).await;
    let first = admin
        .post(
            "/v1/invitations",
            json!({ "email": "ana@example.com", "external_id": "7", "role": "admin" }),
        )
        .await
        .ok();
    let second = invite().await.ok();
    assert_eq!(first["member"], second["member"]);
    assert_eq!(
        (&first["member"]["id"], &second["member"]["status"]),
        (&second["member"]["id"], &json!("invited"))
    );
    let link = second["link"]["url"].as_str().unwrap();

    let (mut ana, mut rival) = (Browser::at(&admin.url), Browser::at(&admin.url));
    ana.redeem(first["link"]["url"].as_str().unwrap()).await.refused(401, "unauthenticated");
    admin
        .as_issued(&json!({ "token": token_of(link) }))
        .get("/v1/me")
        .await
        .refused(401, "unauthenticated");
    ana.post("/v1/links/redeem", json!({ "token": token_of(link), "password": "short" }))
        .await
        .refused(422, "invalid_field");
    assert_eq!(
        ana.post("/v1/links/inspect", json!({ "token": token_of(link) })).await.ok()["email"],
        "ana@example.com"
    );

    let (one, other) = join(ana.redeem(link), rival.redeem(link)).await;
    assert_eq!(one.status + other.status, 200 + 401);
    invite().await.refused(409, "member_exists");
}

#[tokio::test]
async fn an_admin_has_no_way_to_become_a_member() {
    let org = Org::new();
    let (admin, ana) = (org.with_role("owner"), org.member());
    admin
        .post("/v1/invitations", json!({ "email": ana.email }))
        .await
        .refused(409, "member_exists");
    admin.patch(&ana.path(), json!({ "status": "invited" })).await.refused(422, "invalid_field");
    admin
        .patch(&ana.path(), json!({ "service_account": true }))
        .await
        .refused(422, "invalid_field");
    admin
        .post("/v1/credentials", json!({ "member": ana.id }))
        .await
        .refused(403, "own_credentials_only");
    admin
        .get(&format!("/v1/credentials?member={}", ana.id))
        .await
        .refused(403, "own_credentials_only");

    // An invitation that was kept dies when its member gets in another way.
    let kept = admin.post("/v1/invitations", json!({ "email": "ben@example.com" })).await.ok();
    org.token("ben@example.com", &[]).remember("Private.").await;
    Browser::at(&admin.url)
        .redeem(kept["link"]["url"].as_str().unwrap())
        .await
        .refused(401, "unauthenticated");

    // Whoever takes a removed member's address starts empty.
    ana.remember("Private.").await;
    admin.delete(&ana.path()).await.ok();
    let again = admin.post("/v1/invitations", json!({ "email": ana.email })).await.ok();
    let mut browser = Browser::at(&admin.url);
    browser.redeem(again["link"]["url"].as_str().unwrap()).await.ok();
    assert_eq!(browser.api().get("/v1/memories").await.ok()["items"], json!([]));
}

#[tokio::test]
async fn suspension_and_removal_end_every_access_at_once() {
    let org = Org::new();
    let (admin, ana) = (org.with_role("admin"), org.member());
    let mut browser = Browser::at(&ana.url);
    browser.redeem(&shared().launch.admin(&["recover", &org.slug, &ana.email])).await.ok();
    let agent = org.agent(&ana, "codex");
    let run = agent.as_issued(&agent.post("/v1/runs", json!({ "audience": "member" })).await.ok());
    let all_get = async |status| {
        for api in [&*ana, &agent, &run, &browser.api()] {
            assert_eq!(api.get("/v1/memories").await.status, status);
        }
    };

    admin.patch(&ana.path(), json!({ "status": "suspended" })).await.ok();
    all_get(401).await;
    admin.patch(&ana.path(), json!({ "status": "active" })).await.ok();
    all_get(200).await;
    admin.delete(&ana.path()).await.ok();
    all_get(401).await;
    admin.patch(&ana.path(), json!({ "status": "active" })).await.refused(404, "not_found");
    assert_eq!(each(&admin.get("/v1/members?removed=true").await.ok()["items"], "id"), [&ana.id]);
}

#[tokio::test]
async fn owners_are_changed_by_owners_and_the_last_one_stays() {
    let org = Org::new();
    let (first, second, admin) =
        (org.token("owner@example.com", &[]), org.with_role("owner"), org.with_role("admin"));
    let first_path = format!("/v1/members/{}", id(&first.get("/v1/me").await.ok()["member"]));
    admin.delete(&second.path()).await.refused(403, "not_an_owner");
    admin.patch(&admin.path(), json!({ "role": "owner" })).await.refused(403, "not_an_owner");
    admin
        .post("/v1/invitations", json!({ "email": "x@example.com", "role": "owner" }))
        .await
        .refused(403, "not_an_owner");

    let (one, other) = join(first.delete(&second.path()), second.delete(&first_path)).await;
    assert_eq!(
        [one.status, other.status].iter().filter(|&&status| status == 200).count(),
        1,
        "{one:?} {other:?}"
    );
    assert!(one.status < 500 && other.status < 500, "{one:?} {other:?}");
    let (last, path) =
        if one.status == 200 { (&first, first_path) } else { (&*second, second.path()) };
    last.delete(&path).await.refused(409, "last_owner");
    last.patch(&path, json!({ "role": "admin" })).await.refused(409, "last_owner");
    last.patch(&path, json!({ "status": "suspended" })).await.refused(409, "last_owner");

    last.patch(&admin.path(), json!({ "role": "owner" })).await.ok();
    last.delete(&path).await.ok();
}

#[tokio::test]
async fn a_leavers_domains_are_handed_on() {
    let org = Org::new();
    let (admin, leaver, heir) = (org.with_role("owner"), org.with_role("admin"), org.member());
    leaver.domain("plans", "restricted", "The plan.").await;
    admin.delete(&leaver.path()).await.ok();

    let handed =
        admin.post(&format!("{}/hand-over", leaver.path()), json!({ "to": heir.id })).await.ok();
    assert_eq!(handed["items"], json!([heir.get("/v1/domains/plans").await.ok()["id"]]));
    assert_eq!(each(&heir.get("/v1/domains/plans/grants").await.ok()["items"], "id"), [&heir.id]);
    admin.search("plans", "plan").await.refused(404, "not_found");
}

#[tokio::test]
async fn a_service_account_gets_its_tokens_from_admins() {
    let org = Org::new();
    let admin = org.with_role("admin");
    let account = id(&admin.post("/v1/service-accounts", json!({ "name": "nightly" })).await.ok());
    org.member()
        .post("/v1/credentials", json!({ "member": account }))
        .await
        .refused(403, "not_an_admin");
    admin
        .patch(&format!("/v1/members/{account}"), json!({ "role": "admin" }))
        .await
        .refused(422, "invalid_field");

    let issued = admin.post("/v1/credentials", json!({ "member": account })).await.ok();
    let robot = admin.as_issued(&issued);
    robot.remember("The build is green.").await;
    robot
        .put("/v1/me/password", json!({ "password": "long enough to pass" }))
        .await
        .refused(403, "person_only");
    admin.delete(&format!("/v1/credentials/{}", id(&issued))).await.ok();
    robot.get("/v1/me").await.refused(401, "unauthenticated");
}

#[tokio::test]
async fn the_operator_can_let_anyone_create_an_organization() {
    let org = Org::new();
    let ana = org.member();
    let new = json!({ "slug": unique("new") });
    ana.post("/v1/organizations", new.clone()).await.refused(403, "operator_only");

    let open = Launch::replica().set("CAIRN_ALLOW_ORG_CREATION", "1").start();
    org.agent(&ana, "codex")
        .at(&open.url)
        .post("/v1/organizations", new.clone())
        .await
        .refused(403, "person_only");
    let created = ana.at(&open.url).post("/v1/organizations", new.clone()).await.ok();
    let me =
        &Browser::at(&open.url).redeem(created["link"]["url"].as_str().unwrap()).await.ok()["me"];
    assert_eq!(
        (&me["organization"]["slug"], &me["member"]["role"]),
        (&new["slug"], &json!("owner"))
    );
}
