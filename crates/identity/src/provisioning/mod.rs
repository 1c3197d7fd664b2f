//! Members and groups as SCIM resources, which an organization's identity provider manages.

mod groups;
mod tokens;
mod users;

use cairn_core::{Caller, GroupId, MemberId};
use cairn_policy::Action;
use cairn_scim::{Kind, Object, Result, Search};
use cairn_store::Tx;
use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::Identity;

/// A request's body, as PUT or as PATCH means it.
pub enum Change<'a> {
    Replace(&'a Object),
    Patch(&'a Object),
}

/// What the functions of both kinds work with.
struct Directory {
    tx: Tx,
    base: String,
}

impl Identity {
    pub fn scim_url(&self) -> String {
        self.url("/scim/v2")
    }

    /// A page of the matches, and how many there are.
    pub async fn search_resources(
        &self,
        caller: &Caller,
        kinds: &[Kind],
        search: &Search,
    ) -> Result<(Vec<Value>, usize)> {
        let (mut directory, mut found) =
            (self.directory(caller).await?, Found { search, page: Vec::new(), total: 0 });
        for kind in kinds {
            match kind {
                Kind::User => directory.search_users(&mut found).await?,
                Kind::Group => {
                    directory.groups(None).await?.into_iter().for_each(|group| found.offer(group))
                }
            }
        }
        Ok((found.page, found.total))
    }

    pub async fn resource(&self, caller: &Caller, kind: Kind, id: Uuid) -> Result<Value> {
        self.directory(caller).await?.resource(kind, id).await
    }

    pub async fn create_resource(
        &self,
        caller: &Caller,
        kind: Kind,
        body: &Object,
    ) -> Result<Value> {
        let (mut directory, attributes) = (self.directory(caller).await?, kind.read(body)?);
        let id = match kind {
            Kind::User => directory.create_user(attributes).await?.0,
            Kind::Group => directory.create_group(&attributes).await?.0,
        };
        directory.commit(kind, id).await
    }

    pub async fn change_resource(
        &self,
        caller: &Caller,
        kind: Kind,
        id: Uuid,
        change: Change<'_>,
    ) -> Result<Value> {
        let mut directory = self.directory(caller).await?;
        match kind {
            Kind::User => directory.change_user(MemberId(id), change).await?,
            Kind::Group => directory.change_group(GroupId(id), change).await?,
        }
        directory.commit(kind, id).await
    }

    pub async fn delete_resource(&self, caller: &Caller, kind: Kind, id: Uuid) -> Result<()> {
        let mut directory = self.directory(caller).await?;
        match kind {
            Kind::User => directory.remove_user(MemberId(id)).await?,
            Kind::Group => crate::groups::delete(&mut directory.tx, GroupId(id)).await?,
        }
        Ok(directory.tx.commit().await?)
    }

    async fn directory(&self, caller: &Caller) -> Result<Directory> {
        Ok(Directory { tx: self.begin(caller, Action::Provision).await?, base: self.scim_url() })
    }
}

impl Directory {
    async fn resource(&mut self, kind: Kind, id: Uuid) -> Result<Value> {
        match kind {
            Kind::User => self.user(MemberId(id)).await,
            Kind::Group => self.group(GroupId(id)).await,
        }
    }

    async fn commit(mut self, kind: Kind, id: Uuid) -> Result<Value> {
        let resource = self.resource(kind, id).await?;
        self.tx.commit().await?;
        Ok(resource)
    }

    fn location(&self, kind: Kind, id: Uuid) -> String {
        format!("{}{}/{id}", self.base, kind.endpoint())
    }

    /// Adds what every resource has to its attributes, and drops those that are unassigned.
    fn present(&self, kind: Kind, id: Uuid, created: DateTime<Utc>, mut resource: Value) -> Value {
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

impl Change<'_> {
    /// The attributes that the resource is to have.
    fn applied_to(&self, kind: Kind, resource: &Value) -> Result<Object> {
        match self {
            Self::Replace(body) => kind.read(body),
            Self::Patch(body) => {
                cairn_scim::patch(kind, resource.as_object().unwrap_or(&Object::new()), body)
            }
        }
    }
}

struct Found<'a> {
    search: &'a Search,
    page: Vec<Value>,
    total: usize,
}

impl Found<'_> {
    fn offer(&mut self, resource: Value) {
        if self.search.matches(&resource) {
            self.page.extend(self.search.shows(self.total).then_some(resource));
            self.total += 1;
        }
    }
}

fn text<'a>(attributes: &'a Object, name: &str) -> Option<&'a str> {
    attributes.get(name)?.as_str()
}
