//! What a filter asks of metadata, as tests that Postgres can make.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{Error, Result};

const OPERATORS: &str = "$eq, $ne, $gt, $gte, $lt, $lte, $in, $nin and $exists";
const SIGNS: [(&str, &str); 4] = [("$gt", ">"), ("$gte", ">="), ("$lt", "<"), ("$lte", "<=")];

/// Metadata matches if it contains one of the objects, or has something at the JSON path.
#[derive(Debug, PartialEq, Serialize)]
pub struct Condition {
    objects: Vec<Value>,
    path: Option<String>,
    /// Whether it must match, or must not.
    wanted: bool,
}

impl Condition {
    /// All that a filter's `metadata` asks.
    pub fn all_in(filter: &Map<String, Value>) -> Result<Vec<Self>> {
        Field(Vec::new()).conditions_in(filter)
    }

    /// Metadata that meets it contains one of these, if there are any.
    pub fn one_of(&self) -> &[Value] {
        if self.wanted { &self.objects } else { &[] }
    }
}

/// The names that lead to a field.
struct Field<'a>(Vec<&'a str>);

impl<'a> Field<'a> {
    fn conditions_in(&self, asked: &'a Map<String, Value>) -> Result<Vec<Condition>> {
        let (mut all, mut bounds) = (Vec::new(), Vec::new());
        for (name, value) in asked {
            let inner = Field([&self.0[..], &[name]].concat());
            let invalid = |problem| inner.invalid(problem);
            let sign = SIGNS.iter().find(|(operator, _)| operator == name);
            match (sign, value) {
                _ if self.0.is_empty() && name.starts_with('$') && name != "$eq" => {
                    return Err(invalid(format!(
                        "is no field. A field is compared by {OPERATORS}"
                    )));
                }
                (Some((_, sign)), bound) => bounds.push(bounded(sign, bound).map_err(invalid)?),
                _ if name.starts_with('$') => {
                    all.extend(self.compared(name, value).map_err(invalid)?)
                }
                (_, Value::Object(fields)) if !fields.is_empty() => {
                    all.extend(inner.conditions_in(fields)?)
                }
                _ if holds_an_operator(value) => {
                    return Err(invalid(
                        "cannot compare inside a list; compare the field itself".into(),
                    ));
                }
                _ => all.extend(inner.equal_to(value)),
            }
        }
        // Together, so that of a list one value must be within them all.
        if !bounds.is_empty() {
            all.push(self.at_path(&format!(" ? ({})", bounds.join(" && ")), true));
        }
        Ok(all)
    }

    fn compared(&self, operator: &str, operand: &Value) -> Result<Vec<Condition>, String> {
        let condition = match (operator, operand) {
            ("$eq", _) => return Ok(self.equal_to(operand)),
            ("$ne", _) => self.any_of(spellings(operand), false),
            ("$in" | "$nin", Value::Array(values)) => {
                self.any_of(values.iter().flat_map(spellings).collect(), operator == "$in")
            }
            ("$in" | "$nin", _) => return Err("must be a list".into()),
            ("$exists", &Value::Bool(wanted)) => self.at_path("", wanted),
            ("$exists", _) => return Err("must be true or false".into()),
            _ => return Err(format!("is no operator. There are {OPERATORS}")),
        };
        Ok(vec![condition])
    }

    /// Each value of a list must be there.
    fn equal_to(&self, wanted: &Value) -> Vec<Condition> {
        match wanted {
            Value::Array(items) if !items.is_empty() && items.iter().all(is_plain) => {
                items.iter().flat_map(|item| self.equal_to(item)).collect()
            }
            _ => vec![self.any_of(spellings(wanted), true)],
        }
    }

    fn any_of(&self, values: Vec<Value>, wanted: bool) -> Condition {
        let placed = |value| self.0.iter().rfold(value, |inner, &name| json!({ name: inner }));
        Condition { objects: values.into_iter().map(placed).collect(), path: None, wanted }
    }

    /// A path quotes its texts as JSON does.
    fn at_path(&self, test: &str, wanted: bool) -> Condition {
        let steps = String::from_iter(self.0.iter().map(|name| format!(".{}", json!(name))));
        Condition { objects: Vec::new(), path: Some(format!("${steps}{test}")), wanted }
    }

    fn invalid(&self, problem: String) -> Error {
        Error::invalid(format!("metadata.{:.200}", self.0.join(".")), problem)
    }
}

/// A number is also compared with a text that holds one, as a CSV file gives it.
fn bounded(sign: &str, bound: &Value) -> Result<String, String> {
    match (&other_spelling(bound), bound) {
        (Some(Value::Number(number)), _) | (_, Value::Number(number)) => {
            Ok(format!("@.double() {sign} {number}"))
        }
        (_, Value::String(_)) => Ok(format!("@ {sign} {bound}")),
        _ => Err("must be a number or a text".into()),
    }
}

fn holds_an_operator(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(holds_an_operator),
        Value::Object(fields) => {
            fields.iter().any(|(name, inner)| name.starts_with('$') || holds_an_operator(inner))
        }
        _ => false,
    }
}

/// A value also matches in a list, and a number or a boolean as text.
fn spellings(wanted: &Value) -> Vec<Value> {
    if !is_plain(wanted) || wanted.is_null() {
        return vec![wanted.clone()];
    }
    other_spelling(wanted)
        .iter()
        .chain([wanted])
        .flat_map(|one| [one.clone(), json!([one])])
        .collect()
}

fn other_spelling(value: &Value) -> Option<Value> {
    match value {
        Value::String(text) => text.parse().ok().filter(|read: &Value| {
            (read.is_number() || read.is_boolean()) && format!("{read}") == *text
        }),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string().into()),
        _ => None,
    }
}

fn is_plain(value: &Value) -> bool {
    !value.is_object() && !value.is_array()
}
