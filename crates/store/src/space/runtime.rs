//! What agents keep about the calling member.

use cairn_core::{Result, SpaceId, hosting::RuntimeMemory};

use crate::{
    kernel::{SpaceTx, Tx},
    sql::{in_org, in_space, only},
};

impl Tx {
    /// The agents that have stored anything for the member, by name.
    pub async fn agents_with_memory(&mut self) -> Result<Vec<String>> {
        let names = in_org::values!(
            self,
            r#"SELECT (SELECT name FROM agents WHERE org_id = $1 AND id = s.agent_id) AS "name!" FROM spaces s
               WHERE org_id = $1 AND member_id = caller_member() AND agent_id IS NOT NULL
                 AND (SELECT bytes > 0 FROM storage_usage WHERE org_id = $1 AND space_id = s.id) ORDER BY 1"#
        );
        Ok(names.await?)
    }

    pub async fn runtime_space(&mut self, agent: &str) -> Result<Option<SpaceId>> {
        let found = in_org::values!(
            self,
            r#"SELECT id AS "id: SpaceId" FROM spaces WHERE org_id = $1 AND member_id = caller_member()
                  AND agent_id = (SELECT id FROM agents WHERE org_id = $1 AND name = $2)"#,
            agent
        );
        Ok(found.await?.pop())
    }
}

impl SpaceTx {
    pub async fn as_runtime_memory(&mut self) -> Result<RuntimeMemory> {
        let found = in_space::rows!(
            self,
            RuntimeMemory,
            r#"SELECT name AS agent, hosted,
                      (SELECT count(*) FROM memories WHERE org_id = $1 AND space_id = $2 AND forgotten_at IS NULL) AS "memories!",
                      coalesce((SELECT bytes FROM storage_usage WHERE org_id = $1 AND space_id = $2), 0) AS "stored_bytes!"
               FROM agents WHERE org_id = $1 AND id = (SELECT agent_id FROM spaces WHERE org_id = $1 AND id = $2)"#
        );
        only(found.await?)
    }
}
