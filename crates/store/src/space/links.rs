use cairn_core::{
    MemoryId, Result,
    memory::{Link, Relative},
};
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

    /// The current memories that each of these links to or, with `upwards` false, that link to it.
    pub async fn next_of_kin(
        &mut self,
        ids: &[MemoryId],
        upwards: bool,
        each: i64,
    ) -> Result<Vec<Relative>> {
        macro_rules! kin {
            ($near:literal, $far:literal) => {
                concat!(
                    "SELECT via, 0 AS distance, kin.* FROM unnest($3::uuid[]) AS via, LATERAL (
                         SELECT l.relation, m.id, m.revision, m.title, left(m.text, 300) AS text, m.review FROM links l,
                             LATERAL (SELECT * FROM memories WHERE org_id = $1 AND space_id = $2 AND id = l.", $far, " LIMIT 1) m
                         WHERE l.org_id = $1 AND l.space_id = $2 AND l.", $near, " = via AND ", is_current!(), "
                           AND (l.relation <> $5 OR l.created_by_member IS NOT NULL) LIMIT $4) kin"
                )
            };
        }
        let find = self.query_as(if upwards {
            kin!("from_id", "to_id")
        } else {
            kin!("to_id", "from_id")
        });
        Ok(find.bind(ids).bind(each).bind(Link::SIMILAR_TO).fetch_all(self.connection()).await?)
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
