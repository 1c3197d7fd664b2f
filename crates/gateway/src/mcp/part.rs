//! A tool's arguments and results are parts of the REST API's own types, so that a field has one
//! type and one reader on both.

use std::collections::HashMap;

use cairn_core::Result;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use crate::extract;

/// Which of a type's fields a tool has.
pub enum Fields {
    Only(&'static [&'static str]),
    /// A field that is added to the type is added to the tool.
    AllBut(&'static [&'static str]),
}

impl Fields {
    fn has(&self, name: &str) -> bool {
        match self {
            Self::Only(names) => names.contains(&name),
            Self::AllBut(names) => !names.contains(&name),
        }
    }
}

/// Declares the part of a reply that a tool shows, as in `shown!(Titled: Document, Only [id, title])`.
macro_rules! shown {
    ($name:ident: $whole:ty, $($rest:tt)*) => {
        #[derive(serde::Serialize)]
        pub struct $name(serde_json::Map<String, serde_json::Value>);

        impl From<&$whole> for $name {
            fn from(whole: &$whole) -> Self {
                Self($crate::mcp::part::pick(whole, &Self::FIELDS))
            }
        }

        $crate::mcp::part::described!($name: $whole, $($rest)*);
    };
}

/// The same for a request. Pairs after the list say in other words what a model should pass.
macro_rules! taken {
    ($name:ident: $whole:ty, $($rest:tt)*) => {
        #[derive(serde::Deserialize)]
        pub struct $name(serde_json::Map<String, serde_json::Value>);

        impl $name {
            pub fn read(self) -> cairn_core::Result<$whole> {
                $crate::mcp::part::read(self.0, &Self::FIELDS)
            }
        }

        $crate::mcp::part::described!($name: $whole, $($rest)*);
    };
}

macro_rules! described {
    ($name:ident: $whole:ty, $which:ident [$($field:ident),*] $(, $reworded:ident: $words:literal)* $(,)?) => {
        impl $name {
            const FIELDS: $crate::mcp::part::Fields = $crate::mcp::part::Fields::$which(&[$(stringify!($field)),*]);
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                $crate::mcp::part::schema::<$whole>(&Self::FIELDS, &[$((stringify!($reworded), $words)),*])
            }
        }
    };
}

pub(super) use {described, shown, taken};

pub fn pick(whole: &impl Serialize, fields: &Fields) -> Map<String, Value> {
    let Value::Object(mut part) = json!(whole) else { return Map::new() };
    part.retain(|name, value| fields.has(name) && !value.is_null());
    part
}

pub fn read<T: DeserializeOwned>(mut given: Map<String, Value>, fields: &Fields) -> Result<T> {
    given.retain(|_, value| !value.is_null());
    match given.keys().find(|name| !fields.has(name)) {
        Some(name) => {
            Err(cairn_core::Error::invalid(format!("{name:.100}"), "is an unknown field"))
        }
        None => extract::from_value(given.into()),
    }
}

pub fn schema<T: ToSchema>(fields: &Fields, reworded: &[(&str, &str)]) -> schemars::Schema {
    let mut components = Vec::new();
    T::schemas(&mut components);
    let components = components.into_iter().map(|(name, schema)| (name, json!(schema))).collect();
    let whole = inlined(json!(T::schema()), &components);
    let mut properties = whole["properties"].as_object().cloned().unwrap_or_default();
    properties.retain(|name, _| fields.has(name));
    for (name, words) in reworded {
        properties.get_mut(*name).into_iter().for_each(|field| field["description"] = json!(words));
    }
    let required = whole["required"].as_array().into_iter().flatten();
    let required =
        Vec::from_iter(required.filter_map(Value::as_str).filter(|name| fields.has(name)));
    schemars::json_schema!({ "type": "object", "properties": properties, "required": required })
}

/// With no references and no unions with null. Enumerations are left open, since they may gain values.
fn inlined(schema: Value, components: &HashMap<String, Value>) -> Value {
    let Value::Object(mut schema) = schema else { return schema };
    let referred =
        schema.get("$ref").and_then(|target| components.get(target.as_str()?.rsplit('/').next()?));
    let not_null = schema
        .get("oneOf")
        .and_then(|all| all.as_array()?.iter().find(|one| one["type"] != "null"));
    if let Some(target) = referred.or(not_null) {
        let mut target = inlined(target.clone(), components);
        schema.remove("description").into_iter().for_each(|words| target["description"] = words);
        return target;
    }
    schema.retain(|keyword, _| !matches!(keyword.as_str(), "enum" | "example" | "examples"));
    // Said outright, for clients that would take an object with no properties for an empty one.
    if schema.get("type").is_some_and(|name| name.to_string().contains("object"))
        && !schema.contains_key("properties")
    {
        schema.insert("additionalProperties".into(), true.into());
    }
    let inline = |inner: &mut Value| *inner = inlined(inner.take(), components);
    schema.get_mut("items").into_iter().for_each(inline);
    schema
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(Map::values_mut)
        .for_each(inline);
    schema.into()
}
