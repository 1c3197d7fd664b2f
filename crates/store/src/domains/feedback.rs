//! What readers say is wrong with a document, until an editor has settled it.

use cairn_core::{FeedbackId, Result, domain::Feedback};

use crate::{
    kernel::SpaceTx,
    sql::{
        in_space::{execute, rows, values},
        only,
    },
};

impl SpaceTx {
    /// Returns false if its member has `most` others waiting.
    pub async fn insert_feedback(&mut self, new: &Feedback, most: i64) -> Result<bool> {
        let inserted = rows!(self, "INSERT INTO document_feedback (org_id, space_id, id, memory_id, revision, member_id, agent_id, text, created_at)
             SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9
             WHERE $10 > (SELECT count(*) FROM document_feedback WHERE org_id = $1 AND space_id = $2 AND member_id = $6)
             RETURNING true AS done",
            new.id.0, new.document_id.0, new.revision, new.member_id.0, new.agent_id as _, new.text, new.created_at, most);
        Ok(!inserted.await?.is_empty())
    }

    /// Newest first: all of it for an editor, and for anyone else their own.
    pub async fn feedback(
        &mut self,
        before: Option<FeedbackId>,
        limit: u32,
    ) -> Result<Vec<Feedback>> {
        let page = rows!(
            self,
            Feedback,
            r#"SELECT f.id, memory_id AS document_id, coalesce(m.title, '') AS "title!", f.revision,
                    m.revision > f.revision AS "changed_since!", f.text, member_id, agent_id AS "agent_id: _", f.created_at
             FROM document_feedback f JOIN memories m ON m.org_id = $1 AND m.space_id = $2 AND m.id = memory_id
             WHERE f.org_id = $1 AND f.space_id = $2 AND ($3::uuid IS NULL OR f.id < $3) AND m.forgotten_at IS NULL
             ORDER BY f.id DESC LIMIT $4"#,
            before as _,
            i64::from(limit)
        );
        Ok(page.await?)
    }

    pub async fn count_feedback(&mut self) -> Result<i64> {
        let count = values!(
            self,
            r#"SELECT count(*) AS "count!" FROM document_feedback f
             JOIN memories m ON m.org_id = $1 AND m.space_id = $2 AND m.id = memory_id
             WHERE f.org_id = $1 AND f.space_id = $2 AND m.forgotten_at IS NULL"#
        );
        only(count.await?)
    }

    /// Returns whether it was there.
    pub async fn delete_feedback(&mut self, id: FeedbackId) -> Result<bool> {
        let deleted = execute!(
            self,
            "DELETE FROM document_feedback WHERE org_id = $1 AND space_id = $2 AND id = $3",
            id.0
        );
        Ok(deleted.await?.rows_affected() == 1)
    }
}
