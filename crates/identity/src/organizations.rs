//! Creating organizations, and their keys and quotas.

use cairn_core::{
    Actor, Caller, Error, OrgId, Result,
    audit::NewEvent,
    directory::{
        Agent, BUILT_IN_AGENT, CreatedOrganization, NewOrganization, Organization, Role,
        SpaceQuota, Storage,
    },
    input, limits,
};
use cairn_policy::Action;
use serde_json::json;

use crate::{Identity, members};

impl Identity {
    /// For the operator, whose credential is the database's address.
    pub async fn create_organization(
        &self,
        new: NewOrganization,
        owner_email: &str,
    ) -> Result<Organization> {
        let slug = input::name("slug", &new.slug)?;
        let name = input::optional_line("name", new.name, limits::KEY_CHARS)?
            .unwrap_or_else(|| slug.clone());
        let mut tx =
            self.begin(&Caller::new(OrgId::generate(), Actor::Operator), Action::Manage).await?;
        let taken =
            || Error::conflict("slug_taken", format!("an organization named {slug} exists"));
        let organization = tx.insert_organization(&slug, &name).await?.ok_or_else(taken)?;

        self.keyring.create(&mut tx).await?;
        self.start_chain(&mut tx).await?;
        tx.record(NewEvent::new("organization.create").on(organization.id.0)).await?;
        tx.set_organization_quota(self.settings.storage_quota_bytes).await?;
        tx.insert_agent(&Agent::named(BUILT_IN_AGENT)?).await?;
        members::insert(&mut tx, &members::active(owner_email, Role::Owner)?).await?;
        tx.commit().await?;
        Ok(organization)
    }

    /// For anyone who is signed in, where the operator allows it. They become its owner.
    pub async fn found_organization(
        &self,
        caller: &Caller,
        new: NewOrganization,
    ) -> Result<CreatedOrganization> {
        self.require(caller, Action::Write)?;
        let founder = self.me(caller).await?.member;
        if !self.settings.open_org_creation || founder.service_account {
            return Err(Error::forbidden(
                "operator_only",
                "only the operator creates organizations on this server",
            ));
        }
        let organization = self.create_organization(new, &founder.email).await?;
        let link =
            self.recover(&Caller::new(organization.id, Actor::Operator), &founder.email).await?;

        let mut tx = self.store.begin(caller).await?;
        tx.record(NewEvent::new("organization.found").on(organization.id.0)).await?;
        tx.commit().await?;
        Ok(CreatedOrganization { organization, link })
    }

    pub async fn organizations(&self) -> Result<Vec<Organization>> {
        self.store.organizations().await
    }

    pub async fn operator(&self, slug: &str) -> Result<Caller> {
        let organization = self.store.organization_by_slug(&input::name("slug", slug)?).await?;
        Ok(Caller::new(organization.ok_or(Error::NotFound("organization"))?.id, Actor::Operator))
    }

    /// Generates a master key for an empty database, and otherwise makes sure that it is the right one.
    pub async fn check_master_key(&self) -> Result<()> {
        let Some(any) = self.organizations().await?.pop() else {
            return self.keyring.master().ensure();
        };
        self.keyring.audit_key(&mut self.begin_anonymous(any.id).await?).await.map(drop)
    }

    /// Gives every organization a new data key, encrypts its secrets under that, and wraps its
    /// keys by the current master key. Returns how many organizations there were.
    pub async fn rotate_keys(&self, new_master_key: bool) -> Result<usize> {
        if new_master_key {
            self.keyring.master().add_new()?;
        }
        let organizations = self.organizations().await?;
        for organization in &organizations {
            let mut tx =
                self.begin(&Caller::new(organization.id, Actor::Operator), Action::Manage).await?;
            self.keyring.rotate(&mut tx).await?;
            self.reencrypt_client_secret(&mut tx).await?;
            tx.record(NewEvent::new("keys.rotate")).await?;
            tx.commit().await?;
        }
        Ok(organizations.len())
    }

    pub async fn storage(&self, caller: &Caller) -> Result<Storage> {
        self.begin(caller, Action::Inspect).await?.storage().await
    }

    pub async fn set_space_quota(&self, caller: &Caller, quota: SpaceQuota) -> Result<Storage> {
        let mut tx = self.begin(caller, Action::Manage).await?;
        let bytes = quota
            .space_quota_bytes
            .map(|bytes| input::within("space_quota_bytes", bytes, 0..=i64::MAX))
            .transpose()?;
        tx.set_space_quota(bytes).await?;
        tx.record(NewEvent::new("quota.set").with(json!({ "space_quota_bytes": bytes }))).await?;
        let storage = tx.storage().await?;
        tx.commit().await?;
        Ok(storage)
    }

    /// For the operator.
    pub async fn set_organization_quota(&self, slug: &str, bytes: Option<i64>) -> Result<()> {
        let mut tx = self.begin(&self.operator(slug).await?, Action::Manage).await?;
        tx.set_organization_quota(bytes).await?;
        tx.record(NewEvent::new("quota.set").with(json!({ "quota_bytes": bytes }))).await?;
        tx.commit().await
    }
}
