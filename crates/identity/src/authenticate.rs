//! Turns a credential into a [`Caller`]. Nothing is cached, so a revocation holds from the next
//! request on every server.

use cairn_core::{
    Acting, Actor, Audience, Caller, Error, Result,
    directory::{BUILT_IN_AGENT, Me, MemberStatus},
};

use crate::{Identity, token::Token};

impl Identity {
    pub async fn authenticate(&self, token: &str) -> Result<Caller> {
        let unknown = || Error::unauthenticated("the token is not known");
        let token = Token::parse(token).ok_or_else(unknown)?;
        let mut tx = self.store.begin(&Caller::new(token.org, Actor::Anonymous)).await?;
        let holder = tx.holder(&token.hash()).await?.ok_or_else(unknown)?;

        let refusals = [
            (holder.status != MemberStatus::Active, "the token's member is not active"),
            (holder.revoked, "the token has been revoked"),
            (holder.expired, "the token has expired"),
            (holder.agent_disabled, "the token's agent is disabled"),
        ];
        if let Some((_, why)) = refusals.into_iter().find(|(refused, _)| *refused) {
            return Err(Error::unauthenticated(why));
        }
        if !holder.recently_used {
            tx.mark_credential_used(holder.id).await?;
        }
        tx.commit().await?;

        let acting = Acting {
            member: holder.member_id,
            role: holder.role,
            agent: holder.agent_id,
            audience: Audience::Member,
            read_only: holder.read_only,
            credential: Some(holder.id),
        };
        Ok(Caller::new(token.org, Actor::Member(acting)))
    }

    /// The caller as it acts at an organization's MCP endpoint, where everyone is an agent.
    pub async fn at_mcp_endpoint(&self, caller: Caller, slug: &str) -> Result<Caller> {
        let mut acting = *caller.require_member()?;
        let mut tx = self.store.begin(&caller).await?;
        if !tx.organization().await?.slug.eq_ignore_ascii_case(slug) {
            return Err(Error::unauthenticated("the token belongs to another organization"));
        }
        if acting.agent.is_none() {
            let agent = tx.agent_by_name(BUILT_IN_AGENT).await?.filter(|agent| !agent.disabled);
            let refusal =
                || Error::unauthenticated("this organization takes only agent tokens over MCP");
            acting.agent = Some(agent.ok_or_else(refusal)?.id);
        }
        tx.commit().await?;
        Ok(Caller { actor: Actor::Member(acting), ..caller })
    }

    pub async fn me(&self, caller: &Caller) -> Result<Me> {
        let acting = caller.require_member()?;
        let mut tx = self.store.begin(caller).await?;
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
}
