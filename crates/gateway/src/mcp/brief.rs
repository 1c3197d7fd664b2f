//! A coding agent pays for the list of tools in every conversation, so it gets a shorter one. That
//! has the same tools and arguments, without what a model can do without.

use std::sync::Arc;

use axum::http::{HeaderMap, header};
use cairn_core::directory::CODING_AGENTS;
use rmcp::model::Tool;
use serde_json::{Map, Value, json};

/// Their names say enough, or a result or an error explains them when they are needed.
const UNEXPLAINED: &str = "space id trace_id limit token_budget cursor offset before from_observation metadata thread \
    timezone as_of valid_at observed_at since until graph_hops related rerank about archived tags text observations \
    add_observations starts_with to_type hops key ttl_seconds alternatives selection \
    title type timeline direction relations domain value confidence remove_observations also_known_as layer commit source passages \
    folder path reason query expires_at";

/// These programs name themselves, and so does the bridge when it stands in for one.
pub fn is_coding_agent(headers: &HeaderMap) -> bool {
    let client = headers
        .get(header::USER_AGENT)
        .and_then(|name| name.to_str().ok())
        .unwrap_or_default()
        .to_lowercase();
    CODING_AGENTS.iter().any(|name| client.contains(name))
}

pub fn of(tool: &Tool) -> Tool {
    let (mut brief, mut input) = (tool.clone(), Map::clone(&tool.input_schema));
    shorten(&mut input);
    brief.input_schema = Arc::new(input);
    brief.output_schema = tool.output_schema.as_deref().map(outline).map(Arc::new);
    brief
}

/// A result's fields and their types, and nothing of what is inside them.
fn outline(schema: &Map<String, Value>) -> Map<String, Value> {
    let fields = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    let fields = fields.map(|(name, field)| {
        (name.clone(), field.get("type").map_or(json!({}), |kind| json!({ "type": kind })))
    });
    Map::from_iter([
        ("type".into(), "object".into()),
        ("properties".into(), Value::Object(fields.collect())),
    ])
}

fn shorten(schema: &mut Map<String, Value>) {
    schema.retain(|keyword, value| match keyword.as_str() {
        "minimum" => false,
        "additionalProperties" => !value.is_boolean(),
        "required" => value.as_array().is_some_and(|names| !names.is_empty()),
        _ => true,
    });
    schema.get_mut("items").and_then(Value::as_object_mut).into_iter().for_each(shorten);
    for (name, property) in
        schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten()
    {
        let Value::Object(property) = property else { continue };
        if UNEXPLAINED.split_whitespace().any(|plain| plain == name) {
            property.remove("description");
        }
        shorten(property);
    }
}
