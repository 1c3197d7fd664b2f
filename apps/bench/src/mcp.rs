//! Just enough of an MCP client to call `recall` on a stateless server.

use anyhow::{Context, Result};
use cairn_client::model::{MemoryId, recall::RecallRequest};
use serde_json::{Value, json};

pub struct Mcp {
    http: reqwest::Client,
    endpoint: String,
    token: String,
}

impl Mcp {
    pub fn new(url: &str, organization: &str, token: &str) -> Self {
        let endpoint = format!("{}/mcp/{organization}", url.trim_end_matches('/'));
        Self { http: reqwest::Client::new(), endpoint, token: token.into() }
    }

    pub async fn recall(&self, request: &RecallRequest) -> Result<Vec<MemoryId>> {
        let arguments = json!({ "query": request.query, "limit": request.limit, "token_budget": request.token_budget });
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "recall", "arguments": arguments } });
        let response = self
            .http
            .post(&self.endpoint)
            .bearer_auth(&self.token)
            .header("Accept", "application/json, text/event-stream")
            .header("MCP-Protocol-Version", "2025-11-25")
            .json(&call)
            .send()
            .await?;
        let reply: Value = response.error_for_status()?.json().await?;
        let items = reply["result"]["structuredContent"]["items"]
            .as_array()
            .with_context(|| format!("recall failed: {reply}"))?;
        items.iter().map(|item| Ok(serde_json::from_value(item["id"].clone())?)).collect()
    }
}
