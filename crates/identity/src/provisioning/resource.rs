//! What users and groups have in common as resources.

use cairn_core::Error;
use cairn_scim::{Kind, Object, Result, Search};
use cairn_store::Tx;
use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::{Value, json};
use uuid::Uuid;

/// A request's body, as PUT or as PATCH means it.
pub enum Change {
    Replace(Object),
    Patch(Object),
}

/// What the functions of both kinds work with.
pub(super) struct Resources<'a> {
    pub tx: &'a mut Tx,
    pub base_url: &'a str,
}

impl Resources<'_> {
    pub fn location(&self, kind: Kind, id: Uuid) -> String {
        format!("{}{}/{id}", self.base_url, kind.endpoint())
    }

    /// Adds what every resource has to its attributes, and drops those that are unassigned.
    pub fn present(
        &self,
        kind: Kind,
        id: Uuid,
        created: DateTime<Utc>,
        mut resource: Value,
    ) -> Value {
        resource["schemas"] = json!([kind.urn()]);
        resource["id"] = json!(id);
        resource["meta"] = json!({
            "resourceType": kind.name(),
            "created": created.to_rfc3339_opts(SecondsFormat::Secs, true),
            "location": self.location(kind, id),
        });
        if let Value::Object(attributes) = &mut resource {
            attributes.retain(|_, value| !cairn_scim::items(value).is_empty());
        }
        resource
    }
}

impl Change {
    /// The attributes that the resource is to have. A large group takes long, so it has a thread of its own.
    pub(super) async fn applied_to(self, kind: Kind, resource: Value) -> Result<Object> {
        let applied = tokio::task::spawn_blocking(move || match self {
            Self::Replace(body) => kind.read(&body),
            Self::Patch(body) => {
                cairn_scim::patch(kind, resource.as_object().unwrap_or(&Object::new()), &body)
            }
        });
        applied.await.map_err(Error::internal)?
    }
}

pub(super) struct Found<'a> {
    pub search: &'a Search,
    pub page: Vec<Value>,
    pub total: usize,
}

impl Found<'_> {
    pub fn offer(&mut self, resource: Value) {
        if self.search.matches(&resource) {
            self.page.extend(self.search.shows(self.total).then_some(resource));
            self.total += 1;
        }
    }
}

pub(super) fn text<'a>(attributes: &'a Object, name: &str) -> Option<&'a str> {
    attributes.get(name)?.as_str()
}
