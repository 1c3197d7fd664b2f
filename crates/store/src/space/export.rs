use cairn_core::{MemoryId, Result, memory::Link};
use uuid::Uuid;

use crate::SpaceTx;

/// A memory, a source or a trace, by its place in the order of writing.
#[derive(sqlx::FromRow)]
pub struct Placed {
    pub position: i64,
    pub id: Uuid,
    /// The name of its table.
    pub kind: String,
}

impl SpaceTx {
    /// Positions are given in the order of commits, so nothing can turn up behind a reader.
    pub async fn placed_after(&mut self, position: i64, limit: u32) -> Result<Vec<Placed>> {
        let page = self.query_as(
            "(SELECT position, id, 'memories' AS kind FROM memories
              WHERE org_id = $1 AND space_id = $2 AND position > $3 ORDER BY position LIMIT $4)
             UNION ALL
             (SELECT position, id, 'sources' FROM sources
              WHERE org_id = $1 AND space_id = $2 AND position > $3 ORDER BY position LIMIT $4)
             UNION ALL
             (SELECT position, id, 'traces' FROM traces
              WHERE org_id = $1 AND space_id = $2 AND position > $3 ORDER BY position LIMIT $4)
             ORDER BY position LIMIT $4",
        );
        Ok(page.bind(position).bind(i64::from(limit)).fetch_all(self.connection()).await?)
    }

    /// A memory's links from and to those before its position.
    pub async fn links_to_earlier(&mut self, id: MemoryId, position: i64) -> Result<Vec<Link>> {
        let find = self.query_as(
            "SELECT * FROM (
                 SELECT *, to_id AS other FROM links WHERE org_id = $1 AND space_id = $2 AND from_id = $3
                 UNION ALL
                 SELECT *, from_id FROM links WHERE org_id = $1 AND space_id = $2 AND to_id = $3) l
             WHERE (SELECT position FROM memories WHERE org_id = $1 AND space_id = $2 AND id = other) < $4
             ORDER BY other, relation",
        );
        Ok(find.bind(id).bind(position).fetch_all(self.connection()).await?)
    }

    /// Those of these ids that a memory, a source or a trace has.
    pub async fn present_among(&mut self, ids: &[Uuid]) -> Result<Vec<Uuid>> {
        let find = self.query_as(
            "SELECT id FROM memories WHERE org_id = $1 AND space_id = $2 AND id = ANY($3)
             UNION ALL
             SELECT id FROM sources WHERE org_id = $1 AND space_id = $2 AND id = ANY($3)
             UNION ALL
             SELECT id FROM traces WHERE org_id = $1 AND space_id = $2 AND id = ANY($3)",
        );
        self.column(find.bind(ids)).await
    }
}
