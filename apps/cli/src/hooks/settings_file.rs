//! Edits an agent's settings, leaving all that is not Cairn's as it was written.

use std::{fs, io, path::Path};

use anyhow::{Context, Result};
use cairn_client::model::input;
use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode},
};
use serde_json::{Value, json};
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

/// Gives each of `events` this handler and no other of Cairn's, or takes them all out. One that is
/// there keeps its place, since Codex ties its trust in every hook to that.
pub fn with_hooks(text: &str, events: &[&str], handler: Option<&Value>) -> Result<String> {
    edit_json(text, "hooks", handler.is_some(), |hooks| {
        for event in events {
            let mut ours = hooks
                .array_value(event)
                .map(|groups| our_handlers(&groups))
                .unwrap_or_default()
                .into_iter();
            match handler.map(|handler| (handler, ours.next())) {
                Some((handler, Some((_, old)))) => update(&old, handler),
                Some((handler, None)) => {
                    let groups = hooks
                        .array_value_or_create(event)
                        .with_context(|| format!("hooks.{event} is not a list"))?;
                    groups.append(to_input(&json!({ "hooks": [handler] })));
                }
                None => {}
            }
            for (group, handler) in ours {
                handler.remove();
                if group.array_value("hooks").is_some_and(|handlers| handlers.elements().is_empty())
                {
                    group.remove();
                }
                hooks
                    .get(event)
                    .into_iter()
                    .filter(|event| {
                        event.array_value().is_some_and(|groups| groups.elements().is_empty())
                    })
                    .for_each(|event| event.remove());
            }
        }
        Ok(())
    })
}

/// Each with its group.
fn our_handlers(groups: &CstArray) -> Vec<(CstObject, CstObject)> {
    let objects =
        |list: &CstArray| list.elements().iter().filter_map(CstNode::as_object).collect::<Vec<_>>();
    let handlers = objects(groups).into_iter().flat_map(|group| {
        let handlers = group.array_value("hooks").as_ref().map(objects).unwrap_or_default();
        handlers.into_iter().map(move |handler| (group.clone(), handler))
    });
    handlers
        .filter(|(_, handler)| field(handler, "command").as_str().is_some_and(is_our_hook))
        .collect()
}

/// Puts in Claude Code's entry for Cairn, or takes it out.
pub fn with_json_server(text: &str, server: Option<&Value>) -> Result<String> {
    edit_json(text, "mcpServers", server.is_some(), |servers| {
        match (servers.get(SERVER), server) {
            (Some(old), Some(server)) => {
                match old.object_value().filter(|old| old.get("url").is_none()) {
                    Some(old) => update(&old, server),
                    None => old.set_value(to_input(server)),
                }
            }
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

/// Sets only the fields that differ, so that the rest stay as they were written.
fn update(object: &CstObject, fields: &Value) {
    for (name, value) in fields
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, value)| field(object, name) != **value)
    {
        match object.get(name) {
            Some(old) => old.set_value(to_input(value)),
            None => drop(object.append(name, to_input(value))),
        }
    }
}

fn field(object: &CstObject, name: &str) -> Value {
    let written = object.get(name).and_then(|field| field.value());
    written.and_then(|value| value.to_string().parse().ok()).unwrap_or_default()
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
