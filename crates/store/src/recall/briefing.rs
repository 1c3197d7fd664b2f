//! What may be given to an agent unasked.

use cairn_core::{MemoryId, Result, memory::Memory};
use serde_json::Value;

use crate::{
    kernel::SpaceTx,
    sql::in_space::{rows, values},
};

impl SpaceTx {
    /// The memories that a bootstrap may give, which are the reviewed ones or any of a subject's, without
    /// their texts, the last used or changed first. Among memories of one standing that is also their order of worth, so each standing has an
    /// equal share of the `limit`, after the canonical ones.
    pub async fn for_bootstrap(
        &mut self,
        workspace: Option<&str>,
        leave_out: &[Value],
        limit: i64,
    ) -> Result<Vec<Memory>> {
        let find = self.query_as(composed!(
            "SELECT id, '' AS text, ", fields_but_text!(), " FROM (
                 SELECT id AS chosen FROM memories m
                 WHERE org_id = $1 AND space_id = $2 AND (review = 'reviewed' OR $6) AND status IN ('active', 'canonical')
                   AND origin IS NULL AND (workspace IS NULL OR workspace = $3) AND NOT metadata @> ANY($5) AND ", is_current!(), "
                 ORDER BY status = 'canonical' DESC, row_number() OVER (
                     PARTITION BY status, workspace IS NULL, kind, round(salience * 10), round(confidence * 10)
                     ORDER BY greatest(reinforced_at, updated_at) DESC, position DESC)
                 LIMIT $4) best,
                 LATERAL (SELECT id, position, ", fields_but_text!(), " FROM memories
                          WHERE org_id = $1 AND space_id = $2 AND id = chosen LIMIT 1) m
             ORDER BY status = 'canonical' DESC, greatest(reinforced_at, updated_at) DESC, position DESC"
        ));
        let find = find.bind(workspace).bind(limit).bind(leave_out);
        self.fetch_memories(find.bind(self.caller().is_subject())).await
    }

    /// A domain's pinned documents, each with its workspace, the last changed first.
    pub async fn pinned(&mut self) -> Result<Vec<(MemoryId, Option<String>)>> {
        let all = rows!(self,
            "SELECT id, workspace FROM memories
             WHERE org_id = $1 AND space_id = $2 AND status = 'canonical' AND forgotten_at IS NULL ORDER BY updated_at DESC");
        Ok(all.await?.into_iter().map(|row| (row.id.into(), row.workspace)).collect())
    }

    /// Those of these memories whose metadata contains any of the patterns.
    pub async fn with_any_metadata(
        &mut self,
        ids: &[MemoryId],
        patterns: &[Value],
    ) -> Result<Vec<MemoryId>> {
        let found = values!(
            self,
            r#"SELECT id AS "id: MemoryId" FROM memories WHERE org_id = $1 AND space_id = $2 AND id = ANY($3) AND metadata @> ANY($4)"#,
            ids as _,
            patterns
        );
        Ok(found.await?)
    }
}
