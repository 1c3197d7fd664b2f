//! A hosted agent's subjects, each of which is one row of `spaces`.

use cairn_core::{
    AgentId, Result, SpaceId,
    hosting::{HostedUse, Subject},
};

use crate::{
    kernel::Tx,
    sql::{
        in_org::{rows, values},
        only,
    },
};

impl Tx {
    /// The calling application's subject of this name, which is made if it is new.
    pub async fn ensure_subject(&mut self, name: &str) -> Result<SpaceId> {
        let made = values!(
            self,
            r#"INSERT INTO spaces (org_id, id, kind, agent_id, subject) VALUES ($1, $2, 'subject', caller_agent(), $3)
               ON CONFLICT DO NOTHING RETURNING id AS "id: SpaceId""#,
            SpaceId::generate().0,
            name
        );
        match made.await?.pop() {
            Some(id) => Ok(id),
            None => only(Vec::from_iter(self.subject_id(name).await?)),
        }
    }

    pub async fn subject_id(&mut self, name: &str) -> Result<Option<SpaceId>> {
        let found = values!(
            self,
            r#"SELECT id AS "id: SpaceId" FROM spaces WHERE org_id = $1 AND agent_id = caller_agent() AND subject = $2"#,
            name
        );
        Ok(found.await?.pop())
    }

    pub async fn has_subject(&mut self, agent: AgentId, id: SpaceId) -> Result<bool> {
        let found = values!(
            self,
            "SELECT id FROM spaces WHERE org_id = $1 AND id = $2 AND agent_id = $3 AND kind = 'subject'",
            id.0,
            agent.0
        );
        Ok(!found.await?.is_empty())
    }

    /// The calling application's, in the order of their names' bytes.
    pub async fn subjects(&mut self, after: &str, limit: u32) -> Result<Vec<Subject>> {
        let page = rows!(
            self,
            Subject,
            r#"SELECT subject AS "subject!", id, created_at,
                      coalesce((SELECT bytes FROM storage_usage WHERE org_id = $1 AND space_id = s.id), 0) AS "stored_bytes!"
               FROM spaces s WHERE org_id = $1 AND agent_id = caller_agent() AND subject > $2 ORDER BY subject LIMIT $3"#,
            after,
            i64::from(limit)
        );
        Ok(page.await?)
    }

    /// For Cairn itself, since an admin sees none of these spaces.
    pub async fn hosted_use(&mut self, agent: AgentId) -> Result<HostedUse> {
        let counted = rows!(
            self,
            HostedUse,
            r#"SELECT subjects AS "subjects!", members AS "members!", stored_bytes AS "stored_bytes!",
                      runs AS "runs!", recalls AS "recalls!", stored AS "stored!"
               FROM (SELECT count(subject) AS subjects, count(member_id) FILTER (WHERE bytes > 0) AS members,
                            coalesce(sum(bytes), 0)::bigint AS stored_bytes
                     FROM spaces s LEFT JOIN storage_usage u ON u.org_id = $1 AND u.space_id = s.id
                     WHERE s.org_id = $1 AND agent_id = $2) kept,
                    (SELECT count(*) FILTER (WHERE action = 'run.start') AS runs,
                            count(*) FILTER (WHERE action = 'memory.recall') AS recalls,
                            coalesce(sum((detail ->> 'count')::int) FILTER (WHERE action = 'memory.store'), 0) AS stored
                     FROM events WHERE org_id = $1 AND agent_id = $2 AND id >= (SELECT first_id_at(now() - interval '30 days'))) done"#,
            agent.0
        );
        only(counted.await?)
    }
}
