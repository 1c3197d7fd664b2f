use chrono::{DateTime, Utc};
use serde::{Deserialize, Deserializer, Serialize};

use super::ToolGroup;
use crate::{
    AgentId, Error, MemberId, Result, domain::DomainRole, input, limits, text_enum::open_list,
};

/// The agent that a person's own token acts as over MCP. It can hold no grant.
pub const BUILT_IN_AGENT: &str = "mcp";
/// The programs that have hooks, as their agents are named.
pub const CODING_AGENTS: [&str; 6] =
    ["claude-code", "codex", "gemini", "cursor", "copilot", "opencode"];

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Agent {
    pub id: AgentId,
    pub name: String,
    pub description: Option<String>,
    pub disabled: bool,
    /// An application acts as it for many people, with a credential that an admin issues. Members hold none.
    #[serde(default)]
    pub hosted: bool,
    /// Whether it is given its members' private memory.
    #[serde(default = "yes")]
    pub private_memory: bool,
    /// The members who may act through it. Null is all of them.
    pub allowed_members: Option<Vec<MemberId>>,
    /// The ids of the OAuth clients that may act as it. Null admits none of Cairn's own, except to
    /// the built-in agent, and sets no limit on a provider's.
    pub allowed_clients: Option<Vec<String>>,
    /// Null if it has no runtime memory.
    pub memory: Option<MemorySettings>,
    #[serde(deserialize_with = "open_list")]
    pub disabled_tools: Vec<ToolGroup>,
    pub created_at: DateTime<Utc>,
}

/// Gives an agent a space of its own for each member, apart from the member's memory.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct MemorySettings {
    /// `managed`.
    #[serde(default = "managed")]
    pub store: String,
    /// `tool`.
    #[serde(default = "tool")]
    pub read: String,
    /// `tool` or `disabled`.
    #[serde(default = "tool")]
    pub write: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewAgent {
    pub name: String,
    pub description: Option<String>,
    /// For an application that serves many people. It has runtime memory, and never private memory.
    /// This cannot be changed later.
    pub hosted: Option<bool>,
    /// Default: true for an agent with no runtime memory.
    pub private_memory: Option<bool>,
    pub allowed_members: Option<Vec<MemberId>>,
    pub allowed_clients: Option<Vec<String>>,
    #[serde(default, deserialize_with = "input::object")]
    pub memory: Option<MemorySettings>,
    pub disabled_tools: Option<Vec<ToolGroup>>,
}

/// Absent fields stay as they are, and null clears one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct AgentPatch {
    #[serde(deserialize_with = "input::nullable", skip_serializing_if = "Option::is_none")]
    pub description: Option<Option<String>>,
    pub disabled: Option<bool>,
    /// Turning it on does not widen the tokens and consents that were given without it.
    pub private_memory: Option<bool>,
    #[serde(deserialize_with = "input::nullable", skip_serializing_if = "Option::is_none")]
    pub allowed_members: Option<Option<Vec<MemberId>>>,
    #[serde(deserialize_with = "input::nullable", skip_serializing_if = "Option::is_none")]
    pub allowed_clients: Option<Option<Vec<String>>>,
    #[serde(deserialize_with = "nullable_settings", skip_serializing_if = "Option::is_none")]
    pub memory: Option<Option<MemorySettings>>,
    pub disabled_tools: Option<Vec<ToolGroup>>,
}

impl Agent {
    pub fn named(name: &str) -> Result<Self> {
        Ok(Self {
            id: AgentId::generate(),
            name: input::name("name", name)?,
            description: None,
            disabled: false,
            hosted: false,
            private_memory: true,
            allowed_members: None,
            allowed_clients: None,
            memory: None,
            disabled_tools: Vec::new(),
            created_at: Utc::now(),
        })
    }

    pub fn from_new(new: NewAgent) -> Result<Self> {
        let agent = Self { hosted: new.hosted == Some(true), ..Self::named(&new.name)? };
        if agent.hosted && CODING_AGENTS.contains(&agent.name.as_str()) {
            return Err(Error::invalid(
                "name",
                "is kept for the program on members' own computers",
            ));
        }
        let usual = || MemorySettings { store: managed(), read: tool(), write: tool() };
        let memory = new.memory.or_else(|| agent.hosted.then(usual));
        agent.patched(AgentPatch {
            description: Some(new.description),
            disabled: None,
            private_memory: new.private_memory.or(Some(memory.is_none())),
            allowed_members: Some(new.allowed_members),
            allowed_clients: Some(new.allowed_clients),
            memory: Some(memory),
            disabled_tools: new.disabled_tools,
        })
    }

    pub fn patched(mut self, patch: AgentPatch) -> Result<Self> {
        if let Some(description) = patch.description {
            self.description =
                input::optional_line("description", description, limits::DESCRIPTION_CHARS)?;
        }
        if let Some(members) = patch.allowed_members {
            self.allowed_members =
                members.map(|ids| input::list("allowed_members", ids, Ok)).transpose()?;
        }
        if let Some(clients) = patch.allowed_clients {
            let check = |id: String| input::line("allowed_clients", &id, limits::DESCRIPTION_CHARS);
            self.allowed_clients =
                clients.map(|ids| input::list("allowed_clients", ids, check)).transpose()?;
        }
        if let Some(memory) = patch.memory {
            memory.iter().try_for_each(|settings| {
                settings.check().map_err(|error| error.within("memory"))
            })?;
            self.memory = memory;
        }
        if let Some(groups) = patch.disabled_tools {
            self.disabled_tools = input::list("disabled_tools", groups, Ok)?;
        }
        self.disabled = patch.disabled.unwrap_or(self.disabled);
        self.private_memory = patch.private_memory.unwrap_or(self.private_memory);
        if self.hosted && self.private_memory {
            return Err(Error::invalid("private_memory", "is never given to a hosted agent"));
        }
        Ok(self)
    }

    pub fn allows_member(&self, member: MemberId) -> bool {
        self.allowed_members.as_ref().is_none_or(|members| members.contains(&member))
    }

    pub fn allows_client(&self, client: &str) -> bool {
        self.allowed_clients.as_ref().is_none_or(|clients| clients.iter().any(|id| id == client))
    }

    /// Anyone can register a client under any name, so only its id gains it an agent's grants.
    pub fn admits_oauth_client(&self, client: &str) -> bool {
        !self.hosted
            && (self.allowed_clients.is_some() || self.name == BUILT_IN_AGENT)
            && self.allows_client(client)
    }
}

impl MemorySettings {
    pub fn grant(&self) -> DomainRole {
        if self.write == "tool" { DomainRole::Editor } else { DomainRole::Reader }
    }

    /// Settings that Cairn cannot honour are refused now, not ignored when the agent runs.
    fn check(&self) -> Result<()> {
        let (field, problem) = match (&*self.store, &*self.read, &*self.write) {
            ("managed", "tool", "tool" | "disabled") => return Ok(()),
            ("external", ..) => ("store", "an external store is not supported; use managed"),
            (_, "always_on", _) => ("read", "always_on reads are not supported; use tool"),
            (.., "on_observation") => {
                ("write", "on_observation writes are not supported; use tool or disabled")
            }
            ("managed", "tool", _) => ("write", "must be tool or disabled"),
            ("managed", ..) => ("read", "must be tool"),
            _ => ("store", "must be managed"),
        };
        Err(Error::invalid(field, problem))
    }
}

fn nullable_settings<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Option<MemorySettings>>, D::Error> {
    input::object(deserializer).map(Some)
}

pub(crate) fn yes() -> bool {
    true
}

fn managed() -> String {
    "managed".into()
}

fn tool() -> String {
    "tool".into()
}
