//! Which resources a request asks for, and which of their attributes.

use cairn_core::limits;
use serde_json::{Value, json};

use crate::{Filter, Object, Result, field, filter::Path, items, refused};

const USUAL_COUNT: usize = 100;

pub struct Search {
    pub filter: Option<Filter>,
    pub skip: usize,
    pub count: usize,
}

impl Search {
    /// From a query string's parameters, or the body of a search.
    pub fn read(request: &Object) -> Result<Self> {
        let number = |name, default| -> Result<usize> {
            let Some(given) = field(request, name) else { return Ok(default) };
            let number = given.as_i64().or_else(|| given.as_str()?.parse().ok());
            let number = number
                .ok_or_else(|| refused("invalidValue", format!("{name} must be a whole number")))?;
            Ok(number.clamp(0, i32::MAX.into()) as usize)
        };
        let filter = field(request, "filter").filter(|filter| !filter.is_null());
        Ok(Self {
            filter: filter.map(|filter| filter.as_str().unwrap_or_default().parse()).transpose()?,
            skip: number("startIndex", 1)?.saturating_sub(1),
            count: number("count", USUAL_COUNT)?.min(limits::PAGE_ITEMS as usize),
        })
    }

    pub fn matches(&self, resource: &Value) -> bool {
        self.filter.as_ref().is_none_or(|filter| filter.matches(resource))
    }

    /// Whether the match with this number, counted from 0, is on the page.
    pub fn shows(&self, number: usize) -> bool {
        (self.skip..self.skip + self.count).contains(&number)
    }
}

pub fn list(page: Vec<Value>, skipped: usize, total: usize) -> Value {
    json!({
        "schemas": ["urn:ietf:params:scim:api:messages:2.0:ListResponse"],
        "totalResults": total,
        "startIndex": skipped + 1,
        "itemsPerPage": page.len(),
        "Resources": page,
    })
}

pub struct Projection {
    wanted: Vec<Path>,
    excluded: Vec<Path>,
}

impl Projection {
    pub fn read(request: &Object) -> Result<Self> {
        let paths = |name| -> Result<Vec<Path>> {
            let lists =
                field(request, name).map_or(&[][..], items).iter().filter_map(Value::as_str);
            let names: Vec<_> = lists
                .flat_map(|list| list.split(','))
                .filter(|name| !name.trim().is_empty())
                .collect();
            cairn_core::input::at_most(name, &names, limits::SCIM_OPERATIONS)?;
            names.into_iter().map(str::parse).collect()
        };
        Ok(Self { wanted: paths("attributes")?, excluded: paths("excludedAttributes")? })
    }

    pub fn apply(&self, mut resource: Value) -> Value {
        if let Value::Object(attributes) = &mut resource {
            attributes.retain(|name, value| {
                ["id", "schemas"].contains(&name.as_str()) || self.keeps(name, value)
            });
        }
        resource
    }

    /// Also takes the parts that are not wanted out of the value.
    fn keeps(&self, name: &str, value: &mut Value) -> bool {
        let shown = |part: Option<&str>| {
            let covers = |path: &Path| {
                let same_part =
                    |named: &String| part.is_some_and(|part| named.eq_ignore_ascii_case(part));
                path.attribute.eq_ignore_ascii_case(name)
                    && path.part.as_ref().is_none_or(same_part)
            };
            (self.wanted.is_empty() || self.wanted.iter().any(covers))
                && !self.excluded.iter().any(covers)
        };
        let trim = |value: &mut Value| match value {
            Value::Object(parts) => {
                parts.retain(|part, _| shown(Some(part)));
                !parts.is_empty()
            }
            _ => shown(None),
        };
        match value {
            Value::Array(list) => {
                list.retain_mut(trim);
                !list.is_empty()
            }
            one => trim(one),
        }
    }
}
