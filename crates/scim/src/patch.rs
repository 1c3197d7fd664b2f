//! PATCH.

use std::collections::HashSet;

use cairn_core::{input, limits};
use serde_json::{Value, json};

use crate::{
    Filter, Kind, Object, Result, field,
    filter::{Operator, Path},
    items, refused,
    schema::{self, Attribute, Shape},
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Op {
    Add,
    Replace,
    Remove,
}

/// The attributes of a resource after all of a request's operations.
pub fn patch(kind: Kind, resource: &Object, request: &Object) -> Result<Object> {
    let malformed = |detail| refused("invalidSyntax", detail);
    let operations =
        field(request, "Operations").ok_or_else(|| malformed("Operations is required"))?;
    input::at_most("Operations", items(operations), limits::SCIM_OPERATIONS)?;
    let mut resource = kind.read(resource)?;
    for operation in items(operations) {
        let given = |name| {
            operation.as_object().and_then(|fields| field(fields, name)).unwrap_or(&Value::Null)
        };
        let op = match given("op").as_str().map(str::to_lowercase).as_deref() {
            Some("add") => Op::Add,
            Some("replace") => Op::Replace,
            Some("remove") => Op::Remove,
            _ => return Err(malformed("op must be add, replace or remove")),
        };
        match (given("path"), given("value")) {
            (Value::String(path), _) if ["id", "meta"].contains(&path.as_str()) => {
                return Err(refused("mutability", format!("{path} is read-only")));
            }
            (Value::String(path), value) => apply(kind, &mut resource, op, &path.parse()?, value)?,
            _ if op == Op::Remove => return Err(refused("noTarget", "remove needs a path")),
            (Value::Null, Value::Object(values)) => {
                input::at_most("value", &Vec::from_iter(values), limits::SCIM_OPERATIONS)?;
                for (path, value) in values {
                    apply(kind, &mut resource, op, &path.parse()?, value)?;
                }
            }
            _ => return Err(malformed("an operation needs a path, or an object as its value")),
        }
    }
    kind.read(&resource)
}

fn apply(kind: Kind, resource: &mut Object, op: Op, path: &Path, given: &Value) -> Result<()> {
    let Some(attribute) = schema::find(kind.attributes(), &path.attribute) else { return Ok(()) };
    if attribute.required && (op == Op::Remove || given.is_null()) {
        return Err(refused("mutability", format!("{} is required", attribute.name)));
    }
    let value = if op == Op::Remove { &Value::Null } else { given };
    let slot = resource.entry(attribute.name).or_insert(Value::Null);
    match attribute.shape {
        Shape::List(..) => {
            let mut list = if let Value::Array(list) = slot.take() { list } else { Vec::new() };
            let has_primary = schema::find(attribute.parts(), "primary").is_some();
            let was_primary = has_primary
                .then(|| list.iter().find(|item| item["primary"] == true).cloned())
                .flatten();
            match (&path.filter, &path.part) {
                (None, None) => change_list(attribute, &mut list, op, given)?,
                _ => change_selected(attribute, &mut list, path, value)?,
            }
            if has_primary
                && list.iter().filter(|item| item["primary"] == true).count() > 1
                && let Some(former) =
                    list.iter_mut().find(|item| Some(&**item) == was_primary.as_ref())
            {
                former["primary"] = false.into();
            }
            *slot = list.into();
        }
        _ if path.filter.is_some() => {
            return Err(refused("invalidPath", format!("{} is not a list", attribute.name)));
        }
        Shape::Complex(_) => merge(attribute, slot, path, value)?,
        _ => *slot = attribute.read(value)?.unwrap_or_default(),
    }
    Ok(())
}

fn change_list(attribute: &Attribute, list: &mut Vec<Value>, op: Op, given: &Value) -> Result<()> {
    let named = attribute.read(given)?.unwrap_or_default();
    match op {
        Op::Replace => *list = items(&named).to_vec(),
        Op::Add => {
            let is_new = |item: &&Value| !list.contains(item);
            // Providers add a group's members all at once, or each in an operation of its own.
            let new: Vec<Value> = match items(&named) {
                one @ [_] => one.iter().filter(is_new).cloned().collect(),
                many => {
                    let held: HashSet<&Value> = list.iter().collect();
                    many.iter().filter(|item| !held.contains(item)).cloned().collect()
                }
            };
            list.extend(new);
        }
        Op::Remove if given.is_null() => list.clear(),
        // Entra names whom to remove in the value, where the RFC has a filter.
        Op::Remove => {
            let key = |item: &Value| item["value"].as_str().map(str::to_lowercase);
            let leaving: HashSet<_> = items(&named).iter().map(key).collect();
            list.retain(|item| !leaving.contains(&key(item)));
        }
    }
    Ok(())
}

fn change_selected(
    attribute: &Attribute,
    list: &mut Vec<Value>,
    path: &Path,
    value: &Value,
) -> Result<()> {
    if !value.is_null() && !list.iter().any(|item| path.selects(item)) {
        list.push(match path.filter.as_deref() {
            None => json!({}),
            // Entra sets `emails[type eq "work"].value` whether or not there is such an address.
            Some(Filter::Compare(key, Operator::Equal, wanted)) => {
                json!({ &key.attribute: wanted })
            }
            Some(_) => return Err(refused("noTarget", "the path matches nothing")),
        });
    }
    for item in list.iter_mut().filter(|item| path.selects(item)) {
        merge(attribute, item, path, value)?;
    }
    list.retain(|item| !item.is_null());
    Ok(())
}

/// Sets the part of a complex value that the path names or, if it names none, the parts given.
fn merge(attribute: &Attribute, complex: &mut Value, path: &Path, value: &Value) -> Result<()> {
    let parts = match (&path.part, value) {
        (Some(part), _) => vec![(part, value)],
        (None, Value::Object(parts)) => parts.iter().collect(),
        (None, Value::Null) => {
            *complex = Value::Null;
            return Ok(());
        }
        (None, _) => {
            return Err(refused("invalidValue", format!("{} must be an object", attribute.name)));
        }
    };
    for (name, value) in parts {
        if let Some(part) = schema::find(attribute.parts(), name) {
            complex[part.name] = part.read(value)?.unwrap_or_default();
        }
    }
    Ok(())
}
