//! Conversations and their facts.

use serde_json::{Value, json};

use crate::support::{Org, each, id, shared};

const PROMPT: &str = "ugh, zebracorn weather. We decided to store amounts as integer cents. Never run terraform apply yourself.";

#[tokio::test]
async fn facts_are_kept_and_the_text_only_on_request() {
    let org = Org::new();
    let ana = org.member();
    let agent = org.agent(&ana, "codex");
    let source = agent.converse("first", PROMPT, "Understood.", false).await;
    assert_eq!(agent.converse("first", PROMPT, "Understood.", false).await, source);

    let facts = json!(ana.listed("").await);
    assert_eq!(
        (each(&facts, "kind"), each(&facts, "review")),
        (vec!["preference", "decision"], vec!["unreviewed"; 2])
    );
    assert_eq!(each(&facts, "source_id"), [&source; 2]);
    let dropped = ana.get(&format!("/v1/sources/{source}")).await.ok();
    assert_eq!((&dropped["state"], &dropped["messages"]), (&json!("extracted"), &Value::Null));

    let kept =
        format!("/v1/sources/{}", agent.converse("second", PROMPT, "Understood.", true).await);
    assert_eq!(ana.get(&kept).await.ok()["messages"][0]["text"], PROMPT);
    assert_eq!(agent.get(&kept).await.ok()["messages"], Value::Null);
    assert!(ana.recalled("zebracorn").await.is_empty());
    let stored = sqlx::query_scalar::<_, Option<Vec<u8>>>(
        "SELECT sealed FROM sources WHERE org_id = $1::uuid ORDER BY position",
    );
    let stored = stored.bind(&org.id).fetch_all(&mut shared().superuser().await).await.unwrap();
    assert!(
        stored[0].is_none()
            && !String::from_utf8_lossy(stored[1].as_ref().unwrap()).contains("zebracorn")
    );

    let problem = agent
        .post("/v1/conversations", json!({ "messages": [] }))
        .await
        .refused(422, "invalid_field");
    assert_eq!(problem["field"], "messages");
}

#[tokio::test]
async fn a_bad_memory_is_withdrawn_with_all_from_its_source() {
    let ana = Org::new().member();
    let other = ana.remember("Terraform state is in a bucket.").await;
    ana.converse("c", PROMPT, "Understood.", false).await;

    let withdrawn = ana.act(&id(&ana.listed("").await[0]), "withdraw").await.ok();
    assert_eq!(each(&withdrawn["items"], "reason"), ["withdrawn"; 2]);
    assert_eq!(each(&json!(ana.listed("").await), "id"), [other]);
    ana.undo(&withdrawn).await.ok();
    assert_eq!(ana.listed("").await.len(), 3);
}
