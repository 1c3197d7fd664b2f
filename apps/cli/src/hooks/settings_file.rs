//! Edits an agent's settings, leaving all that is not Cairn's as it was written.

use std::{fs, io, path::Path};

use anyhow::{Context, Result};
use cairn_client::model::input;
use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstNode, CstObject, CstRootNode},
};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table};

use crate::home::{self, Durability};

const SERVER: &str = "cairn";

/// A file that is missing is empty.
pub fn read(path: &Path) -> Result<String> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        bytes => {
            let bytes = bytes.with_context(|| format!("cannot read {}", path.display()))?;
            Ok(input::decode(&bytes)
                .with_context(|| format!("{} is neither UTF-8 nor UTF-16", path.display()))?
                .into())
        }
    }
}

/// Writes through a symbolic link, since settings are often kept in a repository of their own.
pub fn write(path: &Path, text: &str) -> Result<()> {
    let path = path.canonicalize().unwrap_or(path.into());
    path.parent().map(fs::create_dir_all).transpose()?;
    home::replace(&path, text.as_bytes(), Durability::Synced)
}

pub fn is_our_hook(command: &str) -> bool {
    command.contains("cairn") && command.contains(" hook run --platform ")
}

/// Takes Cairn's handlers out, and puts in `groups`: a list of them for each event.
pub fn with_hooks(text: &str, groups: Option<&Value>) -> Result<String> {
    edit_json(text, "hooks", groups.is_some(), |hooks| {
        for event in hooks.properties() {
            let Some(list) = event.array_value() else { continue };
            let mut removed = false;
            for group in list.elements() {
                let Some(handlers) = group.as_object().and_then(|group| group.array_value("hooks"))
                else {
                    continue;
                };
                let ours: Vec<CstNode> = handlers
                    .elements()
                    .into_iter()
                    .filter(|handler| command_of(handler).is_some_and(|it| is_our_hook(&it)))
                    .collect();
                removed |= !ours.is_empty();
                match ours.len() {
                    0 => {}
                    all if all == handlers.elements().len() => group.remove(),
                    _ => ours.into_iter().for_each(CstNode::remove),
                }
            }
            if removed && groups.is_none() && list.elements().is_empty() {
                event.remove();
            }
        }
        for (event, groups) in groups.and_then(Value::as_object).into_iter().flatten() {
            let list = hooks
                .array_value_or_create(event)
                .with_context(|| format!("hooks.{event} is not a list"))?;
            groups
                .as_array()
                .into_iter()
                .flatten()
                .for_each(|group| drop(list.append(to_input(group))));
        }
        Ok(())
    })
}

/// Puts in Claude Code's entry for Cairn, or takes it out.
pub fn with_json_server(text: &str, server: Option<&Value>) -> Result<String> {
    edit_json(text, "mcpServers", server.is_some(), |servers| {
        match (servers.get(SERVER), server) {
            (Some(old), Some(server)) => old.set_value(to_input(server)),
            (Some(old), None) => old.remove(),
            (None, Some(server)) => drop(servers.append(SERVER, to_input(server))),
            (None, None) => {}
        }
        Ok(())
    })
}

/// The same for Codex. What the user has added to the entry stays.
pub fn with_toml_server(text: &str, server: Option<(&str, &[String])>) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let Some((program, arguments)) = server else {
        let removed = document
            .get_mut("mcp_servers")
            .and_then(Item::as_table_like_mut)
            .and_then(|servers| servers.remove(SERVER));
        return Ok(removed.map_or(text.into(), |_| with_line_ends_of(text, document.to_string())));
    };
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let servers = document
        .entry("mcp_servers")
        .or_insert(implicit.into())
        .as_table_like_mut()
        .context("mcp_servers is not a table")?;
    if !servers.contains_key(SERVER) {
        servers.insert(SERVER, toml_edit::table());
    }
    let own = servers
        .get_mut(SERVER)
        .and_then(Item::as_table_like_mut)
        .context("mcp_servers.cairn is not a table")?;
    for of_http in ["url", "bearer_token_env_var", "http_headers", "env_http_headers"] {
        own.remove(of_http);
    }
    own.insert("command", toml_edit::value(program));
    own.insert("args", toml_edit::value(toml_edit::Array::from_iter(arguments)));
    Ok(with_line_ends_of(text, document.to_string()))
}

fn with_line_ends_of(original: &str, edited: String) -> String {
    if original.contains("\r\n") {
        edited.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        edited
    }
}

/// Edits the object under `name`. It is made only when `adding`, and goes if the edit empties it.
fn edit_json(
    text: &str,
    name: &str,
    adding: bool,
    edit: impl FnOnce(&CstObject) -> Result<()>,
) -> Result<String> {
    let document = CstRootNode::parse(text, &ParseOptions::default())?;
    let root = document.object_value_or_create().context("it does not hold an object")?;
    if !adding && root.object_value(name).is_none_or(|object| object.properties().is_empty()) {
        return Ok(text.into());
    }
    let object =
        root.object_value_or_create(name).with_context(|| format!("{name} is not an object"))?;
    edit(&object)?;
    if object.properties().is_empty() {
        root.get(name).into_iter().for_each(|property| property.remove());
    }
    Ok(document.to_string())
}

fn command_of(handler: &CstNode) -> Option<String> {
    handler.as_object()?.get("command")?.value()?.as_string_lit()?.decoded_value().ok()
}

fn to_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_input).collect()),
        Value::Object(entries) => CstInputValue::Object(
            entries.iter().map(|(name, value)| (name.clone(), to_input(value))).collect(),
        ),
    }
}
