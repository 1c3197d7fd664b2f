use cairn_core::Result;
use uuid::Uuid;

use crate::{
    kernel::SpaceTx,
    sql::in_space::{rows, values},
};

/// A memory, a source or a trace, by its place in the order of writing.
pub struct Placed {
    pub position: i64,
    pub id: Uuid,
    /// The name of its table.
    pub kind: String,
}

impl SpaceTx {
    /// Positions are given in the order of commits, so nothing can turn up behind a reader.
    pub async fn placed_after(&mut self, position: i64, limit: u32) -> Result<Vec<Placed>> {
        let page = rows!(
            self,
            Placed,
            r#"(SELECT position AS "position!", id AS "id!", 'memories' AS "kind!" FROM memories
              WHERE org_id = $1 AND space_id = $2 AND position > $3 ORDER BY position LIMIT $4)
             UNION ALL
             (SELECT position, id, 'sources' FROM sources
              WHERE org_id = $1 AND space_id = $2 AND position > $3 ORDER BY position LIMIT $4)
             UNION ALL
             (SELECT position, id, 'traces' FROM traces
              WHERE org_id = $1 AND space_id = $2 AND position > $3 ORDER BY position LIMIT $4)
             ORDER BY 1 LIMIT $4"#,
            position,
            i64::from(limit)
        );
        Ok(page.await?)
    }

    /// Those of these ids that a memory, a source or a trace has.
    pub async fn present_among(&mut self, ids: &[Uuid]) -> Result<Vec<Uuid>> {
        let found = values!(
            self,
            r#"SELECT id AS "id!" FROM memories WHERE org_id = $1 AND space_id = $2 AND id = ANY($3)
             UNION ALL
             SELECT id FROM sources WHERE org_id = $1 AND space_id = $2 AND id = ANY($3)
             UNION ALL
             SELECT id FROM traces WHERE org_id = $1 AND space_id = $2 AND id = ANY($3)"#,
            ids
        );
        Ok(found.await?)
    }
}
