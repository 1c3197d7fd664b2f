use cairn_core::{
    Acting, Actor, Audience, Caller, Error, Result,
    domain::{Access as Explanation, AccessQuestion},
};
use cairn_policy::Action;

use super::service::Domains;
use crate::space::Access;

impl Domains {
    /// Puts the question to the same policy that decides requests. A domain's owners and admins
    /// can ask about anyone, and a reader about themselves.
    pub async fn explain_access(
        &self,
        caller: &Caller,
        slug: &str,
        question: AccessQuestion,
    ) -> Result<Explanation> {
        let asker = caller.require_member()?;
        let member = question.member.unwrap_or(asker.member);
        self.spaces
            .read(caller, Access::domain(slug, None), async |tx| {
                let domain = tx.space();
                let about_themselves = member == asker.member && asker.agent.is_none();
                if !(about_themselves && self.spaces.allows_here(tx, Action::Read)?) {
                    self.spaces.require_here(tx, Action::Inspect)?;
                }

                let member = tx.member(member).await?.ok_or(Error::NotFound("member"))?;
                let agent = match question.agent {
                    Some(id) => Some(tx.agent(id).await?.ok_or(Error::NotFound("agent"))?),
                    None => None,
                };
                let acting = Acting {
                    audience: question.audience.unwrap_or(Audience::Member),
                    ..Acting::new(&member, agent.as_ref())
                };
                let facts = tx
                    .domains(&acting, Some(domain))
                    .await?
                    .pop()
                    .ok_or(Error::NotFound("domain"))?;
                let decision = self.spaces.decide(
                    &Caller::new(caller.org, Actor::Member(acting)),
                    Action::Read,
                    &facts.space,
                )?;

                let groups = tx.groups_of(member.id).await?;
                let mut grants = tx.grants(domain).await?;
                let agent_grant = grants
                    .iter()
                    .find(|grant| acting.agent.is_some_and(|agent| agent.0 == grant.id))
                    .cloned();
                grants.retain(|grant| {
                    grant.id == member.id.0 || groups.iter().any(|group| group.0 == grant.id)
                });
                Ok(Explanation {
                    allowed: decision.allowed,
                    explanation: decision.explanation().into(),
                    reason: decision.reason,
                    member_grants: grants,
                    agent_grant,
                })
            })
            .await
    }
}
