use std::sync::Arc;

use uuid::Uuid;

use crate::{
    AgentId, CredentialId, Error, MemberId, OrgId, Result, SpaceId,
    directory::{Agent, DisabledTools, Member, MemberStatus, Role, ToolGroup},
    idempotency::Idempotency,
    text_enum::text_enum,
};

/// Who is asking. REST, MCP, operator commands and jobs hand this to the same service functions.
#[derive(Clone, Debug)]
pub struct Caller {
    pub org: OrgId,
    pub actor: Actor,
    pub request_id: Option<String>,
    pub idempotency: Option<Arc<Idempotency>>,
    /// The job in which it asks. Its writes commit only while the job is still this worker's.
    pub lease: Option<Lease>,
}

#[derive(Clone, Copy, Debug)]
pub struct Lease {
    pub space: SpaceId,
    pub job: i64,
    pub token: Uuid,
    /// The job follows from one small write, and so do the jobs that it queues.
    pub is_short: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Actor {
    /// Built only from a credential.
    Member(Acting),
    /// Runs the server. Manages the directory and reads no memory.
    Operator,
    /// An organization's identity provider, by its SCIM token. Manages members and groups.
    Provisioner(CredentialId),
    /// Cairn itself, in background work.
    System,
    /// Someone whose credential is still being checked.
    Anonymous,
}

/// A member, in person or through an agent.
#[derive(Clone, Copy, Debug)]
pub struct Acting {
    pub member: MemberId,
    pub role: Role,
    pub agent: Option<AgentId>,
    pub standing: Standing,
    pub audience: Audience,
    pub read_only: bool,
    pub disabled_tools: DisabledTools,
    pub credential: Option<CredentialId>,
}

text_enum! {
    /// Who will see what the caller produces.
    Audience { Member = "member", Organization = "organization" }
}

text_enum! {
    /// Whether a member, and the agent that they act through, may act at all.
    Standing {
        Active = "active",
        MemberInactive = "member_inactive",
        AgentDisabled = "agent_disabled",
        AgentNotAllowed = "agent_not_allowed",
    }
}

impl Acting {
    /// With full access, for the member's own eyes, and with no credential yet.
    pub fn new(member: &Member, agent: Option<&Agent>) -> Self {
        let standing = match agent {
            _ if member.status != MemberStatus::Active => Standing::MemberInactive,
            Some(agent) if agent.disabled => Standing::AgentDisabled,
            Some(agent) if !agent.allows_member(member.id) => Standing::AgentNotAllowed,
            _ => Standing::Active,
        };
        Self {
            member: member.id,
            role: member.role,
            agent: agent.map(|agent| agent.id),
            standing,
            audience: Audience::Member,
            read_only: false,
            disabled_tools: DisabledTools::of(agent.map_or(&[], |agent| &agent.disabled_tools)),
            credential: None,
        }
    }
}

impl Caller {
    pub fn new(org: OrgId, actor: Actor) -> Self {
        Self { org, actor, request_id: None, idempotency: None, lease: None }
    }

    pub fn cairn(org: OrgId) -> Self {
        Self::new(org, Actor::System)
    }

    pub fn visitor(org: OrgId) -> Self {
        Self::new(org, Actor::Anonymous)
    }

    pub fn acting(&self) -> Option<&Acting> {
        match &self.actor {
            Actor::Member(acting) => Some(acting),
            _ => None,
        }
    }

    pub fn require_member(&self) -> Result<&Acting> {
        self.acting().ok_or_else(|| Error::forbidden("member_only", "only a member can do this"))
    }

    pub fn require_tools(&self, group: ToolGroup) -> Result<()> {
        self.acting().map_or(Ok(()), |acting| acting.disabled_tools.check(group))
    }

    pub fn member(&self) -> Option<MemberId> {
        self.acting().map(|acting| acting.member)
    }

    pub fn agent(&self) -> Option<AgentId> {
        self.acting().and_then(|acting| acting.agent)
    }

    pub fn credential(&self) -> Option<CredentialId> {
        match self.actor {
            Actor::Provisioner(token) => Some(token),
            _ => self.acting()?.credential,
        }
    }

    /// The actor's name in the policy, in row-level security and in the audit log.
    pub fn actor_name(&self) -> &'static str {
        match self.actor {
            Actor::Member(Acting { agent: None, .. }) => "person",
            Actor::Member(_) => "agent",
            Actor::Operator => "operator",
            Actor::Provisioner(_) => "provisioner",
            Actor::System => "system",
            Actor::Anonymous => "anonymous",
        }
    }
}
