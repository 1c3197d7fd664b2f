//! Hosted agents: their credentials and their use for admins, and their subjects for the application.

use cairn_core::{
    AgentId, Caller, Error, Page, PageRequest, Result,
    directory::{Credential, CredentialKind, IssuedCredential},
    hosting::{HostedUse, NewHostCredential, Subject},
    input, limits,
};
use cairn_policy::Action;
use cairn_store::{CredentialRow, Tx};

use super::{credentials, service::Directory};

const DEFAULT_DAYS: u32 = 365;

impl Directory {
    /// It works for as long as its issuer is an active admin.
    pub async fn issue_host_credential(
        &self,
        caller: &Caller,
        agent: AgentId,
        new: NewHostCredential,
    ) -> Result<IssuedCredential> {
        self.organizations
            .change(caller, Action::Manage, async |tx| {
                let issuer = caller.require_member()?.member;
                require_hosted(tx, agent).await?;
                let lifetime = credentials::lifetime(new.expires_in_days.unwrap_or(DEFAULT_DAYS))?;
                credentials::check_room(tx, issuer).await?;
                let row = CredentialRow {
                    agent: Some(agent),
                    name: input::optional_line("name", new.name, limits::KEY_CHARS)?,
                    renews: new.renews,
                    makers: tx.makers(caller.credential()).await?,
                    ..CredentialRow::personal(CredentialKind::Host, issuer, lifetime)
                };
                credentials::issue(tx, &row, "credential.issue").await
            })
            .await
    }

    pub async fn host_credentials(
        &self,
        caller: &Caller,
        agent: AgentId,
    ) -> Result<Vec<Credential>> {
        self.organizations
            .read(caller, Action::Inspect, async |tx| {
                require_hosted(tx, agent).await?;
                tx.host_credentials(agent).await
            })
            .await
    }

    /// Cairn itself counts, so that the admin gains no sight of the spaces.
    pub async fn hosted_use(&self, caller: &Caller, agent: AgentId) -> Result<HostedUse> {
        self.organizations.require(caller, Action::Inspect)?;
        self.organizations
            .read(&Caller::cairn(caller.org), None, async |tx| {
                require_hosted(tx, agent).await?;
                tx.hosted_use(agent).await
            })
            .await
    }

    pub async fn subjects(&self, caller: &Caller, page: &PageRequest) -> Result<Page<Subject>> {
        self.organizations
            .read(caller, Action::Host, async |tx| {
                let after = input::optional_line("cursor", page.cursor()?, limits::KEY_CHARS)?;
                let found = tx.subjects(&after.unwrap_or_default(), page.limit()? + 1).await?;
                Ok(Page::new(found, page.limit()?, |last| last.subject.clone()))
            })
            .await
    }
}

async fn require_hosted(tx: &mut Tx, id: AgentId) -> Result<()> {
    if tx.agent(id).await?.ok_or(Error::NotFound("agent"))?.hosted {
        return Ok(());
    }
    let message = "the agent is not hosted, and cannot become so; register another with `hosted`";
    Err(Error::conflict("not_hosted", message))
}
