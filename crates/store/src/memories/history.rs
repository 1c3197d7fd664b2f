//! Revisions across memories, provenance, and receipts.

use cairn_core::{
    AgentId, ChangeId, EventId, MemoryId, Result, SourceId, Timestamp,
    history::{Given, Receipt},
    memory::{Confirmation, Link, Memory},
};
use sqlx::types::Json;
use uuid::Uuid;

use crate::{
    kernel::SpaceTx,
    sql::{
        each,
        in_space::{rows, values},
    },
};

pub struct TimelineFilter {
    pub memory: Option<MemoryId>,
    pub since: Option<Timestamp>,
    pub as_of: Option<Timestamp>,
    /// The time, memory and revision that the page before ended with.
    pub before: Option<(Timestamp, MemoryId, i32)>,
}

impl SpaceTx {
    /// Newest first, with the first `chars` of each text.
    pub async fn timeline(
        &mut self,
        filter: &TimelineFilter,
        limit: u32,
        chars: i32,
    ) -> Result<Vec<Memory>> {
        macro_rules! timeline {
            ($condition:literal) => {
                composed!(
                    "SELECT id, left(text, $10) AS text, ", fields_but_text!(), " FROM ", every_revision!(), "
                     WHERE ($4::timestamptz IS NULL OR updated_at >= $4) AND ($5::timestamptz IS NULL OR updated_at <= $5)
                       AND ($6::timestamptz IS NULL OR (updated_at, id, revision) < ($6, $7, $8))", $condition, "
                     ORDER BY updated_at DESC, id DESC, revision DESC LIMIT $9"
                )
            };
        }
        let page =
            self.query_as(filter.memory.map_or(timeline!(""), |_| timeline!(" AND id = $3")));
        let page = page.bind(filter.memory).bind(filter.since).bind(filter.as_of);
        let before = filter.before;
        let page =
            page.bind(before.map(|b| b.0)).bind(before.map(|b| b.1)).bind(before.map(|b| b.2));
        self.fetch_memories(page.bind(i64::from(limit)).bind(chars)).await
    }

    /// The confirmations that made no revision, newest first.
    pub async fn confirmations(
        &mut self,
        filter: &TimelineFilter,
        limit: u32,
    ) -> Result<Vec<(MemoryId, Confirmation)>> {
        let before = filter.before;
        let page = rows!(
            self,
            r#"SELECT id, one AS "one!: Json<Confirmation>" FROM memories, jsonb_array_elements(confirmed) AS one,
                 LATERAL (SELECT (one ->> 'at')::timestamptz AS at, (one ->> 'revision')::int AS confirms) its
             WHERE org_id = $1 AND space_id = $2 AND confirmations > 0 AND one ->> 'how' <> 'still_true'
               AND id BETWEEN coalesce($3::uuid, $10) AND coalesce($3, $11)
               AND ($4::timestamptz IS NULL OR at >= $4) AND ($5::timestamptz IS NULL OR at <= $5)
               AND ($6::timestamptz IS NULL OR (at, id, confirms) < ($6, $7::uuid, $8::int))
             ORDER BY at DESC, id DESC, confirms DESC LIMIT $9"#,
            filter.memory as _,
            filter.since,
            filter.as_of,
            before.map(|b| b.0),
            before.map(|b| b.1) as _,
            before.map(|b| b.2),
            i64::from(limit),
            Uuid::nil(),
            Uuid::max()
        );
        Ok(page.await?.into_iter().map(|row| (row.id.into(), row.one.0)).collect())
    }

    /// The revision that stood at a time.
    pub async fn memory_as_of(&mut self, id: MemoryId, at: Timestamp) -> Result<Option<Memory>> {
        let find = self.query_as(composed!(
            "SELECT id, ",
            fields!(),
            " FROM (SELECT id, ",
            fields!(),
            " FROM ",
            every_revision!(),
            " WHERE id = $3 AND updated_at <= $4 ORDER BY revision DESC LIMIT 1) r WHERE ",
            past_is_open!()
        ));
        Ok(self.fetch_memories(find.bind(id).bind(at)).await?.pop())
    }

    /// The revisions below `before`, the current one included, newest first. With `texts` false,
    /// their texts are left empty.
    pub async fn revisions(
        &mut self,
        id: MemoryId,
        before: i32,
        limit: u32,
        texts: bool,
    ) -> Result<Vec<Memory>> {
        let find = self.query_as(composed!(
            "SELECT id, CASE WHEN $6 THEN text ELSE '' END AS text, ",
            fields_but_text!(),
            " FROM ",
            every_revision!(),
            " WHERE id = $3 AND revision < $4 ORDER BY revision DESC LIMIT $5"
        ));
        self.fetch_memories(find.bind(id).bind(before).bind(i64::from(limit)).bind(texts)).await
    }

    /// For each of these memories that has one, its latest revision below a number.
    pub async fn revisions_below(&mut self, wanted: &[(MemoryId, i32)]) -> Result<Vec<Memory>> {
        let find = self.query_as(composed!(
            "SELECT id, ",
            fields!(),
            " FROM unnest($3::uuid[], $4::int[]) AS asked (wanted, below), LATERAL (
                 SELECT id, ",
            fields!(),
            " FROM ",
            every_revision!(),
            " WHERE id = wanted AND revision < below
                 ORDER BY revision DESC LIMIT 1) found"
        ));
        self.fetch_memories(find.bind(each(wanted, |one| one.0)).bind(each(wanted, |one| one.1)))
            .await
    }

    /// Each memory that a change revised, with the first and the last revision that it made.
    pub async fn revised_in(&mut self, change: ChangeId) -> Result<Vec<(MemoryId, i32, i32)>> {
        let find = self.query_as(composed!(
            "SELECT id, min(revision), max(revision) FROM ",
            every_revision!(),
            " WHERE change_id = $3 GROUP BY id ORDER BY id"
        ));
        Ok(find.bind(change).fetch_all(self.connection()).await?)
    }

    pub async fn closed_by(&mut self, survivors: &[MemoryId]) -> Result<Vec<Memory>> {
        let find = self.query_as(composed!(
            "SELECT id, ", fields!(), " FROM memories WHERE org_id = $1 AND space_id = $2 AND superseded_by = ANY($3) ORDER BY position"
        ));
        self.fetch_memories(find.bind(survivors)).await
    }

    pub async fn from_source(&mut self, source: SourceId) -> Result<Vec<MemoryId>> {
        let found = values!(
            self,
            r#"SELECT id AS "id!: MemoryId" FROM memories WHERE org_id = $1 AND space_id = $2 AND source_id = $3"#,
            source.0
        );
        Ok(found.await?)
    }

    /// Those of these that exist, with all that Cairn derived from them at any remove and, if
    /// asked, the duplicates that were collapsed into any of those.
    pub async fn with_descendants(
        &mut self,
        ids: &[MemoryId],
        duplicates: bool,
    ) -> Result<Vec<MemoryId>> {
        let found = values!(
            self,
            r#"WITH RECURSIVE found (id) AS (
                 SELECT id FROM memories WHERE org_id = $1 AND space_id = $2 AND id = ANY($3)
                 UNION
                 SELECT next.from_id FROM found, LATERAL (
                     SELECT from_id FROM links WHERE org_id = $1 AND space_id = $2 AND to_id = found.id
                        AND relation = $4 AND created_by_member IS NULL
                     UNION ALL
                     SELECT id FROM memories WHERE org_id = $1 AND space_id = $2 AND superseded_by = found.id
                        AND closed_as = 'duplicate' AND $5) next
             )
             SELECT id AS "id!: MemoryId" FROM found ORDER BY 1"#,
            ids as _,
            Link::DERIVED_FROM,
            duplicates
        );
        Ok(found.await?)
    }

    /// Newest first.
    pub async fn receipts(
        &mut self,
        memory: Option<MemoryId>,
        agent: Option<AgentId>,
        before: Option<EventId>,
        limit: u32,
    ) -> Result<Vec<Receipt>> {
        let page = rows!(
            self,
            r#"SELECT id AS "id!", occurred_at AS "occurred_at!", action AS "action!", agent_id,
                    (SELECT receipt FROM receipts WHERE org_id = $1 AND id = e.id) AS "memories!: Json<Vec<Given>>",
                    (SELECT name FROM agents WHERE org_id = $1 AND id = e.agent_id) AS agent
             FROM receipts e WHERE org_id = $1 AND space_id = $2 AND id < $5 AND memory_ids IS NOT NULL
               AND action IN ('memory.recall', 'memory.bootstrap', 'memory.prompt', 'memory.similar', 'memory.read')
               AND ($3::uuid IS NULL OR $3 = ANY (memory_ids))
               AND ($4::uuid IS NULL OR agent_id = $4)
             ORDER BY id DESC LIMIT $6"#,
            memory as _,
            agent as _,
            before.map_or(Uuid::max(), |id| id.0),
            i64::from(limit)
        );
        let receipts = page.await?.into_iter().map(|row| Receipt {
            id: row.id.into(),
            occurred_at: row.occurred_at,
            action: row.action,
            agent_id: row.agent_id.map(Into::into),
            agent: row.agent,
            memories: row.memories.0,
        });
        Ok(receipts.collect())
    }
}
