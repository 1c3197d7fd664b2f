//! The attributes that Cairn keeps. Providers send many more, passwords among them, which are dropped.

use cairn_core::{input, limits};
use serde_json::Value;

use crate::{Object, Result, field, items, refused};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    User,
    Group,
}

pub(crate) struct Attribute {
    pub name: &'static str,
    pub shape: Shape,
    pub required: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Text,
    Boolean,
    UserReference,
    Complex(&'static [Attribute]),
    /// Of complex values, with the most that it may hold.
    List(&'static [Attribute], usize),
}

const fn optional(name: &'static str, shape: Shape) -> Attribute {
    Attribute { name, shape, required: false }
}

const fn text(name: &'static str) -> Attribute {
    optional(name, Shape::Text)
}

const NAME: &[Attribute] = &[text("formatted"), text("givenName"), text("familyName")];
const EMAIL: &[Attribute] = &[text("value"), text("type"), optional("primary", Shape::Boolean)];
const MEMBER: &[Attribute] = &[text("value"), optional("$ref", Shape::UserReference)];

const USER: &[Attribute] = &[
    Attribute { required: true, ..text("userName") },
    text("externalId"),
    text("displayName"),
    optional("name", Shape::Complex(NAME)),
    optional("emails", Shape::List(EMAIL, limits::SCIM_EMAILS)),
    optional("active", Shape::Boolean),
];

const GROUP: &[Attribute] = &[
    Attribute { required: true, ..text("displayName") },
    text("externalId"),
    optional("members", Shape::List(MEMBER, limits::SCIM_GROUP_MEMBERS)),
];

impl Kind {
    pub const ALL: [Self; 2] = [Self::User, Self::Group];

    pub fn name(self) -> &'static str {
        match self {
            Self::User => "User",
            Self::Group => "Group",
        }
    }

    pub fn urn(self) -> String {
        format!("urn:ietf:params:scim:schemas:core:2.0:{}", self.name())
    }

    pub fn endpoint(self) -> String {
        format!("/{}s", self.name())
    }

    pub(crate) fn attributes(self) -> &'static [Attribute] {
        match self {
            Self::User => USER,
            Self::Group => GROUP,
        }
    }

    /// What a provider may set of a resource, checked, and under the schema's own names.
    pub fn read(self, resource: &Object) -> Result<Object> {
        read_object(self.attributes(), resource)
    }
}

pub(crate) fn find(attributes: &'static [Attribute], name: &str) -> Option<&'static Attribute> {
    attributes.iter().find(|attribute| attribute.name.eq_ignore_ascii_case(name))
}

impl Attribute {
    pub fn parts(&self) -> &'static [Attribute] {
        match self.shape {
            Shape::Complex(parts) | Shape::List(parts, _) => parts,
            _ => &[],
        }
    }

    /// `None` for what SCIM counts as unassigned.
    pub fn read(&self, value: &Value) -> Result<Option<Value>> {
        let must_be = |what| refused("invalidValue", format!("{} must be {what}", self.name));
        let complex = |value: &Value| {
            let object = value.as_object().ok_or_else(|| must_be("an object"))?;
            let object = read_object(self.parts(), object)?;
            Ok((!object.is_empty()).then_some(Value::Object(object)))
        };
        Ok(match (self.shape, value) {
            (_, Value::Null) => None,
            (Shape::Text, Value::String(text)) if text.trim().is_empty() => None,
            (Shape::Text | Shape::UserReference, Value::String(text)) => {
                Some(input::line(self.name, text, limits::KEY_CHARS)?.into())
            }
            (Shape::Text | Shape::UserReference, _) => return Err(must_be("a string")),
            (Shape::Boolean, Value::Bool(_)) => Some(value.clone()),
            // Entra sends "False".
            (Shape::Boolean, _) => {
                let word = value.as_str().and_then(|word| word.to_lowercase().parse().ok());
                Some(Value::Bool(word.ok_or_else(|| must_be("true or false"))?))
            }
            (Shape::Complex(_), _) => complex(value)?,
            (Shape::List(_, most), _) => {
                input::at_most(self.name, items(value), most)?;
                let list: Vec<_> = items(value)
                    .iter()
                    .filter_map(|item| complex(item).transpose())
                    .collect::<Result<_>>()?;
                (!list.is_empty()).then(|| list.into())
            }
        })
    }
}

fn read_object(attributes: &[Attribute], given: &Object) -> Result<Object> {
    let mut known = Object::new();
    for attribute in attributes {
        match attribute.read(field(given, attribute.name).unwrap_or(&Value::Null))? {
            Some(value) => drop(known.insert(attribute.name.into(), value)),
            None if attribute.required => {
                return Err(refused("invalidValue", format!("{} is required", attribute.name)));
            }
            None => {}
        }
    }
    Ok(known)
}
