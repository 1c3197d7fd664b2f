//! Access decisions by casbin, from the rules in `policies/`. Pure: the facts are loaded by the
//! service, for each request.

#[cfg(test)]
mod matrix;
mod reasons;

use std::{
    collections::HashMap,
    sync::{PoisonError, RwLock},
};

use cairn_core::{
    Audience, Caller, Error, Reach, Result, Standing,
    domain::DomainRole,
    space::{Space, SpaceKind},
};
use casbin::{
    CoreApi, DefaultModel, Enforcer, StringAdapter, function_map::OperatorFunction, rhai::Dynamic,
};

const MODEL: &str = include_str!("../../../policies/model.conf");
const RULES: &str = include_str!("../../../policies/policy.csv");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Read,
    Write,
    /// Decide what a member's memory holds: approve, reject, undo, import and run the lifecycle.
    Review,
    /// Change access and settings.
    Manage,
    /// Make or unmake an owner.
    Appoint,
    /// See who has access and the history of that, or a member's queue, history and export.
    Inspect,
    /// Start a run.
    Run,
    /// List and erase an application's subjects.
    Host,
    /// Keep members and groups in step with an identity provider.
    Provision,
}

impl Action {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Review => "review",
            Self::Manage => "manage",
            Self::Appoint => "appoint",
            Self::Inspect => "inspect",
            Self::Run => "run",
            Self::Host => "host",
            Self::Provision => "provision",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Resource<'a> {
    Organization,
    Space(&'a Space),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    pub allowed: bool,
    /// The name of the rule that decided.
    pub reason: String,
}

pub struct Policy {
    enforcer: Enforcer,
    /// Facts are fixed words that name nobody, so there are few, and a decision never goes stale.
    decided: RwLock<HashMap<[&'static str; 10], Decision>>,
}

impl Policy {
    pub async fn load() -> Result<Self> {
        let model = DefaultModel::from_str(MODEL).await.map_err(Error::internal)?;
        let mut enforcer =
            Enforcer::new(model, StringAdapter::new(RULES)).await.map_err(Error::internal)?;
        enforcer.add_function("oneOf", OperatorFunction::Arg2(one_of));
        Ok(Self { enforcer, decided: RwLock::default() })
    }

    pub fn decide(&self, caller: &Caller, action: Action, resource: Resource) -> Result<Decision> {
        let acting = caller.acting();
        let (kind, member_grant, agent_grant) = match resource {
            Resource::Organization => ("organization", None, None),
            Resource::Space(space) => {
                let held = match space.member_id {
                    Some(owner) => (Some(owner) == caller.member()).then_some(DomainRole::Owner),
                    None => space.member_grants.iter().copied().max(),
                };
                (space.kind.as_str(), held, space.agent_grant)
            }
        };
        let facts = [
            kind,
            action.as_str(),
            caller.actor_name(),
            acting.map_or(Standing::Active, |acting| acting.standing).as_str(),
            caller.reach().map_or("none", Reach::as_str),
            acting.map_or(Audience::Member, |acting| acting.audience).as_str(),
            if acting.is_some_and(|acting| acting.read_only) { "read" } else { "write" },
            acting.map_or("none", |acting| acting.role.as_str()),
            member_grant.map_or("none", DomainRole::as_str),
            agent_grant.map_or("none", DomainRole::as_str),
        ];
        if let Some(known) = self.decided.read().unwrap_or_else(PoisonError::into_inner).get(&facts)
        {
            return Ok(known.clone());
        }
        let (allowed, rules) = self.enforcer.enforce_ex(facts.to_vec()).map_err(Error::internal)?;
        let reason =
            rules.first().and_then(|rule| rule.last()).map_or("not_permitted", |name| name);
        let decision = Decision { allowed, reason: reason.to_owned() };
        self.decided
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(facts, decision.clone());
        Ok(decision)
    }

    pub fn allows(&self, caller: &Caller, action: Action, space: &Space) -> Result<bool> {
        Ok(self.decide(caller, action, Resource::Space(space))?.allowed)
    }

    /// A refusal is 403, or 404 where it would otherwise tell the caller that a domain exists.
    pub fn require(&self, caller: &Caller, action: Action, resource: Resource) -> Result<()> {
        let decision = self.decide(caller, action, resource)?;
        if decision.allowed {
            return Ok(());
        }
        if let Resource::Space(space) = resource
            && space.kind == SpaceKind::RestrictedDomain
        {
            let about_content = matches!(action, Action::Read | Action::Write);
            let seen_by = if about_content { Action::Read } else { Action::Inspect };
            if !self.allows(caller, Action::Read, space)? && !self.allows(caller, seen_by, space)? {
                return Err(Error::NotFound("domain"));
            }
        }
        Err(Error::forbidden(&decision.reason, decision.explanation()))
    }
}

fn one_of(value: Dynamic, pattern: Dynamic) -> Dynamic {
    let (Ok(value), Ok(pattern)) = (value.into_immutable_string(), pattern.into_immutable_string())
    else {
        return false.into();
    };
    (pattern == "*" || pattern.split('|').any(|choice| choice == value.as_str())).into()
}
