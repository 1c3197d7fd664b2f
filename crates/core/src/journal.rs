//! What was erased or taken away, and must stay so after a restore from backup.
//!
//! This is a stored format. It holds ids and fixed words, and never what anyone wrote.

use chrono::Utc;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{
    AgentId, ConnectionId, CredentialId, GroupId, MemberId, SpaceId, Timestamp,
    directory::{Agent, BUILT_IN_AGENT, MemberStatus, MemorySettings, Role, ToolGroup},
    domain::DomainRole,
    erasure::{Erasure, LegalHold},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub id: Uuid,
    pub at: Timestamp,
    #[serde(flatten)]
    pub withdrawal: Withdrawal,
}

/// Applying one never widens anybody's access.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "withdrawn", rename_all = "snake_case")]
pub enum Withdrawal {
    Content {
        receipt: Erasure,
    },
    /// They were demoted, suspended or removed.
    Standing {
        member: MemberId,
        role: Role,
        status: MemberStatus,
        by_provider: bool,
    },
    Group {
        group: GroupId,
    },
    Membership {
        group: GroupId,
        member: MemberId,
    },
    Grant {
        domain: SpaceId,
        grantee: Uuid,
        left: Option<DomainRole>,
    },
    /// The domain became restricted.
    Visibility {
        domain: SpaceId,
    },
    AgentAccess(AgentAccess),
    /// Tokens of any kind, sessions and links.
    Credentials {
        credentials: Vec<CredentialId>,
    },
    /// It was replaced.
    Password {
        member: MemberId,
    },
    /// The organization stopped taking them.
    Passwords,
    /// It is no longer the organization's identity provider.
    Issuer {
        issuer: String,
    },
    /// It was disconnected, and must not fetch again what was erased with it.
    Connection {
        space: SpaceId,
        connection: ConnectionId,
    },
    /// The freedom to erase. It is applied as it was set, since later erasures may rest on its lifting.
    LegalHold {
        hold: LegalHold,
    },
}

impl Entry {
    pub fn of(withdrawal: Withdrawal) -> Self {
        let (id, at) = match &withdrawal {
            Withdrawal::Content { receipt } => (receipt.id.0, receipt.erased_at),
            _ => (Uuid::now_v7(), Utc::now()),
        };
        Self { id, at, withdrawal }
    }
}

/// The most that an agent was left with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AgentAccess {
    pub agent: AgentId,
    disabled: bool,
    allowed_members: Option<Vec<MemberId>>,
    allowed_clients: Option<Vec<String>>,
    disabled_tools: Vec<ToolGroup>,
    memory: Option<MemorySettings>,
    #[serde(default)]
    without_private_memory: bool,
}

impl AgentAccess {
    pub fn of(agent: Agent) -> Self {
        let Agent {
            id, disabled, allowed_members, allowed_clients, disabled_tools, memory, ..
        } = agent;
        let without_private_memory = !agent.private_memory;
        Self {
            agent: id,
            disabled,
            allowed_members,
            allowed_clients,
            disabled_tools,
            memory,
            without_private_memory,
        }
    }

    /// The agent with only what both allow.
    pub fn narrow(self, mut agent: Agent) -> Agent {
        agent.disabled |= self.disabled;
        agent.private_memory &= !self.without_private_memory;
        agent.allowed_members = match self.allowed_members {
            Some(left) => Some(left.into_iter().filter(|id| agent.allows_member(*id)).collect()),
            None => agent.allowed_members,
        };
        // No list admits fewer of Cairn's own clients than any list does, except to the built-in agent.
        agent.allowed_clients = match (self.allowed_clients, &agent.allowed_clients) {
            (Some(left), _) => {
                Some(left.into_iter().filter(|id| agent.admits_oauth_client(id)).collect())
            }
            (None, Some(_)) if agent.name != BUILT_IN_AGENT => None,
            (None, _) => agent.allowed_clients,
        };
        agent.disabled_tools.extend(self.disabled_tools);
        agent.disabled_tools.sort_unstable();
        agent.disabled_tools.dedup();
        agent.memory = agent
            .memory
            .zip(self.memory)
            .map(|(had, left)| if left.write == "tool" { had } else { left });
        agent
    }
}
