//! Removing text for good. Both functions need the space locked.

use cairn_core::{MemoryId, PassageId, Result};

use super::storage::stored_bytes;
use crate::{SpaceTx, jobs::Task};

impl SpaceTx {
    /// Removes a memory with its revisions, passages, words and vectors. Its passages must have
    /// been retired, which takes them out of the statistics.
    pub async fn erase_memory(&mut self, id: MemoryId) -> Result<()> {
        let remove = self.query_as(concat!(
            "WITH passage AS (
                 SELECT id, terms FROM passages WHERE org_id = $1 AND space_id = $2 AND memory_id = $3
             ), refunded AS (
                 UPDATE storage_usage SET bytes = bytes - (SELECT sum(", stored_bytes!(), ") FROM (
                     SELECT text, metadata FROM memories WHERE org_id = $1 AND space_id = $2 AND id = $3
                     UNION ALL
                     SELECT text, metadata FROM revisions WHERE org_id = $1 AND space_id = $2 AND id = $3) kept)
                 WHERE org_id = $1 AND space_id = $2
             ), removed AS (
                 DELETE FROM memories WHERE org_id = $1 AND space_id = $2 AND id = $3
             )
             SELECT ARRAY(SELECT id FROM passage ORDER BY id), ARRAY(SELECT DISTINCT unnest(terms) FROM passage)"
        ));
        let (passages, terms): (Vec<PassageId>, Vec<String>) =
            remove.bind(id).fetch_one(self.connection()).await?;

        // Later statements, so that they see the vectors of a job that the first one waited for.
        for sql in [
            "DELETE FROM centroids WHERE org_id = $1 AND space_id = $2",
            "DELETE FROM vectors WHERE org_id = $1 AND space_id = $2 AND passage_id = ANY($3)",
            "DELETE FROM postings WHERE org_id = $1 AND space_id = $2 AND term = ANY($4) AND passage_id = ANY($3)",
            "DELETE FROM terms t WHERE org_id = $1 AND space_id = $2 AND term = ANY($4)
               AND (SELECT true FROM postings WHERE org_id = $1 AND space_id = $2 AND term = t.term LIMIT 1) IS NULL",
        ] {
            self.query(sql).bind(&passages).bind(&terms).execute(self.connection()).await?;
        }
        Ok(())
    }

    /// Removes the space itself, with all that it holds and every grant on it.
    pub async fn erase_space(&mut self) -> Result<()> {
        for sql in [
            "DELETE FROM memories WHERE org_id = $1 AND space_id = $2",
            "DELETE FROM vectors WHERE org_id = $1 AND space_id = $2",
            "DELETE FROM postings WHERE org_id = $1 AND space_id = $2",
            "DELETE FROM terms WHERE org_id = $1 AND space_id = $2",
            "DELETE FROM jobs WHERE org_id = $1 AND space_id = $2",
            "DELETE FROM spaces WHERE org_id = $1 AND id = $2",
        ] {
            self.query(sql).execute(self.connection()).await?;
        }
        if self.has_vector_index().await? {
            self.enqueue_once(&Task::IndexVectors).await?;
        }
        Ok(())
    }
}
