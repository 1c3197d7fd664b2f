//! From an application's credential, or from the token of a run that it started, to a caller.

use cairn_core::{
    Acting, Actor, Caller, Error, Host, OrgId, Result,
    directory::{Agent, MemberStatus, Role},
};
use cairn_store::Holder;
use chrono::Utc;

use super::{
    service::SignIn,
    standing::{check_standing, still_valid, unknown},
};
use crate::hosted_run::{HostedRun, Whom};

impl SignIn {
    pub(super) async fn authenticate_run(&self, org: OrgId, sealed: &[u8]) -> Result<Caller> {
        self.look(org, async |tx| {
            let run = HostedRun::open(&self.keyring, tx, sealed).await?.ok_or_else(unknown)?;
            if run.expires_at <= Utc::now() {
                return Err(Error::unauthenticated("the token has expired"));
            }
            let starter = still_valid(tx.holder_by_id(run.starter).await?)?;
            let agent = hosted_by(&starter)?;
            let acting = match run.whom {
                Whom::Member(id, audience) => {
                    let member = tx.member(id).await?.ok_or_else(unknown)?;
                    Acting { audience, ..Acting::new(&member, Some(agent)) }
                }
                Whom::Subject(id) if tx.has_subject(agent.id, id).await? => {
                    Acting::subject(id, agent)
                }
                Whom::Subject(_) => {
                    return Err(Error::unauthenticated("its subject has been erased"));
                }
            };
            check_standing(&acting)?;
            Ok(Caller::new(org, Actor::Member(Acting { credential: Some(starter.id), ..acting })))
        })
        .await
    }
}

pub(super) fn host_of(holder: &Holder) -> Result<Host> {
    Ok(Host { agent: hosted_by(holder)?.id, credential: holder.id })
}

/// Whoever issued the credential has seen it, so it is worth no more than they are.
fn hosted_by(holder: &Holder) -> Result<&Agent> {
    if holder.member.status != MemberStatus::Active || holder.member.role == Role::Member {
        return Err(Error::unauthenticated(
            "whoever issued the hosted agent's credential is no longer an active admin; have an admin issue another",
        ));
    }
    match holder.agent.as_ref().filter(|agent| agent.hosted).ok_or_else(unknown)? {
        Agent { disabled: true, .. } => Err(Error::unauthenticated("the agent is disabled")),
        agent => Ok(agent),
    }
}
