//! Access decisions by casbin, from the rules in `policies/`. Pure: the facts are loaded by the
//! service, for each request.

use cairn_core::{Audience, Caller, Error, Result, space::Space};
use casbin::{
    CoreApi, DefaultModel, Enforcer, StringAdapter, function_map::OperatorFunction, rhai::Dynamic,
};

const MODEL: &str = include_str!("../../../policies/model.conf");
const RULES: &str = include_str!("../../../policies/policy.csv");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Read,
    Write,
    Manage,
}

impl Action {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Manage => "manage",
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
}

impl Policy {
    pub async fn load() -> Result<Self> {
        let model = DefaultModel::from_str(MODEL).await.map_err(Error::internal)?;
        let mut enforcer =
            Enforcer::new(model, StringAdapter::new(RULES)).await.map_err(Error::internal)?;
        enforcer.add_function("oneOf", OperatorFunction::Arg2(one_of));
        Ok(Self { enforcer })
    }

    pub fn decide(&self, caller: &Caller, action: Action, resource: Resource) -> Result<Decision> {
        let acting = caller.acting();
        let (kind, member_grant) = match resource {
            Resource::Organization => ("organization", "none"),
            Resource::Space(space) => {
                let owned = space.member_id.is_some() && space.member_id == caller.member();
                (space.kind.as_str(), if owned { "owner" } else { "none" })
            }
        };
        let facts = (
            kind,
            action.as_str(),
            caller.actor_name(),
            acting.map_or(Audience::Member, |acting| acting.audience).as_str(),
            if acting.is_some_and(|acting| acting.read_only) { "read" } else { "write" },
            acting.map_or("none", |acting| acting.role.as_str()),
            member_grant,
            "none",
        );
        let (allowed, rules) = self.enforcer.enforce_ex(facts).map_err(Error::internal)?;
        let reason =
            rules.first().and_then(|rule| rule.last()).map_or("not_permitted", |name| name);
        Ok(Decision { allowed, reason: reason.to_owned() })
    }

    pub fn require(&self, caller: &Caller, action: Action, resource: Resource) -> Result<()> {
        let Decision { allowed, reason } = self.decide(caller, action, resource)?;
        if allowed {
            return Ok(());
        }
        let message = match reason.as_str() {
            "read_only_credential" => "this credential is read-only",
            "organization_audience" => "a run for the whole organization cannot use this",
            _ => "this credential may not do that",
        };
        Err(Error::forbidden(reason, message))
    }
}

fn one_of(value: Dynamic, pattern: Dynamic) -> Dynamic {
    let (Ok(value), Ok(pattern)) = (value.into_immutable_string(), pattern.into_immutable_string())
    else {
        return false.into();
    };
    (pattern == "*" || pattern.split('|').any(|choice| choice == value.as_str())).into()
}
