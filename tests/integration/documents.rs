use futures::future::join;
use serde_json::json;
use sqlx::{AssertSqlSafe, Connection};

use crate::support::{Org, citus, each, eventually, id, shared, unique};

const HANDBOOK: &str = "# Leave\r\n\r\n## Parental\r\nNew parents get sixteen weeks.\r\n\r\n## Sick\r\nSee a doctor after three days.\r\n\r\n# Travel\r\nBook trains, not flights.";

#[tokio::test]
async fn results_cite_their_document_and_heading() {
    let admin = Org::new().with_role("admin");
    let document = admin.domain("handbook", "organization", HANDBOOK).await;

    let by_words = admin.search("handbook", "doctor").await.ok();
    let item = &by_words["items"][0];
    assert_eq!(
        (&item["id"], &item["domain"], &item["heading"]),
        (&json!(document), &json!("handbook"), &json!(["Leave", "Sick"]))
    );
    assert!(
        by_words["context"]
            .as_str()
            .unwrap()
            .contains("domain handbook\n> handbook › Leave › Sick\n")
    );
    admin.indexed().await;
    assert_eq!(
        admin.search("handbook", "time off for a baby").await.ok()["items"][0]["heading"],
        json!(["Leave", "Parental"])
    );

    let plain = json!({ "title": "Script", "text": "# not a heading\nxyzzy", "format": "text" });
    admin.post("/v1/domains/handbook/documents", plain).await.ok();
    assert_eq!(admin.search("handbook", "xyzzy").await.ok()["items"][0]["heading"], json!([]));
    assert!(admin.recalled("doctor").await.is_empty(), "documents are not private memory");
}

#[tokio::test]
async fn of_two_concurrent_edits_one_is_told_of_the_other() {
    let admin = Org::new().with_role("admin");
    let path = format!(
        "/v1/domains/handbook/documents/{}",
        admin.domain("handbook", "organization", HANDBOOK).await
    );
    let edit = |weeks: &str| {
        admin.patch(&path, json!({ "revision": 1, "text": HANDBOOK.replace("sixteen", weeks) }))
    };
    let (one, other) = join(edit("twenty"), edit("thirty")).await;
    let (saved, refused) = if one.status == 200 { (one, other) } else { (other, one) };
    refused.refused(409, "stale_revision");
    assert_eq!(admin.get(&path).await.ok(), saved.ok());
    assert_eq!(
        admin.patch(&path, json!({ "text": "x" })).await.refused(422, "invalid_field")["field"],
        "revision"
    );

    let history = admin.get(&format!("{path}/revisions")).await.ok();
    assert_eq!([&history["items"][0]["revision"], &history["items"][1]["revision"]], [2, 1]);
    assert!(admin.get(&format!("{path}/revisions/1")).await.text.contains("sixteen"));
    assert!(!admin.search("handbook", "sixteen weeks").await.text.contains("get sixteen"));
}

#[tokio::test]
async fn one_domains_search_never_returns_anothers() {
    let org = Org::new();
    let (admin, ana) = (org.with_role("admin"), org.member());
    let general = admin.domain("general", "organization", "The office budget covers plants.").await;
    let engineering = admin
        .domain("engineering", "organization", "The error budget is 43 minutes a month.")
        .await;
    admin.domain("finance", "restricted", "The error budget for payroll is zero.").await;
    admin.indexed().await;

    assert_eq!(each(&ana.search("general", "error budget").await.ok()["items"], "id"), [&general]);
    let all = ana.post("/v1/knowledge/search", json!({ "query": "error budget" })).await.ok();
    assert_eq!(each(&all["items"], "id"), [&engineering, &general]);
    let seen = admin.get("/v1/domains/engineering/events?action=document.search").await.ok();
    assert_eq!(each(&seen["items"], "member_id"), [&ana.id]);
    ana.get(&format!("/v1/domains/general/documents/{engineering}"))
        .await
        .refused(404, "not_found");
}

#[tokio::test]
async fn erasing_leaves_no_trace_in_any_table() {
    let org = Org::new();
    let admin = org.with_role("admin");
    let word = unique("zq").replace(|c: char| c.is_ascii_digit(), "x") + "7";
    admin.domain("doomed", "restricted", &word).await;
    let kept = admin.remember("A note that stays.").await;
    let path = format!(
        "/v1/memories/{}",
        id(&admin.post("/v1/memories", json!({ "text": format!("A note on {word}") })).await.ok())
    );
    admin.patch(&path, json!({ "text": "A note, reworded." })).await.ok();
    admin.indexed().await;

    org.agent(&admin, "codex")
        .delete(&format!("{path}?erase=true"))
        .await
        .refused(403, "person_only");
    assert_eq!(admin.delete(&format!("{path}?erase=true")).await.ok()["erased"], true);
    admin.post(&format!("{path}/restore"), json!(null)).await.refused(404, "not_found");
    admin.delete("/v1/domains/doomed").await.ok();
    assert_eq!(admin.recalled("note").await, [kept]);
    assert_eq!(
        admin.get("/v1/organization/storage").await.ok()["used_bytes"],
        "A note that stays.{}".len()
    );

    let mut database = shared().superuser().await;
    for (table, left) in [
        ("memories", 1),
        ("revisions", 0),
        ("passages", 1),
        ("vectors", 1),
        ("postings", 0),
        ("terms", 2),
    ] {
        let rows =
            AssertSqlSafe(format!("SELECT t::text FROM {table} t WHERE org_id = '{}'", org.id));
        let rows: Vec<String> = sqlx::query_scalar(rows).fetch_all(&mut database).await.unwrap();
        assert!(rows.len() == left && !rows.concat().contains(&word), "{table}: {rows:?}");
    }
}

#[tokio::test]
async fn a_save_that_loses_a_race_with_its_domains_deletion_finds_nothing() {
    let org = Org::new();
    let boss = org.with_role("admin");
    boss.domain("plans", "restricted", "The first plan.").await;
    boss.indexed().await;
    let domain = id(&boss.get("/v1/domains/plans").await.ok());

    let mut database = shared().superuser().await;
    let mut deletion = database.begin().await.unwrap();
    let delete = sqlx::query("DELETE FROM spaces WHERE id = $1::uuid").bind(&domain);
    delete.execute(&mut *deletion).await.unwrap();
    let save = boss.post("/v1/domains/plans/documents", json!({ "title": "B", "text": "Plan B." }));
    let finish = async {
        eventually("the save waited", async || {
            let blocked = match citus::cluster() {
                Some(_) => "SELECT FROM citus_internal_global_blocked_processes() WHERE blocking_global_pid = citus_backend_gpid()",
                None => "SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))",
            };
            !sqlx::query(blocked).fetch_all(&mut *deletion).await.unwrap().is_empty()
        })
        .await;
        deletion.commit().await.unwrap();
    };
    join(save, finish).await.0.refused(404, "not_found");
}

#[tokio::test]
async fn what_was_edited_out_is_for_editors_alone() {
    let org = Org::new();
    let (editor, reader) = (org.with_role("admin"), org.member());
    let text = "# Pay\n\nThe bonus pool is nine million.\n\n# Leave\n\nThe leave is thirty days.";
    let path =
        format!("/v1/domains/hr/documents/{}", editor.domain("hr", "restricted", text).await);
    let then = editor.get(&path).await.ok()["updated_at"].clone();
    editor
        .patch(&path, json!({ "revision": 1, "text": "# Leave\n\nThe leave is thirty days." }))
        .await
        .ok();
    editor.patch("/v1/domains/hr", json!({ "visibility": "organization" })).await.ok();

    for (caller, is_editor) in
        [(&*editor, true), (&*reader, false), (&org.agent(&editor, "codex"), false)]
    {
        let search = async |query| {
            caller
                .post("/v1/domains/hr/search", json!({ "query": query, "as_of": then }))
                .await
                .text
        };
        assert_eq!(search("bonus pool").await.contains("nine million"), is_editor);
        assert!(search("leave").await.contains("thirty days"));
        assert_eq!(
            caller.get(&format!("{path}/revisions/1")).await.status,
            if is_editor { 200 } else { 403 }
        );
        caller.get(&format!("{path}/revisions/2")).await.ok();
        let listed = caller.get(&format!("{path}/revisions")).await.ok();
        assert_eq!(listed["items"].as_array().unwrap().len(), 1 + usize::from(is_editor));
    }
}

#[tokio::test]
async fn agents_reads_and_all_reads_of_a_restricted_domain_are_recorded() {
    let org = Org::new();
    let ana = org.with_role("admin");
    let agent = org.agent(&ana, "codex");
    let (closed, open) = (
        ana.domain("closed", "restricted", "Plans.").await,
        ana.domain("open", "organization", "Menu.").await,
    );
    ana.grant("closed", &format!("agents/{}", agent.agent_id().await), "reader").await.ok();
    let memory = ana.remember("Private.").await;
    for (slug, document) in [("closed", &closed), ("open", &open)] {
        ana.get(&format!("/v1/domains/{slug}/documents/{document}")).await.ok();
        agent
            .tool(&org.slug, "read_document", json!({ "domain": slug, "id": document }))
            .await
            .unwrap();
    }
    ana.memory(&memory).await;
    agent.memory(&memory).await;
    agent.listed("").await;

    let reads = ana.get("/v1/audit/events?action=document.read").await.ok()["items"].clone();
    assert_eq!(
        (each(&reads, "actor"), each(&reads, "target_id")),
        (vec!["agent", "agent", "person"], vec![&*open, &closed, &closed])
    );
    assert_eq!(reads[0]["receipt"], json!([{ "id": open, "revision": 1 }]));
    let receipts = ana.get(&format!("/v1/receipts?memory={memory}")).await.ok()["items"].clone();
    assert_eq!(
        (each(&receipts, "action"), each(&receipts, "agent")),
        (vec!["memory.read"; 2], vec!["codex"; 2])
    );
}
