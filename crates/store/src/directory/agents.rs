use cairn_core::{
    AgentId, Result,
    directory::Agent,
    journal::{AgentAccess, Withdrawal},
};
use sqlx::types::Json;

use super::rows::AgentRow;
use crate::{
    kernel::Tx,
    sql::in_org::{execute, rows},
};

macro_rules! agents {
    ($tx:ident, $before:literal, $after:literal $($arguments:tt)*) => {
        rows!($tx, AgentRow, $before + r#" id, name, description, disabled, hosted, private_memory, allowed_members AS "allowed_members: _",
            allowed_clients, memory AS "memory: _", disabled_tools, created_at "# + $after $($arguments)*)
    };
}

impl Tx {
    /// Registers an agent, unless the name is taken.
    pub async fn insert_agent(&mut self, agent: &Agent) -> Result<Option<Agent>> {
        let mut inserted = agents!(self,
            "INSERT INTO agents (org_id, id, name, description, disabled, allowed_members, allowed_clients, memory, disabled_tools,
                                 hosted, private_memory)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT DO NOTHING RETURNING", "",
            agent.id.0, agent.name, agent.description, agent.disabled, agent.allowed_members.as_deref() as _,
            agent.allowed_clients.as_deref(), agent.memory.as_ref().map(Json) as _, &agent.disabled_tools as _,
            agent.hosted, agent.private_memory).await?;
        Ok(inserted.pop().map(Into::into))
    }

    pub async fn update_agent(&mut self, agent: &Agent) -> Result<()> {
        execute!(self,
            "UPDATE agents SET description = $3, disabled = $4, allowed_members = $5, allowed_clients = $6,
                               memory = $7, disabled_tools = $8, private_memory = $9
             WHERE org_id = $1 AND id = $2",
            agent.id.0, agent.description, agent.disabled, agent.allowed_members.as_deref() as _,
            agent.allowed_clients.as_deref(), agent.memory.as_ref().map(Json) as _, &agent.disabled_tools as _,
            agent.private_memory).await?;
        self.note_withdrawal(Withdrawal::AgentAccess(AgentAccess::of(agent.clone())));
        Ok(())
    }

    pub async fn agent(&mut self, id: AgentId) -> Result<Option<Agent>> {
        let found = agents!(self, "SELECT", "FROM agents WHERE org_id = $1 AND id = $2", id.0);
        Ok(found.await?.pop().map(Into::into))
    }

    pub async fn agent_for_update(&mut self, id: AgentId) -> Result<Option<Agent>> {
        let found = agents!(
            self,
            "SELECT",
            "FROM agents WHERE org_id = $1 AND id = $2 FOR NO KEY UPDATE",
            id.0
        );
        Ok(found.await?.pop().map(Into::into))
    }

    pub async fn agent_by_name(&mut self, name: &str) -> Result<Option<Agent>> {
        let found = agents!(self, "SELECT", "FROM agents WHERE org_id = $1 AND name = $2", name);
        Ok(found.await?.pop().map(Into::into))
    }

    pub async fn agents(&mut self) -> Result<Vec<Agent>> {
        let all = agents!(self, "SELECT", "FROM agents WHERE org_id = $1 ORDER BY name");
        Ok(all.await?.into_iter().map(Into::into).collect())
    }
}
