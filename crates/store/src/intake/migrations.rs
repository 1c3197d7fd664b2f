//! Migrations from other products, and the records that they brought. Writes need the space locked.

use cairn_core::{
    MemoryId, MigrationId, Result,
    migration::{Migration, Rollback},
};
use uuid::Uuid;

use crate::{
    kernel::SpaceTx,
    sql::{
        each,
        in_space::{execute, rows, values},
        only,
    },
};

#[derive(Clone)]
pub struct KnownRecord {
    pub key: String,
    pub memory_id: MemoryId,
    pub digest: Option<Uuid>,
    /// Null if its memory is erased. Otherwise whether that is reviewed, rejected or forgotten.
    pub decided: Option<bool>,
}

/// Of the records in a run's latest pass.
pub struct Progress {
    pub reconciled: i64,
    pub unembedded: i64,
}

/// The records `r` that the run `$3` added, each with its memory `m`.
macro_rules! added_by_run {
    () => {
        " FROM migrated_records r, LATERAL (SELECT id, review, text FROM memories WHERE org_id = $1 AND space_id = $2 AND id = r.memory_id LIMIT 1) m
         WHERE r.org_id = $1 AND r.space_id = $2 AND r.added_in = $3"
    };
}

/// The memories `m` that were extracted from the turns of the run `$3`.
macro_rules! extracted_in_run {
    () => {
        " FROM sources s, LATERAL (SELECT id, review, text FROM memories WHERE org_id = $1 AND space_id = $2 AND source_id = s.id OFFSET 0) m
         WHERE s.org_id = $1 AND s.space_id = $2 AND s.migration_id = $3"
    };
}

/// The condition that a [`Rollback`], in `$4` and `$5`, removes the memory `m`.
macro_rules! is_taken_back {
    () => {
        " AND ($4 OR m.review <> 'reviewed' OR ($5 AND NOT EXISTS (
             SELECT FROM revisions WHERE org_id = $1 AND space_id = $2 AND id = m.id AND observation_count IS NULL AND text <> m.text)))"
    };
}

macro_rules! runs {
    ($tx:ident, $($rest:tt)+) => {
        rows!($tx, Migration, r#"SELECT id, series, state AS "state: _", selected, added, updated, started_at, completed_at
            FROM migration_runs WHERE org_id = $1 AND space_id = $2 "# + $($rest)+)
    };
}

impl SpaceTx {
    /// Newest first.
    pub async fn migrations(
        &mut self,
        series: Option<&str>,
        before: Option<MigrationId>,
        limit: u32,
    ) -> Result<Vec<Migration>> {
        let page = runs!(
            self,
            "AND series = coalesce($3, series) AND ($4::uuid IS NULL OR id < $4) ORDER BY id DESC LIMIT $5",
            series,
            before as _,
            i64::from(limit)
        );
        Ok(page.await?)
    }

    pub async fn migration(&mut self, id: MigrationId) -> Result<Option<Migration>> {
        Ok(runs!(self, "AND id = $3", id.0).await?.pop())
    }

    pub async fn save_migration(&mut self, run: &Migration, new_pass: bool) -> Result<()> {
        execute!(self,
            "INSERT INTO migration_runs AS stored (org_id, space_id, id, series, state, selected, added, updated, started_at, completed_at, pass)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
             ON CONFLICT (org_id, space_id, id) DO UPDATE SET state = $5, selected = $6, added = $7, updated = $8, completed_at = $10,
                 pass = CASE WHEN $12 THEN $11 ELSE stored.pass END",
            run.id.0, run.series, run.state.as_str(), run.selected, run.added, run.updated, run.started_at, run.completed_at,
            Uuid::new_v4(), new_pass).await?;
        Ok(())
    }

    pub async fn known_records(&mut self, keys: &[&str]) -> Result<Vec<KnownRecord>> {
        let found = rows!(self, KnownRecord,
            "SELECT key, memory_id, digest, (SELECT review <> 'unreviewed' OR forgotten_at IS NOT NULL FROM memories
                                             WHERE org_id = $1 AND space_id = $2 AND id = r.memory_id) AS decided
             FROM unnest($3::text[]) AS wanted, LATERAL (
                 SELECT key, memory_id, digest FROM migrated_records WHERE org_id = $1 AND space_id = $2 AND key = wanted LIMIT 1) r",
            keys as _);
        Ok(found.await?)
    }

    /// Counts them as reconciled in the run's pass. No two may have the same key.
    pub async fn save_records(&mut self, run: MigrationId, records: &[KnownRecord]) -> Result<()> {
        execute!(self,
            "INSERT INTO migrated_records (org_id, space_id, added_in, last_pass, key, memory_id, digest)
             SELECT $1, $2, $3, (SELECT pass FROM migration_runs WHERE org_id = $1 AND space_id = $2 AND id = $3), key, memory_id, digest
             FROM unnest($4::text[], $5::uuid[], $6::uuid[]) AS record (key, memory_id, digest)
             ON CONFLICT (org_id, space_id, key) DO UPDATE SET last_pass = excluded.last_pass, digest = excluded.digest",
            run.0, each(records, |record| &record.key) as _, &each(records, |record| record.memory_id.0),
            each(records, |record| record.digest) as _).await?;
        Ok(())
    }

    pub async fn migration_progress(&mut self, run: MigrationId, model: &str) -> Result<Progress> {
        let counts = rows!(
            self,
            Progress,
            r#"SELECT count(*) AS "reconciled!", count(*) FILTER (WHERE (
                   SELECT true FROM passages p WHERE org_id = $1 AND space_id = $2 AND memory_id = r.memory_id AND last_revision IS NULL
                      AND (SELECT true FROM vectors WHERE org_id = $1 AND space_id = $2 AND model = $4 AND passage_id = p.id) IS NULL
                   LIMIT 1)) AS "unembedded!"
               FROM migrated_records r WHERE org_id = $1 AND space_id = $2
                  AND last_pass = (SELECT pass FROM migration_runs WHERE org_id = $1 AND space_id = $2 AND id = $3)"#,
            run.0,
            model
        );
        only(counts.await?)
    }

    /// The memories whose latest revision this run made. Their records will be read anew by the next.
    pub async fn take_edited_by(&mut self, run: MigrationId, limit: i64) -> Result<Vec<MemoryId>> {
        let taken = values!(
            self,
            r#"UPDATE migrated_records SET digest = NULL WHERE org_id = $1 AND space_id = $2 AND memory_id = ANY(ARRAY(
                   SELECT id FROM memories WHERE org_id = $1 AND space_id = $2 AND change_id = $3 LIMIT $4))
               RETURNING memory_id AS "id: MemoryId""#,
            run.0,
            limit
        );
        Ok(taken.await?)
    }

    /// The memories that this run added. Their records go, so that a later run can add them again.
    pub async fn take_added_by(
        &mut self,
        run: MigrationId,
        rollback: &Rollback,
        limit: i64,
    ) -> Result<Vec<MemoryId>> {
        let take = self.query_as(composed!(
            "WITH taken AS (
                 DELETE FROM migrated_records WHERE org_id = $1 AND space_id = $2
                    AND key = ANY(ARRAY(SELECT key",
            added_by_run!(),
            is_taken_back!(),
            " LIMIT $6)) RETURNING memory_id)
             SELECT memory_id FROM taken UNION ALL (SELECT m.id",
            extracted_in_run!(),
            is_taken_back!(),
            " LIMIT $6)"
        ));
        let take = take.bind(run).bind(rollback.include_reviewed).bind(rollback.include_approved);
        self.column(take.bind(limit)).await
    }

    /// Removes the run's turns that no memory cites, so that a later run can bring them again.
    pub async fn drop_turns_of(&mut self, run: MigrationId) -> Result<()> {
        execute!(self, "WITH removed AS (
                 DELETE FROM sources s WHERE org_id = $1 AND space_id = $2 AND migration_id = $3
                    AND (SELECT true FROM memories WHERE org_id = $1 AND space_id = $2 AND source_id = s.id LIMIT 1) IS NULL
                 RETURNING octet_length(sealed) AS size
             )
             UPDATE storage_usage SET bytes = bytes - (SELECT coalesce(sum(size), 0) FROM removed)
             WHERE org_id = $1 AND space_id = $2", run.0).await?;
        Ok(())
    }

    pub async fn count_added_by(&mut self, run: MigrationId) -> Result<i64> {
        let count = self.query_as(composed!(
            "SELECT (SELECT count(*)",
            added_by_run!(),
            ") + (SELECT count(*)",
            extracted_in_run!(),
            ")"
        ));
        Ok(self.column(count.bind(run)).await?.pop().unwrap_or_default())
    }
}
