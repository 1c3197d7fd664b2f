//! Every operation and tool, replayed by callers who must get nothing of its owner's.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Api, Org, Reply, each, shared};

const SECRET: &str = "Heron launches on the ninth.";

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// Needs no credential.
    Public,
    /// Works for anyone signed in, on what is their own.
    Own,
    /// Names something of the owner's, which does not exist for anyone else.
    Hidden,
}
use Reach::{Hidden, Own, Public};

/// In an order in which the owner can run them all.
fn operations() -> Vec<(&'static str, Value, Reach)> {
    let none = Value::Null;
    vec![
        ("GET /healthz", none.clone(), Public),
        ("GET /readyz", none.clone(), Public),
        ("GET /v1/me", none.clone(), Own),
        ("POST /v1/memories", json!({ "text": "A note." }), Own),
        ("POST /v1/memories/batch", json!({ "items": [{ "text": "A note." }] }), Own),
        ("GET /v1/memories", none.clone(), Own),
        ("POST /v1/recall", json!({ "query": "When does it launch?" }), Own),
        ("GET /v1/indexing", none.clone(), Own),
        ("POST /v1/indexing/retry", none.clone(), Own),
        ("GET /v1/memories/{id}", none.clone(), Hidden),
        ("PATCH /v1/memories/{id}", json!({ "kind": "fix" }), Hidden),
        ("DELETE /v1/memories/{id}", none.clone(), Hidden),
        ("POST /v1/memories/{id}/restore", none, Hidden),
    ]
}

fn tools(memory: &str) -> Vec<(&'static str, Value, Reach)> {
    vec![
        ("remember", json!({ "text": "A note." }), Own),
        ("recall", json!({ "query": "When does it launch?" }), Own),
        ("get_memory", json!({ "id": memory }), Hidden),
        ("forget", json!({ "id": memory }), Hidden),
    ]
}

#[tokio::test]
async fn the_table_covers_every_operation_and_tool() {
    let document = shared().anonymous().get("/openapi.json").await.ok();
    let mut documented = BTreeSet::new();
    for (path, item) in document["paths"].as_object().unwrap() {
        documented.extend(
            item.as_object()
                .unwrap()
                .keys()
                .map(|method| format!("{} {path}", method.to_uppercase())),
        );
    }
    assert_eq!(documented, operations().iter().map(|(name, ..)| name.to_string()).collect());

    let org = Org::new();
    let listed = org.member().mcp(&org.slug, "tools/list", json!({})).await.ok();
    let listed: BTreeSet<&str> = each(&listed["result"]["tools"], "name").into_iter().collect();
    assert_eq!(listed, tools("").iter().map(|(name, ..)| *name).collect());
}

#[tokio::test]
async fn no_operation_gives_anything_to_another_caller() {
    let (ours, theirs) = (Org::new(), Org::new());
    let owner = ours.member();
    let memory = owner.remember(SECRET).await;
    owner.indexed().await;
    // The same address in another organization is another member.
    shared().launch.admin(&["add-member", &theirs.slug, &owner.email, "--role", "owner"]);
    let others: [&Api; 3] =
        [&ours.member(), &ours.with_role("owner"), &theirs.token(&owner.email, &[])];

    for (operation, body, reach) in operations() {
        let (method, path) = operation.split_once(' ').unwrap();
        let path = path.replace("{id}", &memory);
        let send =
            async |api: &Api| -> Reply { api.send(method.parse().unwrap(), &path, &body).await };

        let anonymous = send(&shared().anonymous()).await;
        assert_eq!(anonymous.status == 401, reach != Public, "{operation} as anonymous");
        for other in others {
            let reply = send(other).await;
            assert!(
                !reply.text.contains("Heron") && !reply.text.contains(&memory),
                "{operation}: {}",
                reply.text
            );
            assert!(
                if reach == Hidden { reply.status == 404 } else { reply.status < 300 },
                "{operation}: {}",
                reply.text
            );
        }
        let control = send(&owner).await;
        assert!(control.status < 300, "{operation} as its owner: {}", control.text);
    }
}

#[tokio::test]
async fn no_tool_gives_anything_to_another_caller() {
    let (ours, theirs) = (Org::new(), Org::new());
    let owner = ours.agent(&ours.member(), "codex");
    let memory = owner.remember(SECRET).await;
    owner.indexed().await;
    let (colleague, stranger) =
        (ours.agent(&ours.with_role("owner"), "codex"), theirs.agent(&theirs.member(), "codex"));

    for (tool, arguments, reach) in tools(&memory) {
        let call = json!({ "name": tool, "arguments": arguments });
        for refused in [&shared().anonymous(), &stranger] {
            refused
                .mcp(&ours.slug, "tools/call", call.clone())
                .await
                .refused(401, "unauthenticated");
        }
        for (other, org) in [(&colleague, &ours), (&stranger, &theirs)] {
            match other.tool(&org.slug, tool, arguments.clone()).await {
                Ok(result) => assert!(
                    reach == Own && !result.to_string().contains("Heron"),
                    "{tool}: {result}"
                ),
                Err(error) => {
                    assert!(reach == Hidden && error.starts_with("no such"), "{tool}: {error}")
                }
            }
        }
        owner.tool(&ours.slug, tool, arguments).await.unwrap();
    }
}

#[tokio::test]
async fn another_members_writes_change_no_score_or_count() {
    let org = Org::new();
    let (ana, ben) = (org.member(), org.member());
    ana.remember_all(&[SECRET, "Lunch is at noon."]).await;
    ana.indexed().await;
    let before = ana.recall("heron lunch").await;

    ben.remember_all(&["Heron is cancelled."; 30]).await;
    ben.indexed().await;
    assert_eq!(ana.recall("heron lunch").await, before);
}
