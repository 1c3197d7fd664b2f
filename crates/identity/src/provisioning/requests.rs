//! SCIM's requests, for resources of either kind.

use cairn_core::{Caller, Error, GroupId, MemberId};
use cairn_policy::Action;
use cairn_scim::{Kind, Object, Result, Search};
use cairn_store::Reply;
use serde_json::Value;
use uuid::Uuid;

use super::{
    resource::{Change, Found, Resources},
    service::Provisioning,
};
use crate::directory::delete_group;

impl Provisioning {
    /// A page of the matches, and how many there are.
    pub async fn search_resources(
        &self,
        caller: &Caller,
        kinds: &[Kind],
        search: &Search,
    ) -> Result<(Vec<Value>, usize)> {
        self.read(caller, async |resources| {
            let mut found = Found { search, page: Vec::new(), total: 0 };
            for kind in kinds {
                match kind {
                    Kind::User => resources.search_users(&mut found).await?,
                    Kind::Group => resources
                        .groups(None)
                        .await?
                        .into_iter()
                        .for_each(|group| found.offer(group)),
                }
            }
            Ok((found.page, found.total))
        })
        .await
    }

    pub async fn resource(&self, caller: &Caller, kind: Kind, id: Uuid) -> Result<Value> {
        self.read(caller, async |resources| find(resources, kind, id).await).await
    }

    pub async fn create_resource(
        &self,
        caller: &Caller,
        kind: Kind,
        body: &Object,
    ) -> Result<Value> {
        let attributes = kind.read(body)?;
        self.change(caller, async |resources| {
            let id = match kind {
                Kind::User => resources.create_user(attributes).await?.0,
                Kind::Group => resources.create_group(&attributes).await?.0,
            };
            find(resources, kind, id).await
        })
        .await
    }

    pub async fn change_resource(
        &self,
        caller: &Caller,
        kind: Kind,
        id: Uuid,
        change: Change,
    ) -> Result<Value> {
        self.change(caller, async |resources| {
            match kind {
                Kind::User => resources.change_user(MemberId(id), change).await?,
                Kind::Group => resources.change_group(GroupId(id), change).await?,
            }
            find(resources, kind, id).await
        })
        .await
    }

    pub async fn delete_resource(&self, caller: &Caller, kind: Kind, id: Uuid) -> Result<()> {
        self.change(caller, async |resources| match kind {
            Kind::User => resources.remove_user(MemberId(id)).await,
            Kind::Group => Ok(delete_group(resources.tx, GroupId(id)).await?),
        })
        .await
    }

    async fn read<T>(
        &self,
        caller: &Caller,
        work: impl AsyncFnOnce(&mut Resources<'_>) -> Result<T>,
    ) -> Result<T> {
        self.organizations
            .read(caller, Action::Provision, async |tx| {
                Ok(work(&mut Resources { tx, base_url: self.scim_url() }).await)
            })
            .await?
    }

    async fn change<T: Reply>(
        &self,
        caller: &Caller,
        work: impl AsyncFnOnce(&mut Resources<'_>) -> Result<T>,
    ) -> Result<T> {
        // The kernel knows only Cairn's own errors, and rolls back for any.
        let mut refusal = None;
        let outcome = self
            .organizations
            .change(caller, Action::Provision, async |tx| {
                work(&mut Resources { tx, base_url: self.scim_url() }).await.map_err(|error| {
                    match error {
                        cairn_scim::Error::Service(error) => error,
                        refused => Error::Malformed(refusal.insert(refused).to_string()),
                    }
                })
            })
            .await;
        outcome.map_err(|error| refusal.unwrap_or(error.into()))
    }
}

async fn find(resources: &mut Resources<'_>, kind: Kind, id: Uuid) -> Result<Value> {
    match kind {
        Kind::User => resources.user(MemberId(id)).await,
        Kind::Group => resources.group(GroupId(id)).await,
    }
}
