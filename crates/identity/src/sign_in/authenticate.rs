//! Turns a credential into a [`Caller`]. Nothing is cached, so a revocation holds from the next
//! request on every server.

use cairn_core::{
    Acting, Actor, Caller, Error, Result,
    directory::{BUILT_IN_AGENT, CredentialKind, Me, MemberStatus},
};
use cairn_store::{Holder, Tx};

use super::{
    hosted::host_of,
    service::SignIn,
    standing::{acting_of, still_valid, unknown},
};
use crate::{hosted_run::HostedRun, token::Token};

pub struct McpCaller {
    pub caller: Caller,
    /// Its client can go back to the person for more access.
    pub by_oauth: bool,
}

impl SignIn {
    /// A token of Cairn's own, or a JWT from an organization's provider.
    pub async fn authenticate_bearer(&self, token: &str) -> Result<Caller> {
        match self.authenticate_any_bearer(token).await? {
            (caller, false) => Ok(caller),
            (_, true) => Err(Error::unauthenticated("the token is for the MCP endpoint only")),
        }
    }

    /// At an organization's MCP endpoint, where everyone is an agent.
    pub async fn authenticate_mcp(&self, token: &str, slug: &str) -> Result<McpCaller> {
        let (caller, by_oauth) = self.authenticate_any_bearer(token).await?;
        Ok(McpCaller { caller: self.at_mcp_endpoint(caller, slug).await?, by_oauth })
    }

    pub async fn authenticate_session(&self, cookie: &str) -> Result<Caller> {
        Ok(self.authenticate(cookie, &[CredentialKind::Session]).await?.0)
    }

    /// This and the next also say whether the token came by OAuth.
    async fn authenticate_any_bearer(&self, token: &str) -> Result<(Caller, bool)> {
        if token.matches('.').count() == 2 {
            return Ok((self.authenticate_jwt(token).await?, false));
        }
        if let Some((org, sealed)) = HostedRun::sealed_in(token) {
            return Ok((self.authenticate_run(org, &sealed).await?, false));
        }
        self.authenticate(
            token,
            &[
                CredentialKind::Token,
                CredentialKind::Run,
                CredentialKind::Access,
                CredentialKind::Host,
            ],
        )
        .await
    }

    async fn authenticate(&self, token: &str, kinds: &[CredentialKind]) -> Result<(Caller, bool)> {
        let token = Token::parse(token).ok_or_else(unknown)?;
        let holder = self.look(token.org, async |tx| look_up(tx, &token, kinds).await).await?;
        // Access tokens come and go. The member sees, and the audit log names, their consent.
        let consent = holder.parent_id.filter(|_| holder.kind == CredentialKind::Access);
        let credential = consent.unwrap_or(holder.id);
        let actor = match holder.kind {
            CredentialKind::Host => Actor::Host(host_of(&holder)?),
            _ => Actor::Member(Acting { credential: Some(credential), ..acting_of(&holder)? }),
        };
        if !holder.recently_used {
            let used = [holder.id, credential];
            self.organizations
                .as_visitor(token.org, async |tx| tx.mark_credentials_used(&used).await)
                .await?;
        }
        Ok((Caller::new(token.org, actor), consent.is_some()))
    }

    async fn at_mcp_endpoint(&self, caller: Caller, slug: &str) -> Result<Caller> {
        let mut acting = *caller.require_member()?;
        let (organization, built_in) = self
            .organizations
            .read(&caller, None, async |tx| {
                let built_in = if acting.agent.is_none() {
                    tx.agent_by_name(BUILT_IN_AGENT).await?
                } else {
                    None
                };
                Ok((tx.organization().await?, built_in))
            })
            .await?;
        if !organization.slug.eq_ignore_ascii_case(slug) {
            return Err(Error::unauthenticated("the token belongs to another organization"));
        }
        if acting.agent.is_none() {
            let agent =
                built_in.filter(|agent| !agent.disabled && agent.allows_member(acting.member));
            let refusal =
                || Error::unauthenticated("this organization takes only agents' tokens over MCP");
            acting = acting.through(&agent.ok_or_else(refusal)?);
        }
        Ok(Caller { actor: Actor::Member(acting), ..caller })
    }

    pub async fn me(&self, caller: &Caller) -> Result<Me> {
        if caller.is_subject() {
            return Err(Error::forbidden(
                "member_only",
                "the run is for a subject, who is no member",
            ));
        }
        self.organizations.read(caller, None, async |tx| describe(tx).await).await
    }
}

/// Finds a credential that still works.
pub(super) async fn look_up(
    tx: &mut Tx,
    token: &Token,
    kinds: &[CredentialKind],
) -> Result<Holder> {
    let holder = tx.holder(&token.hash()).await?.filter(|holder| kinds.contains(&holder.kind));
    let is_shut_out = |holder: &Holder| {
        holder.kind == CredentialKind::Token
            && matches!(holder.member.status, MemberStatus::Removed | MemberStatus::Suspended)
    };
    if holder.as_ref().is_some_and(is_shut_out) {
        Err(Error::AccessRemoved)
    } else {
        still_valid(holder)
    }
}

pub(crate) async fn describe(tx: &mut Tx) -> Result<Me> {
    let acting = *tx.caller().require_member()?;
    Ok(Me {
        organization: tx.organization().await?,
        member: tx.member(acting.member).await?.ok_or(Error::NotFound("member"))?,
        agent: match acting.agent {
            Some(id) => tx.agent(id).await?,
            None => None,
        },
        audience: acting.audience,
        read_only: acting.read_only,
    })
}
