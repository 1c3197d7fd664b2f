//! Short-lived credentials for one run of an agent.

use std::time::Duration;

use cairn_core::{
    Caller, Error, Result,
    directory::{CredentialKind, IssuedCredential, NewRun},
    input, limits,
};
use cairn_policy::Action;
use cairn_store::CredentialRow;

use super::{agents, credentials, service::Directory};

const DEFAULT_SECONDS: u32 = 900;

impl Directory {
    /// The run can do nothing that its starter could not, and ends if the starter's credential does.
    pub async fn start_run(&self, caller: &Caller, new: NewRun) -> Result<IssuedCredential> {
        self.organizations
            .change(caller, Action::Run, async |tx| {
                let starter = caller.require_member()?;
                let seconds = new.expires_in_seconds.unwrap_or(DEFAULT_SECONDS);
                let seconds =
                    input::within("expires_in_seconds", seconds, 1..=limits::RUN_SECONDS)?;
                if let Some(id) = starter.credential
                    && tx
                        .credential(id)
                        .await?
                        .is_some_and(|credential| credential.kind == CredentialKind::Run)
                {
                    return Err(Error::forbidden("nested_run", "a run cannot start another"));
                }
                let agent = match &new.agent {
                    Some(name) => agents::usable(tx, name, starter.member).await?,
                    None => starter.agent.ok_or_else(|| Error::invalid("agent", "is required"))?,
                };
                if starter.agent.is_some_and(|own| own != agent) {
                    return Err(Error::forbidden(
                        "person_only",
                        "an agent can start only its own runs",
                    ));
                }
                let row = CredentialRow {
                    agent: Some(agent),
                    parent: starter.credential,
                    audience: new.audience,
                    read_only: starter.read_only,
                    ..CredentialRow::personal(
                        CredentialKind::Run,
                        starter.member,
                        Duration::from_secs(seconds.into()),
                    )
                };
                credentials::issue(tx, &row, "run.start").await
            })
            .await
    }
}
