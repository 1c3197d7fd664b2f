use serde_json::{Value, json};

use crate::support::{Org, id, node::node, shared};

#[test]
fn the_official_typescript_client_remembers_and_recalls() {
    let org = Org::new();
    let (agent, stranger) = (org.agent(&org.member(), "claude-code"), Org::new().member());
    let home = tempfile::tempdir().unwrap();
    let output = node("mcp.js", home.path())
        .args([
            &format!("{}/mcp/{}", shared().url, org.slug),
            agent.token.as_ref().unwrap(),
            stranger.token.as_ref().unwrap(),
        ])
        .output()
        .unwrap();
    assert_eq!(output.stdout, b"ok\n", "{}", String::from_utf8_lossy(&output.stderr));
}

#[tokio::test]
async fn a_persons_token_acts_as_an_agent() {
    let org = Org::new();
    let ana = org.member();
    let stored = ana
        .tool(&org.slug, "remember", json!({ "text": "Said over MCP.", "title": null }))
        .await
        .unwrap();
    let memory = ana.get(&format!("/v1/memories/{}", id(&stored))).await.ok();
    assert_eq!(memory["review"], "unreviewed");
    assert!(memory["created_by_agent"].is_string());
}

#[tokio::test]
async fn bad_arguments_are_tool_errors_that_name_the_argument() {
    let org = Org::new();
    let ana = org.member();
    for (tool, arguments, start) in [
        ("remember", json!({}), "text: is required"),
        ("remember", json!({ "text": "x", "review": "reviewed" }), "review: unknown field"),
        ("remember", json!({ "text": "x", "observed_at": "today" }), "observed_at: must be"),
        ("recall", json!({ "query": "x", "limit": 0 }), "limit: must be"),
        ("get_memory", json!({ "id": "7" }), "id: "),
    ] {
        let error = ana.tool(&org.slug, tool, arguments).await.unwrap_err();
        assert!(error.starts_with(start), "{error}");
    }
}

#[tokio::test]
async fn schemas_are_flat_objects() {
    let org = Org::new();
    let listed = org.member().mcp(&org.slug, "tools/list", json!({})).await.ok();
    for tool in listed["result"]["tools"].as_array().unwrap() {
        assert!(tool["description"].as_str().unwrap().len() > 40);
        for schema in [&tool["inputSchema"], &tool["outputSchema"]] {
            assert_eq!(schema["type"], "object");
            for unsupported in ["$ref", "anyOf", "oneOf", "allOf", "\"type\":["] {
                assert!(!schema.to_string().contains(unsupported), "{schema}");
            }
        }
    }
}

#[tokio::test]
async fn a_long_memory_is_read_in_parts() {
    let org = Org::new();
    let ana = org.member();
    let text = "é".repeat(20_000);
    let mut arguments = json!({ "id": ana.remember(&text).await, "offset": 0 });
    let mut parts = Vec::new();
    while arguments["offset"] != Value::Null {
        let part = ana.tool(&org.slug, "get_memory", arguments.clone()).await.unwrap();
        parts.push(part["text"].as_str().unwrap().to_owned());
        arguments["offset"] = part["next_offset"].clone();
    }
    assert_eq!((parts.len(), parts.concat()), (2, text));
}

#[tokio::test]
async fn a_page_from_another_origin_is_refused() {
    let org = Org::new();
    let page = org.member().with_header("origin", "https://elsewhere.example");
    page.mcp(&org.slug, "tools/list", json!({})).await.refused(403, "origin_not_allowed");
}
