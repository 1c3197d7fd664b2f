//! A Notion page's properties and Markdown, as plain Markdown.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::{Captures, Regex};
use serde_json::Value;
use uuid::Uuid;

use crate::{pattern, remote::each};

static CHILD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"<(page|database) url="[^"]*?([0-9a-f]{32}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})[?#}"]"#,
    )
});
static UNKNOWN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"<unknown\b(?:[^>]*?\balt="([\w -]{1,40})")?[^>]*>"#));
static LAYOUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"</?(?:page|database|empty-block|columns?|callout|synced_block|mention-page)\b[^>]*>")
});
/// The query of a link to a file changes with every request, and lets anyone read the file.
static SIGNED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i)(https://[^\s?"')]+)\?[^\s"')]*(?:x-amz-|signature=)[^\s"')]*"#)
});

pub struct Body {
    pub text: String,
    /// Each with the API's name for its collection.
    pub children: Vec<(&'static str, Uuid)>,
    /// The kinds of block that Markdown cannot show.
    pub unknown: BTreeSet<String>,
}

impl Body {
    pub fn read(markdown: &str) -> Self {
        let child = |found: Captures| {
            Some((if &found[1] == "page" { "pages" } else { "databases" }, found[2].parse().ok()?))
        };
        let kind =
            |found: Captures| found.get(1).map_or("unknown", |kind| kind.as_str()).to_owned();
        Self {
            text: SIGNED
                .replace_all(&LAYOUT.replace_all(&UNKNOWN.replace_all(markdown, ""), ""), "$1")
                .into(),
            children: CHILD.captures_iter(markdown).filter_map(child).collect(),
            unknown: UNKNOWN.captures_iter(markdown).map(kind).collect(),
        }
    }
}

pub fn title(page: &Value) -> String {
    all_properties(page)
        .filter(|(_, property)| property["type"] == "title")
        .map(|(_, property)| shown(property))
        .collect()
}

/// A line for each, since a row of a data source often has nothing else.
pub fn properties(page: &Value) -> String {
    let says_nothing = ["title", "last_edited_time", "last_edited_by", "relation", "files"];
    let said = all_properties(page)
        .filter(|(_, property)| !says_nothing.iter().any(|kind| property["type"] == *kind));
    let values =
        said.map(|(name, property)| (name, shown(property))).filter(|(_, value)| !value.is_empty());
    values.map(|(name, value)| format!("- {name}: {value}\n")).collect()
}

fn all_properties(page: &Value) -> impl Iterator<Item = (&String, &Value)> {
    page["properties"].as_object().into_iter().flatten()
}

fn shown(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(_) => each(value)
            .map(shown)
            .collect::<Vec<_>>()
            .join(if value[0]["plain_text"].is_string() { "" } else { ", " }),
        Value::Object(fields) => {
            let named =
                ["plain_text", "name", "start", "number"].into_iter().chain(value["type"].as_str());
            named.filter_map(|name| fields.get(name)).map(shown).next().unwrap_or_default()
        }
        other => other.to_string(),
    }
}
