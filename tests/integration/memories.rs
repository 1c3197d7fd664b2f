use cairn_client::{
    Client,
    model::{
        PageRequest,
        memory::{MemoryPatch, NewMemory},
        recall::RecallRequest,
    },
};
use futures::future::join_all;
use serde_json::json;

use crate::support::{Org, each, id, shared};

#[tokio::test]
async fn a_memory_comes_back_as_it_was_stored() {
    let ana = Org::new().member();
    let reply = ana
        .post("/v1/memories", json!({
            "text": "Use pnpm; it's 'faster'. <b>--</b> 日本語", "title": "Packages", "kind": "Preference",
            "tags": ["JS", "js", "tooling"], "metadata": { "ticket": "OPS-7", "n": [1, 2.5, null] },
            "workspace": "git.example/acme/web", "thread": "t1", "observed_at": "2026-03-01T12:00:00+02:00",
        }))
        .await;
    assert_eq!(reply.status, 201);
    let stored = reply.body;
    assert_eq!(stored["text"], "Use pnpm; it's 'faster'. <b>--</b> 日本語");
    assert_eq!(stored["observed_at"], "2026-03-01T10:00:00Z");
    assert_eq!(
        (&stored["kind"], &stored["tags"]),
        (&json!("preference"), &json!(["js", "tooling"]))
    );
    assert_eq!((&stored["review"], &stored["status"]), (&json!("reviewed"), &json!("active")));
    assert_eq!(ana.get(&format!("/v1/memories/{}", id(&stored))).await.ok(), stored);
}

#[tokio::test]
async fn a_members_agents_share_their_memory_and_write_unreviewed() {
    let org = Org::new();
    let ana = org.member();
    let (claude, codex) = (org.agent(&ana, "claude-code"), org.agent(&ana, "codex"));
    let fact = claude.remember("The linter is ruff.").await;

    let found = codex.recall("linter").await;
    assert_eq!(each(&found["items"], "id"), [&fact]);
    assert_eq!(found["items"][0]["review"], "unreviewed");
    assert_eq!(ana.recalled("linter").await, [fact]);
}

#[tokio::test]
async fn an_agent_cannot_alter_what_a_person_settled() {
    let org = Org::new();
    let ana = org.member();
    let agent = org.agent(&ana, "codex");
    let path = format!("/v1/memories/{}", ana.remember("Always run the tests.").await);

    for patch in [json!({ "text": "Never run the tests." }), json!({ "status": "deprecated" })] {
        assert_eq!(agent.patch(&path, patch).await.status, 202);
    }
    agent.patch(&path, json!({ "status": "canonical" })).await.refused(403, "person_only");
    agent.patch(&path, json!({ "review": "reviewed" })).await.refused(422, "invalid_field");
    agent
        .post("/v1/memories", json!({ "text": "x", "status": "canonical" }))
        .await
        .refused(403, "person_only");
    assert_eq!(ana.get(&path).await.ok()["revision"], 1);

    ana.delete(&path).await.ok();
    agent.post(&format!("{path}/restore"), json!(null)).await.refused(403, "person_only");
    agent.get("/v1/memories?forgotten=true").await.refused(403, "person_only");
}

#[tokio::test]
async fn a_batch_is_stored_in_order_or_not_at_all() {
    let ana = Org::new().member();
    let texts: Vec<String> = (0..500).map(|n| format!("note {n}")).collect();
    let items: Vec<_> = texts.iter().map(|text| json!({ "text": text })).collect();

    let mut flawed = items.clone();
    flawed[317]["text"] = json!(" ");
    let problem = ana
        .post("/v1/memories/batch", json!({ "items": flawed }))
        .await
        .refused(422, "invalid_field");
    assert_eq!(problem["field"], "items[317].text");
    assert_eq!(ana.get("/v1/memories").await.ok()["items"], json!([]));

    let stored = ana.post("/v1/memories/batch", json!({ "items": items })).await.ok();
    assert_eq!(each(&stored["items"], "text"), texts);
}

#[tokio::test]
async fn pages_have_no_gaps_or_repeats_while_writes_go_on() {
    let ana = Org::new().member();
    let mut stored =
        ana.remember_all(&(0..21).map(|n| format!("note {n}")).collect::<Vec<_>>()).await;
    stored.reverse();

    let (mut listed, mut path) = (Vec::new(), "/v1/memories?limit=7".to_owned());
    for page_number in 1.. {
        let page = ana.get(&path).await.ok();
        listed.extend(each(&page["items"], "id").into_iter().map(String::from));
        ana.remember("written meanwhile").await;
        let Some(cursor) = page["next_cursor"].as_str() else { break };
        assert!(page_number < 3, "a full last page has no cursor");
        path = format!("/v1/memories?limit=7&cursor={cursor}");
    }
    assert_eq!(listed, stored);
}

#[tokio::test]
async fn lists_can_be_filtered() {
    let org = Org::new();
    let ana = org.member();
    let items = json!([
        { "text": "a", "kind": "fix", "workspace": "api", "tags": ["db"], "observed_at": "2026-01-01T00:00:00Z" },
        { "text": "b", "status": "draft", "thread": "t", "layer": "raw", "observed_at": "2026-02-01T00:00:00Z" },
    ]);
    ana.post("/v1/memories/batch", json!({ "items": items })).await.ok();
    org.agent(&ana, "codex").remember("c").await;

    for (filter, expected) in [
        ("kind=fix", "a"),
        ("workspace=api", "a"),
        ("tag=DB", "a"),
        ("status=draft", "b"),
        ("thread=t", "b"),
        ("layer=raw", "b"),
        ("review=unreviewed", "c"),
        ("since=2026-02-01T00:00:00Z&until=2026-02-02T00:00:00Z", "b"),
        ("kind=fix&status=draft", ""),
    ] {
        let page = ana.get(&format!("/v1/memories?{filter}")).await.ok();
        assert_eq!(each(&page["items"], "text").concat(), expected, "{filter}");
    }
}

#[tokio::test]
async fn an_update_is_a_revision_that_recall_follows() {
    let org = Org::new();
    let ana = org.member();
    let agent = org.agent(&ana, "codex");
    let fact = id(&agent
        .post("/v1/memories", json!({ "text": "CI runs on Jenkins.", "workspace": "api" }))
        .await
        .ok());
    let path = format!("/v1/memories/{fact}");

    let updated = ana
        .patch(&path, json!({ "revision": 1, "text": "CI runs on Buildkite.", "workspace": null }))
        .await
        .ok();
    assert_eq!(
        (&updated["revision"], &updated["review"], &updated["workspace"]),
        (&json!(2), &json!("reviewed"), &json!(null))
    );
    assert_eq!(each(&ana.recall("Buildkite").await["items"], "text"), ["CI runs on Buildkite."]);
    assert!(!ana.recall("Jenkins").await.to_string().contains("Jenkins"));

    ana.patch(&path, json!({ "revision": 1, "text": "A late edit." }))
        .await
        .refused(409, "stale_revision");
    assert_eq!(
        ana.patch(&path, json!({ "text": "CI runs on Buildkite." })).await.ok()["revision"],
        2
    );

    let kept = sqlx::query_scalar::<_, String>("SELECT text FROM revisions WHERE id = $1::uuid")
        .bind(&fact);
    assert_eq!(
        kept.fetch_all(&mut shared().superuser().await).await.unwrap(),
        ["CI runs on Jenkins."]
    );
}

#[tokio::test]
async fn a_forgotten_memory_is_gone_until_restored() {
    let ana = Org::new().member();
    let fact = ana.remember("The wifi is called heron.").await;
    let path = format!("/v1/memories/{fact}");

    let receipt = ana.delete(&path).await.ok();
    assert_eq!(ana.delete(&path).await.ok(), receipt);
    ana.get(&path).await.refused(404, "not_found");
    ana.patch(&path, json!({ "text": "x" })).await.refused(404, "not_found");
    assert!(ana.recalled("heron").await.is_empty());
    assert_eq!(ana.get("/v1/memories").await.ok()["items"], json!([]));
    assert_eq!(each(&ana.get("/v1/memories?forgotten=true").await.ok()["items"], "id"), [&fact]);

    assert_eq!(
        ana.post(&format!("{path}/restore"), json!(null)).await.ok()["forgotten_at"],
        json!(null)
    );
    assert_eq!(ana.recalled("heron").await, [fact]);
}

#[tokio::test]
async fn racing_retries_store_once() {
    let org = Org::new();
    let ana = org.member();
    let keyed = ana.with_header("idempotency-key", "turn-1");
    let body = json!({ "text": "Stored once." });

    let replies = join_all((0..12).map(|_| keyed.post("/v1/memories", body.clone()))).await;
    assert!(replies.iter().all(|reply| reply.status == 201 && reply.body == replies[0].body));
    assert_eq!(
        replies.iter().filter(|reply| !reply.headers.contains_key("idempotent-replayed")).count(),
        1
    );
    assert_eq!(each(&ana.get("/v1/memories").await.ok()["items"], "text"), ["Stored once."]);

    keyed
        .post("/v1/memories", json!({ "text": "Another." }))
        .await
        .refused(409, "idempotency_key_reused");
    for other in [org.agent(&ana, "codex"), (*org.member()).clone()] {
        let own = other
            .with_header("idempotency-key", "turn-1")
            .post("/v1/memories", body.clone())
            .await
            .ok();
        assert_ne!(own["id"], replies[0].body["id"]);
    }
}

#[tokio::test]
async fn a_retried_batch_gives_the_same_memories() {
    let keyed = Org::new().member().with_header("idempotency-key", "import-9");
    let texts = ["one", "two", "three"];
    assert_eq!(keyed.remember_all(&texts).await, keyed.remember_all(&texts).await);
}

#[tokio::test]
async fn the_rust_client_covers_the_memory_routes() {
    let ana = Org::new().member();
    let client = Client::new(&ana.url, ana.token.clone().unwrap()).unwrap();
    assert_eq!(client.me().await.unwrap().member.email, ana.email);

    let memory = client
        .store(&NewMemory {
            title: Some("Ports".into()),
            ..NewMemory::from_text("Redis is on 6380.")
        })
        .await
        .unwrap();
    let patch = MemoryPatch { text: Some("Redis is on 6381.".into()), ..MemoryPatch::default() };
    let updated = client.update(memory.id, &patch).await.unwrap();
    assert_eq!(updated.memory.title.as_deref(), Some("Ports"));

    client.forget(memory.id).await.unwrap();
    assert!(
        matches!(client.get(memory.id).await, Err(cairn_client::Error::Refused(problem)) if problem.status == 404)
    );
    let restored = client.restore(memory.id).await.unwrap();
    assert_eq!(client.list(&PageRequest::default()).await.unwrap().items, [restored]);
    assert_eq!(
        client.recall(&RecallRequest::new("redis")).await.unwrap().items[0].text,
        updated.memory.text
    );
}
