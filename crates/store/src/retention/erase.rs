//! Removing text for good. Everything here needs the space locked.

use cairn_core::{MemoryId, PassageId, Result, SourceId};
use uuid::Uuid;

use crate::{
    kernel::SpaceTx,
    sql::{
        in_space::{execute, rows, values},
        only,
    },
    worker::Task,
};

impl SpaceTx {
    /// Removes a memory with its revisions, passages, words and vectors. Its passages must have
    /// been retired, which takes them out of the statistics.
    pub async fn erase_memory(&mut self, id: MemoryId) -> Result<()> {
        let remove = self.query_as(composed!(
            "WITH passage AS (
                 SELECT id, terms FROM passages WHERE org_id = $1 AND space_id = $2 AND memory_id = $3
             ), refunded AS (
                 UPDATE storage_usage SET bytes = bytes - (SELECT sum(", stored_bytes!(), ") FROM (
                     SELECT text, metadata, observations FROM memories WHERE org_id = $1 AND space_id = $2 AND id = $3
                     UNION ALL
                     SELECT text, metadata, observations FROM revisions WHERE org_id = $1 AND space_id = $2 AND id = $3) kept)
                 WHERE org_id = $1 AND space_id = $2
             ), removed AS (
                 DELETE FROM memories WHERE org_id = $1 AND space_id = $2 AND id = $3
             )
             SELECT ARRAY(SELECT id FROM passage ORDER BY id), ARRAY(SELECT DISTINCT unnest(terms) FROM passage)"
        ));
        let (passages, terms): (Vec<PassageId>, Vec<String>) =
            remove.bind(id).fetch_one(self.connection()).await?;

        self.unindex(&passages, &terms).await
    }

    /// Follows the deletion of passages, so that it sees the vectors of a job which that waited for.
    pub(crate) async fn unindex(&mut self, passages: &[PassageId], terms: &[String]) -> Result<()> {
        execute!(
            self,
            "DELETE FROM vectors WHERE org_id = $1 AND space_id = $2 AND passage_id = ANY($3)",
            passages
        )
        .await?;
        self.unpost(passages, terms).await
    }

    pub async fn erase_source(&mut self, id: SourceId) -> Result<()> {
        execute!(self, "WITH removed AS (
                 DELETE FROM sources WHERE org_id = $1 AND space_id = $2 AND id = $3 RETURNING octet_length(sealed) AS size
             )
             UPDATE storage_usage SET bytes = bytes - coalesce((SELECT size FROM removed), 0)
             WHERE org_id = $1 AND space_id = $2", id.0).await?;
        Ok(())
    }

    /// Leaves tombstones for erased memories and sources, and removes what else they left a trace
    /// in: the hashes of the requests and records that stored them, kept replies, their paths, their jobs,
    /// the copies that the caller proposed to domains, and the mean of the space's vectors.
    pub async fn bury(&mut self, ids: &[Uuid]) -> Result<()> {
        let models = values!(self, "WITH buried AS (
                 INSERT INTO tombstones (org_id, space_id, id) SELECT $1, $2, unnest($3::uuid[]) ON CONFLICT DO NOTHING
             ), unhashed AS (
                 UPDATE idempotency_keys SET request_hash = NULL WHERE org_id = $1 AND space_id = $2 AND memory_ids && $3
             ), unanswered AS (
                 UPDATE replies SET sealed = NULL WHERE org_id = $1 AND sealed IS NOT NULL
                    AND (space_id = $2 OR asker_id = (SELECT member_id FROM spaces WHERE org_id = $1 AND id = $2))
             ), unqueued AS (
                 DELETE FROM jobs WHERE org_id = $1 AND space_id = $2 AND kind = 'extract' AND (payload ->> 'source')::uuid = ANY($3)
             ), unlisted AS (
                 DELETE FROM sync_items WHERE org_id = $1 AND space_id = $2 AND gone AND memory_ids && $3 AND NOT EXISTS (
                     SELECT FROM memories WHERE org_id = $1 AND space_id = $2 AND id = ANY (memory_ids) AND forgotten_at IS NULL)
             ), undigested AS (
                 UPDATE migrated_records SET digest = NULL WHERE org_id = $1 AND space_id = $2 AND memory_id = ANY($3)
             ), retracted AS (
                 DELETE FROM domain_proposals WHERE org_id = $1 AND memory_id = ANY($3) AND state = 'waiting'
                    AND member_id = (SELECT member_id FROM spaces WHERE org_id = $1 AND id = $2)
             )
             DELETE FROM centroids WHERE org_id = $1 AND space_id = $2 RETURNING model", ids);
        for model in models.await? {
            self.refresh_centroid(&model).await?;
        }
        Ok(())
    }

    /// Returns how many sources lost their text, and how many connections their token. Webhooks go.
    pub async fn drop_what_is_sealed(&mut self) -> Result<(i64, i64)> {
        let dropped = rows!(
            self,
            r#"WITH refunded AS (
                 UPDATE storage_usage SET bytes = bytes - (
                     SELECT coalesce(sum(octet_length(sealed)), 0) FROM sources WHERE org_id = $1 AND space_id = $2)
                 WHERE org_id = $1 AND space_id = $2
             ), texts AS (
                 UPDATE sources SET sealed = NULL, retained = false, state = CASE WHEN state = 'pending' THEN 'withdrawn' ELSE state END
                 WHERE org_id = $1 AND space_id = $2 AND sealed IS NOT NULL RETURNING id
             ), unhooked AS (
                 DELETE FROM webhooks WHERE org_id = $1 AND space_id = $2
             ), tokens AS (
                 UPDATE connections SET sealed = NULL, state = 'stopped'
                 WHERE org_id = $1 AND space_id = $2 AND sealed IS NOT NULL RETURNING id
             )
             SELECT (SELECT count(*) FROM texts) AS "texts!", (SELECT count(*) FROM tokens) AS "tokens!""#
        );
        only(dropped.await?).map(|row| (row.texts, row.tokens))
    }

    pub async fn erased_among(&mut self, ids: &[Uuid]) -> Result<Vec<Uuid>> {
        let found = values!(
            self,
            "SELECT id FROM tombstones WHERE org_id = $1 AND space_id = $2 AND id = ANY($3)",
            ids
        );
        Ok(found.await?)
    }

    /// Takes the space from its member or subject, or its domain with every grant, so that nobody can reach it.
    /// A job removes what it holds.
    pub async fn abandon(&mut self) -> Result<()> {
        execute!(self,
            "WITH undone AS (DELETE FROM jobs WHERE org_id = $1 AND space_id = $2),
                  unanswered AS (UPDATE replies SET sealed = NULL WHERE org_id = $1 AND space_id = $2 AND sealed IS NOT NULL),
                  unhooked AS (DELETE FROM webhooks WHERE org_id = $1 AND space_id = $2),
                  unlisted AS (DELETE FROM domains WHERE org_id = $1 AND id = $2)
             UPDATE spaces SET kind = 'erased', member_id = NULL, agent_id = NULL, subject = NULL WHERE org_id = $1 AND id = $2").await?;
        self.enqueue(&[Task::Erase]).await
    }

    /// Removes some of the rows of a space that is abandoned and, after the last, the space itself.
    /// Returns whether any are left.
    pub async fn erase_some(&mut self) -> Result<bool> {
        macro_rules! some_of {
            ($table:literal) => {
                composed!(
                    "DELETE FROM ",
                    $table,
                    " WHERE org_id = $1 AND space_id = $2 AND ctid = ANY (ARRAY(
                         SELECT ctid FROM ",
                    $table,
                    " WHERE org_id = $1 AND space_id = $2 LIMIT $3)) RETURNING true"
                )
            };
        }
        // The rest is small, or goes with these. A memory takes its revisions, passages and mentions along.
        for (statement, most) in [
            (some_of!("claims"), 20_000),
            (some_of!("memories"), 2000),
            (some_of!("sources"), 20_000),
            (some_of!("vectors"), 20_000),
            (some_of!("postings"), 20_000),
            (some_of!("terms"), 200_000),
            (some_of!("relations"), 20_000),
            (some_of!("entities"), 20_000),
        ] {
            let delete = self.query_as::<(bool,)>(statement).bind(most);
            if self.column(delete).await?.len() as i64 == most {
                return Ok(true);
            }
        }
        execute!(self, "DELETE FROM spaces WHERE org_id = $1 AND id = $2").await?;
        if self.has_vector_index().await? {
            self.enqueue_once(&Task::IndexVectors).await?;
        }
        Ok(false)
    }
}
