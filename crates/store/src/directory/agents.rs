use cairn_core::{AgentId, Result, directory::Agent};

use crate::Tx;

impl Tx {
    /// Registers an agent, unless the name is taken.
    pub async fn insert_agent(&mut self, name: &str) -> Result<Option<Agent>> {
        let insert = self.query_as(
            "INSERT INTO agents (org_id, id, name) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING *",
        );
        Ok(insert.bind(AgentId::generate()).bind(name).fetch_optional(self.connection()).await?)
    }

    pub async fn agent(&mut self, id: AgentId) -> Result<Option<Agent>> {
        let one = self.query_as("SELECT * FROM agents WHERE org_id = $1 AND id = $2");
        Ok(one.bind(id).fetch_optional(self.connection()).await?)
    }

    pub async fn agent_by_name(&mut self, name: &str) -> Result<Option<Agent>> {
        let one = self.query_as("SELECT * FROM agents WHERE org_id = $1 AND name = $2");
        Ok(one.bind(name).fetch_optional(self.connection()).await?)
    }
}
