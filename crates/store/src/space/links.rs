use cairn_core::{MemoryId, Result, memory::Link};
use sqlx::types::Json;

use crate::SpaceTx;

impl SpaceTx {
    /// Those that exist already stay as they are, and those that lack an end are passed over.
    pub async fn insert_links(&mut self, links: &[Link]) -> Result<()> {
        let insert = self.query(
            "INSERT INTO links (org_id, space_id, from_id, to_id, relation, created_at, created_by_member, created_by_agent)
             SELECT $1, $2, from_id, to_id, relation, created_at, created_by_member, created_by_agent
             FROM jsonb_populate_recordset(NULL::links, $3)
             WHERE (SELECT count(*) FROM memories WHERE org_id = $1 AND space_id = $2 AND id IN (from_id, to_id)) = 2
             ON CONFLICT DO NOTHING",
        );
        insert.bind(Json(links)).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn delete_link(&mut self, link: &Link) -> Result<()> {
        let delete = self.query(
            "DELETE FROM links
             WHERE org_id = $1 AND space_id = $2 AND from_id = $3 AND to_id = $4 AND relation = $5",
        );
        let delete = delete.bind(link.from_id).bind(link.to_id).bind(&link.relation);
        delete.execute(self.connection()).await?;
        Ok(())
    }

    /// From and to a memory, oldest first. Links to what is forgotten are left out.
    pub async fn links(&mut self, id: MemoryId) -> Result<Vec<Link>> {
        let find = self.query_as(
            "SELECT * FROM (
                 SELECT *, to_id AS other FROM links WHERE org_id = $1 AND space_id = $2 AND from_id = $3
                 UNION ALL
                 SELECT *, from_id FROM links WHERE org_id = $1 AND space_id = $2 AND to_id = $3) l
             WHERE (SELECT forgotten_at FROM memories WHERE org_id = $1 AND space_id = $2 AND id = other) IS NULL
             ORDER BY created_at, other, relation",
        );
        Ok(find.bind(id).fetch_all(self.connection()).await?)
    }
}
