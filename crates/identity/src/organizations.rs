use cairn_core::{
    Actor, Caller, Error, OrgId, Result,
    audit::NewEvent,
    directory::{BUILT_IN_AGENT, Organization, Role},
    input,
};
use cairn_policy::Action;

use crate::{Identity, members::add_active_member};

/// What the operator does. Holding the database's address is the operator's credential.
impl Identity {
    pub async fn create_organization(&self, slug: &str, owner_email: &str) -> Result<Organization> {
        let slug = input::name("slug", slug)?;
        let operator = Caller::new(OrgId::generate(), Actor::Operator);
        let mut tx = self.begin(&operator, Action::Manage).await?;
        let taken =
            || Error::conflict("slug_taken", format!("an organization named {slug} exists"));
        let organization = tx.insert_organization(&slug, &slug).await?.ok_or_else(taken)?;
        tx.record(NewEvent::new("organization.create").on(organization.id.0)).await?;
        tx.insert_agent(BUILT_IN_AGENT).await?;
        add_active_member(&mut tx, owner_email, Role::Owner).await?;
        tx.commit().await?;
        Ok(organization)
    }

    pub async fn organizations(&self) -> Result<Vec<Organization>> {
        self.store.organizations().await
    }

    pub async fn operator(&self, slug: &str) -> Result<Caller> {
        let organization = self.store.organization_by_slug(&input::name("slug", slug)?).await?;
        Ok(Caller::new(organization.ok_or(Error::NotFound("organization"))?.id, Actor::Operator))
    }
}
