//! What a lifecycle pass reads, and the record that it keeps.

use cairn_core::{
    MemoryId, Result, RunId,
    lifecycle::Report,
    memory::{Link, Memory},
};
use sqlx::types::Json;
use uuid::Uuid;

use crate::{
    kernel::SpaceTx,
    sql::in_space::{execute, rows, values},
};

const REPORTS_KEPT: i64 = 200;

impl SpaceTx {
    /// Counts the recalls since this was last asked, for each memory. It needs the space locked.
    pub async fn take_uses(&mut self, most_recalls: i64) -> Result<Vec<(MemoryId, i32)>> {
        let counted = rows!(
            self,
            r#"WITH recalls AS (
                 SELECT id, memory_ids, detail FROM receipts WHERE org_id = $1 AND space_id = $2 AND action = 'memory.recall'
                    AND id > (SELECT coalesce(last_use, $4) FROM space_totals WHERE org_id = $1 AND space_id = $2)
                 ORDER BY id LIMIT $3
             ), taken AS (
                 UPDATE space_totals SET last_use = coalesce((SELECT id FROM recalls ORDER BY id DESC LIMIT 1), last_use)
                 WHERE org_id = $1 AND space_id = $2
             )
             SELECT given AS "id!", count(*)::int AS "times!" FROM recalls, unnest(memory_ids) AS given
             WHERE NOT detail ? 'reinforce' GROUP BY 1"#,
            most_recalls,
            Uuid::nil()
        );
        Ok(counted.await?.into_iter().map(|row| (row.id.into(), row.times)).collect())
    }

    pub async fn has_uncounted_uses(&mut self) -> Result<bool> {
        let uncounted = values!(self,
            "SELECT id FROM events WHERE org_id = $1 AND space_id = $2 AND action = 'memory.recall'
                AND id > (SELECT coalesce(last_use, $3) FROM space_totals WHERE org_id = $1 AND space_id = $2) LIMIT 1", Uuid::nil());
        Ok(!uncounted.await?.is_empty())
    }

    /// The oldest memories that no pass has looked at, each with its position.
    pub async fn untended(&mut self, limit: i64) -> Result<Vec<(MemoryId, i64)>> {
        let oldest = rows!(self, "SELECT id, position FROM memories WHERE org_id = $1 AND space_id = $2
                AND position > (SELECT tended_position FROM space_totals WHERE org_id = $1 AND space_id = $2)
             ORDER BY position LIMIT $3", limit);
        Ok(oldest.await?.into_iter().map(|row| (row.id.into(), row.position)).collect())
    }

    pub async fn mark_tended(&mut self, position: i64) -> Result<()> {
        execute!(self, "UPDATE space_totals SET tended_position = greatest(tended_position, $3) WHERE org_id = $1 AND space_id = $2", position).await?;
        Ok(())
    }

    /// The unreviewed memories that may be archived or are, without their texts, in the order of their ids.
    pub async fn fading_after(
        &mut self,
        after: Option<MemoryId>,
        requested_too: bool,
        limit: i64,
    ) -> Result<Vec<Memory>> {
        let page = self.query_as(composed!(
            "SELECT id, '' AS text, ",
            fields_but_text!(),
            " FROM memories
             WHERE org_id = $1 AND space_id = $2 AND id > $3 AND review = 'unreviewed'
               AND (may_fade OR $5 OR archived_at IS NOT NULL) ORDER BY id LIMIT $4"
        ));
        let page =
            page.bind(after.map(|id| id.0).unwrap_or_default()).bind(limit).bind(requested_too);
        self.fetch_memories(page).await
    }

    /// Says that nobody asked for these. A turn that a migration brought in was asked for.
    pub async fn let_fade(&mut self, ids: &[MemoryId]) -> Result<()> {
        execute!(self, "UPDATE memories m SET may_fade = true WHERE org_id = $1 AND space_id = $2 AND id = ANY($3)
                AND (SELECT migration_id FROM sources WHERE org_id = $1 AND space_id = $2 AND id = m.source_id) IS NULL", ids as _).await?;
        Ok(())
    }

    /// What takes the place of a memory that was asked for must not fade either.
    pub async fn hand_on_request(&mut self, from: MemoryId, to: MemoryId) -> Result<()> {
        execute!(self,
            "UPDATE memories SET may_fade = false WHERE org_id = $1 AND space_id = $2 AND id = $4 AND may_fade
             AND NOT (SELECT may_fade FROM memories WHERE org_id = $1 AND space_id = $2 AND id = $3)", from.0, to.0).await?;
        Ok(())
    }

    /// For each of these, the memories that share most of its rarer terms. At most `reach`
    /// postings are read for each of those terms. Two from one export were compared where it was made.
    pub async fn sharing_words(
        &mut self,
        ids: &[MemoryId],
        reach: i64,
        each: i64,
    ) -> Result<Vec<(MemoryId, MemoryId)>> {
        let pairs = rows!(
            self,
            r#"SELECT wanted AS "wanted!", other.id AS "other!"
             FROM unnest($3::uuid[]) AS wanted,
                 LATERAL (SELECT id, terms, first_revision FROM passages
                          WHERE org_id = $1 AND space_id = $2 AND memory_id = wanted AND last_revision IS NULL LIMIT 1) own,
                 LATERAL (
                     SELECT passage_id FROM (
                         SELECT term, passages, recent FROM terms WHERE org_id = $1 AND space_id = $2
                            AND term = ANY(own.terms) AND passages > 1 AND NOT term ^@ '&' ORDER BY passages LIMIT 5) rare,
                         LATERAL (SELECT passage_id, length FROM (
                                      SELECT recent AS entries
                                      UNION ALL
                                      (SELECT entries FROM postings WHERE org_id = $1 AND space_id = $2 AND term = rare.term
                                          AND last_passage >= own.id ORDER BY last_passage LIMIT 1)
                                      UNION ALL
                                      (SELECT entries FROM postings WHERE org_id = $1 AND space_id = $2 AND term = rare.term
                                          AND last_passage < own.id ORDER BY last_passage DESC LIMIT $4::bigint / 128 + 1)) block, unpacked(entries)
                                  WHERE passage_id < own.id ORDER BY passage_id DESC LIMIT $4) earlier
                     GROUP BY passage_id
                     ORDER BY sum(1 / ln(passages + 1.0::float8)) / sqrt(max(length) + 4.0::float8) DESC, passage_id DESC LIMIT $5) best,
                 LATERAL (SELECT memory_id AS id FROM passages WHERE org_id = $1 AND space_id = $2 AND id = best.passage_id LIMIT 1) other,
                 LATERAL (SELECT imported_from FROM memories WHERE org_id = $1 AND space_id = $2 AND id = wanted LIMIT 1) m
             WHERE m.imported_from IS NULL OR m.imported_from IS DISTINCT FROM (
                 SELECT imported_from FROM memories WHERE org_id = $1 AND space_id = $2 AND id = other.id)"#,
            ids as _,
            reach,
            each
        );
        Ok(pairs.await?.into_iter().map(|row| (row.wanted.into(), row.other.into())).collect())
    }

    /// The other memories that have a passage like this one's first, but for case and a full stop. Up to 100.
    pub async fn with_same_opening(&mut self, id: MemoryId) -> Result<Vec<MemoryId>> {
        let found = values!(
            self,
            r#"SELECT DISTINCT other.memory_id AS "id!: MemoryId"
             FROM (SELECT terms, length, text FROM passages
                   WHERE org_id = $1 AND space_id = $2 AND memory_id = $3 AND last_revision IS NULL ORDER BY id LIMIT 1) own,
                 LATERAL (SELECT term, recent FROM terms WHERE org_id = $1 AND space_id = $2 AND term = ANY(own.terms) AND passages > 1
                             AND NOT term ^@ '&' ORDER BY passages LIMIT 3) rare,
                 LATERAL (SELECT passage_id FROM (
                              SELECT recent AS entries
                              UNION ALL
                              (SELECT entries FROM postings WHERE org_id = $1 AND space_id = $2 AND term = rare.term
                               ORDER BY last_passage DESC)) block, unpacked(entries) posted
                          WHERE posted.length = own.length LIMIT 1000) sharing,
                 LATERAL (SELECT memory_id, text FROM passages WHERE org_id = $1 AND space_id = $2 AND id = sharing.passage_id LIMIT 1) other
             WHERE other.memory_id <> $3 AND lower(rtrim(other.text, '.! ')) = lower(rtrim(own.text, '.! ')) LIMIT 100"#,
            id.0
        );
        Ok(found.await?)
    }

    /// The newest episodes that no summary covers, each with the vector of its first passage.
    pub async fn loose_episodes(
        &mut self,
        model: &str,
        limit: i64,
    ) -> Result<Vec<(MemoryId, Option<String>, Vec<f32>)>> {
        let find = self.query_as(composed!(
            "SELECT m.id, m.workspace, v.embedding::real[] FROM memories m,
                 LATERAL (SELECT id FROM passages WHERE org_id = $1 AND space_id = $2 AND memory_id = m.id
                            AND last_revision IS NULL LIMIT 1) p,
                 LATERAL (SELECT embedding FROM vectors
                          WHERE org_id = $1 AND space_id = $2 AND model = $3 AND passage_id = p.id LIMIT 1) v
             WHERE m.org_id = $1 AND m.space_id = $2 AND kind = 'episodic' AND status IN ('active', 'canonical')
               AND ", is_current!(), " AND (
                   SELECT true FROM links l WHERE org_id = $1 AND space_id = $2 AND to_id = m.id AND relation = $4
                      AND created_by_member IS NULL
                      AND (SELECT kind FROM memories WHERE org_id = $1 AND space_id = $2 AND id = l.from_id) = 'summary'
                   LIMIT 1) IS NULL
             ORDER BY m.position DESC LIMIT $5"
        ));
        Ok(find
            .bind(model)
            .bind(Link::DERIVED_FROM)
            .bind(limit)
            .fetch_all(self.connection())
            .await?)
    }

    /// What Cairn has derived from any of these.
    pub async fn derived_from(&mut self, origins: &[MemoryId]) -> Result<Vec<MemoryId>> {
        let found = values!(
            self,
            r#"SELECT DISTINCT from_id AS "id!: MemoryId" FROM links WHERE org_id = $1 AND space_id = $2 AND to_id = ANY($3)
                AND relation = $4 AND created_by_member IS NULL"#,
            origins as _,
            Link::DERIVED_FROM
        );
        Ok(found.await?)
    }

    /// Keeps a report, and drops the oldest beyond a fixed number.
    pub async fn keep_report(&mut self, report: &Report) -> Result<()> {
        execute!(self, "WITH dropped AS (
                 DELETE FROM lifecycle_runs WHERE org_id = $1 AND space_id = $2 AND id <= (
                     SELECT id FROM lifecycle_runs WHERE org_id = $1 AND space_id = $2 ORDER BY id DESC OFFSET $5 LIMIT 1)
             )
             INSERT INTO lifecycle_runs (org_id, space_id, id, report) VALUES ($1, $2, $3, $4)", report.id.0, Json(report) as _, REPORTS_KEPT - 1).await?;
        Ok(())
    }

    /// Newest first.
    pub async fn reports(&mut self, before: Option<RunId>, limit: u32) -> Result<Vec<Report>> {
        let page = values!(
            self,
            r#"SELECT report AS "report: Json<Report>" FROM lifecycle_runs WHERE org_id = $1 AND space_id = $2 AND ($3::uuid IS NULL OR id < $3)
             ORDER BY id DESC LIMIT $4"#,
            before as _,
            i64::from(limit)
        );
        Ok(page.await?.into_iter().map(|json| json.0).collect())
    }
}
