//! SCIM 2.0 (RFC 7643 and 7644) as Entra ID and Okta speak it. Pure: resources are JSON objects.

pub mod discovery;
mod filter;
mod parse;
mod patch;
mod query;
mod schema;

pub use filter::Filter;
pub use patch::patch;
pub use query::{Projection, Search, list};
pub use schema::Kind;
use serde_json::{Map, Value};

pub type Object = Map<String, Value>;
pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A bad request, with the protocol's word for it.
    #[error("{detail}")]
    Refused { scim_type: &'static str, detail: String },
    #[error(transparent)]
    Service(#[from] cairn_core::Error),
}

fn refused(scim_type: &'static str, detail: impl Into<String>) -> Error {
    Error::Refused { scim_type, detail: detail.into() }
}

/// Names in SCIM have no case.
fn field<'a>(object: &'a Object, name: &str) -> Option<&'a Value> {
    object.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

/// A list's items, or a lone value as a list of one.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}
