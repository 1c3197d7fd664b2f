use cairn_core::{MemberId, MemoryId, Result, Timestamp, memory::Memory};
use uuid::Uuid;

use crate::{
    kernel::SpaceTx,
    memories::rows_as_json,
    sql::in_space::{execute, rows, values},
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

    pub async fn note_imported(&mut self, ids: &[MemoryId], exporter: MemberId) -> Result<()> {
        execute!(self, "UPDATE memories SET imported_from = $4 WHERE org_id = $1 AND space_id = $2 AND id = ANY($3)", ids as _, exporter.0).await?;
        Ok(())
    }

    /// The number and the time of the oldest revision that is kept of a memory.
    pub async fn oldest_revision(&mut self, id: MemoryId) -> Result<Option<(i32, Timestamp)>> {
        let oldest = self.query_as(composed!(
            "SELECT revision, updated_at FROM ",
            every_revision!(),
            " WHERE id = $3 ORDER BY revision LIMIT 1"
        ));
        Ok(oldest.bind(id).fetch_optional(self.connection()).await?)
    }

    /// Puts one memory's revisions before those that it has, which begin at `until`. Returns their size.
    pub async fn insert_earlier_revisions(
        &mut self,
        revisions: &[Memory],
        until: Timestamp,
    ) -> Result<usize> {
        let insert = self.query_as(composed!(
            "INSERT INTO revisions (org_id, space_id, id, position, superseded_at, ", fields!(), ")
             SELECT $1, $2, id, (SELECT position FROM memories WHERE org_id = $1 AND space_id = $2 AND id = earlier.id),
                    lead(updated_at, 1, $4) OVER (ORDER BY revision), ", fields!(), "
             FROM json_populate_recordset(NULL::memories, $3::text::json) earlier RETURNING ", stored_bytes!()
        ));
        let sizes: Vec<i32> =
            self.column(insert.bind(rows_as_json(revisions)?).bind(until)).await?;
        Ok(sizes.into_iter().map(|bytes| bytes.unsigned_abs() as usize).sum())
    }
}
