use cairn_core::{AgentId, Result, directory::Agent};
use sqlx::types::Json;

use crate::Tx;

impl Tx {
    /// Registers an agent, unless the name is taken.
    pub async fn insert_agent(&mut self, agent: &Agent) -> Result<Option<Agent>> {
        let insert = self.query_as(
            "INSERT INTO agents (org_id, id, name, description, disabled, allowed_members, allowed_clients, memory, disabled_tools)
             SELECT $1, id, name, description, disabled, allowed_members, allowed_clients, memory, disabled_tools
             FROM jsonb_populate_record(NULL::agents, $2) ON CONFLICT DO NOTHING RETURNING *",
        );
        Ok(insert.bind(Json(agent)).fetch_optional(self.connection()).await?)
    }

    pub async fn update_agent(&mut self, agent: &Agent) -> Result<()> {
        let update = self.query(
            "UPDATE agents SET (description, disabled, allowed_members, allowed_clients, memory, disabled_tools) =
                 (SELECT description, disabled, allowed_members, allowed_clients, memory, disabled_tools
                  FROM jsonb_populate_record(NULL::agents, $3))
             WHERE org_id = $1 AND id = $2",
        );
        update.bind(agent.id).bind(Json(agent)).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn agent(&mut self, id: AgentId) -> Result<Option<Agent>> {
        let one = self.query_as("SELECT * FROM agents WHERE org_id = $1 AND id = $2");
        Ok(one.bind(id).fetch_optional(self.connection()).await?)
    }

    pub async fn agent_for_update(&mut self, id: AgentId) -> Result<Option<Agent>> {
        let one =
            self.query_as("SELECT * FROM agents WHERE org_id = $1 AND id = $2 FOR NO KEY UPDATE");
        Ok(one.bind(id).fetch_optional(self.connection()).await?)
    }

    pub async fn agent_by_name(&mut self, name: &str) -> Result<Option<Agent>> {
        let one = self.query_as("SELECT * FROM agents WHERE org_id = $1 AND name = $2");
        Ok(one.bind(name).fetch_optional(self.connection()).await?)
    }

    pub async fn agents(&mut self) -> Result<Vec<Agent>> {
        Ok(self
            .query_as("SELECT * FROM agents WHERE org_id = $1 ORDER BY name")
            .fetch_all(self.connection())
            .await?)
    }
}
