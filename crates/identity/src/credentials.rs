use std::time::Duration;

use cairn_core::{
    AgentId, Caller, CredentialId, Error, MemberId, Result,
    audit::NewEvent,
    directory::{Credential, IssuedCredential, NewCredential},
    input, limits,
};
use cairn_policy::Action;
use cairn_store::{Tx, directory::CredentialRow};
use serde_json::json;

use crate::{Identity, token::Token};

const DEFAULT_DAYS: u32 = 90;

impl Identity {
    pub async fn issue_credential(
        &self,
        caller: &Caller,
        member: MemberId,
        new: NewCredential,
    ) -> Result<IssuedCredential> {
        let days = new.expires_in_days.unwrap_or(DEFAULT_DAYS);
        let days = input::within("expires_in_days", days, 1..=limits::CREDENTIAL_DAYS)?;
        let name = input::optional_line("name", new.name, limits::KEY_CHARS)?;

        let mut tx = self.begin(caller, Action::Manage).await?;
        let agent = match new.agent {
            Some(name) => Some(find_or_register_agent(&mut tx, &name).await?),
            None => None,
        };
        let token = Token::generate(caller.org)?;
        let row = CredentialRow {
            member,
            agent,
            secret_hash: &token.hash(),
            name: name.as_deref(),
            read_only: new.read_only,
            lifetime: Duration::from_hours(24) * days,
        };
        let credential = tx.insert_credential(row).await?;
        let detail = json!({ "member": member, "agent": agent, "read_only": new.read_only });
        tx.record(NewEvent::new("credential.issue").on(credential.id.0).with(detail)).await?;
        tx.commit().await?;
        Ok(IssuedCredential { token: token.reveal(), credential })
    }

    pub async fn credentials(&self, caller: &Caller, member: MemberId) -> Result<Vec<Credential>> {
        self.begin(caller, Action::Read).await?.credentials_of(member).await
    }

    pub async fn revoke_credential(&self, caller: &Caller, id: CredentialId) -> Result<Credential> {
        let mut tx = self.begin(caller, Action::Manage).await?;
        let credential = tx.revoke_credential(id).await?.ok_or(Error::NotFound("credential"))?;
        tx.record(NewEvent::new("credential.revoke").on(id.0)).await?;
        tx.commit().await?;
        Ok(credential)
    }
}

async fn find_or_register_agent(tx: &mut Tx, name: &str) -> Result<AgentId> {
    let name = input::name("agent", name)?;
    if let Some(agent) = tx.insert_agent(&name).await? {
        tx.record(NewEvent::new("agent.register").on(agent.id.0)).await?;
    }
    Ok(tx.agent_by_name(&name).await?.ok_or(Error::NotFound("agent"))?.id)
}
