//! Reasoning traces. Every write here needs the space locked.

use cairn_core::{
    AgentId, MemoryId, Result, Timestamp, TraceId,
    reasoning::{Thought, Trace},
};
use uuid::Uuid;

use crate::{
    kernel::SpaceTx,
    sql::{
        each,
        in_space::{execute, rows, values},
    },
};

struct TraceRow {
    id: TraceId,
    current: i32,
    conclusion_id: Option<MemoryId>,
    created_at: Timestamp,
    created_by_agent: Option<AgentId>,
    updated_at: Timestamp,
}

impl From<TraceRow> for Trace {
    fn from(row: TraceRow) -> Self {
        let TraceRow { id, current, conclusion_id, created_at, created_by_agent, updated_at } = row;
        Self {
            id,
            thoughts: Vec::new(),
            current,
            conclusion_id,
            created_at,
            created_by_agent,
            updated_at,
        }
    }
}

macro_rules! traces {
    ($tx:ident, $($rest:tt)+) => {
        rows!($tx, TraceRow, r#"SELECT id, current, conclusion_id AS "conclusion_id: _",
                created_at, created_by_agent AS "created_by_agent: _", updated_at
            FROM traces WHERE org_id = $1 AND space_id = $2 "# + $($rest)+)
    };
}

impl SpaceTx {
    pub async fn insert_trace(&mut self, trace: &Trace) -> Result<()> {
        rows!(self,
            "WITH reserved AS (
                 UPDATE space_totals SET last_position = last_position + 1
                 WHERE org_id = $1 AND space_id = $2 RETURNING last_position
             )
             INSERT INTO traces (org_id, space_id, position, id, current, conclusion_id, created_at, created_by_agent, updated_at)
             SELECT $1, $2, (SELECT last_position FROM reserved), $3, $4, $5, $6, $7, $8 RETURNING true AS done",
            trace.id.0, trace.current, trace.conclusion_id as _, trace.created_at, trace.created_by_agent as _, trace.updated_at).await?;
        self.save_thoughts(trace.id, &Vec::from_iter(&trace.thoughts)).await
    }

    /// Writes only the thoughts that are new or have changed.
    pub async fn update_trace(&mut self, before: &Trace, after: &Trace) -> Result<()> {
        execute!(self, "UPDATE traces SET current = $4, updated_at = $5 WHERE org_id = $1 AND space_id = $2 AND id = $3",
            after.id.0, after.current, after.updated_at).await?;
        let marks = |thought: &Thought| (thought.branch_point, thought.explored);
        let earlier = before
            .thoughts
            .iter()
            .map(|thought| Some(marks(thought)))
            .chain(std::iter::repeat(None));
        let changed = after
            .thoughts
            .iter()
            .zip(earlier)
            .filter(|(thought, earlier)| Some(marks(thought)) != *earlier);
        let changed = Vec::from_iter(changed.map(|(thought, _)| thought));
        self.save_thoughts(after.id, &changed).await
    }

    async fn save_thoughts(&mut self, trace: TraceId, thoughts: &[&Thought]) -> Result<()> {
        execute!(self,
            "INSERT INTO thoughts (org_id, space_id, trace_id, id, parent, thought, confidence, branch_point, explored, created_at)
             SELECT $1, $2, $3, unnest($4::int[]), unnest($5::int[]), unnest($6::text[]), unnest($7::float8[]),
                    unnest($8::boolean[]), unnest($9::boolean[]), unnest($10::timestamptz[])
             ON CONFLICT (org_id, space_id, trace_id, id) DO UPDATE SET branch_point = excluded.branch_point, explored = excluded.explored",
            trace.0, &each(thoughts, |it| it.id), each(thoughts, |it| it.parent) as _, each(thoughts, |it| &it.thought) as _,
            each(thoughts, |it| it.confidence) as _, &each(thoughts, |it| it.branch_point), &each(thoughts, |it| it.explored),
            &each(thoughts, |it| it.created_at)).await?;
        Ok(())
    }

    async fn with_thoughts(&mut self, rows: Vec<TraceRow>, most_each: i64) -> Result<Vec<Trace>> {
        let mut traces = Vec::from_iter(rows.into_iter().map(Trace::from));
        let found = rows!(
            self,
            r#"SELECT place AS "place!", id, parent, thought, confidence, branch_point, explored, created_at
               FROM unnest($3::uuid[]) WITH ORDINALITY AS asked (wanted, place), LATERAL (
                   SELECT id, parent, thought, confidence, branch_point, explored, created_at FROM thoughts
                   WHERE org_id = $1 AND space_id = $2 AND trace_id = wanted ORDER BY id LIMIT $4) first
               ORDER BY id"#,
            &each(&traces, |trace| trace.id.0),
            most_each
        );
        for row in found.await? {
            traces[row.place as usize - 1].thoughts.push(Thought {
                id: row.id,
                parent: row.parent,
                thought: row.thought,
                confidence: row.confidence,
                branch_point: row.branch_point,
                explored: row.explored,
                created_at: row.created_at,
            });
        }
        traces.retain(|trace| !trace.thoughts.is_empty());
        Ok(traces)
    }

    /// Returns false if there is no such trace.
    pub async fn conclude_trace(&mut self, id: TraceId, conclusion: MemoryId) -> Result<bool> {
        let concluded = execute!(
            self,
            "UPDATE traces SET conclusion_id = $4 WHERE org_id = $1 AND space_id = $2 AND id = $3",
            id.0,
            conclusion.0
        );
        Ok(concluded.await?.rows_affected() > 0)
    }

    pub async fn trace(&mut self, id: TraceId) -> Result<Option<Trace>> {
        let found = traces!(self, "AND id = $3", id.0).await?;
        Ok(self.with_thoughts(found, i64::MAX).await?.pop())
    }

    /// Of those that this agent began, the one that moved last.
    pub async fn latest_trace(&mut self, agent: Option<AgentId>) -> Result<Option<TraceId>> {
        let latest = values!(self,
            "SELECT id FROM traces WHERE org_id = $1 AND space_id = $2 AND created_by_agent IS NOT DISTINCT FROM $3
             ORDER BY updated_at DESC LIMIT 1", agent as _);
        Ok(latest.await?.pop().map(Into::into))
    }

    /// Newest first, each with its first thought alone.
    pub async fn traces(&mut self, before: Option<TraceId>, limit: u32) -> Result<Vec<Trace>> {
        let before = before.map_or(Uuid::max(), |id| id.0);
        let page = traces!(self, "AND id < $3 ORDER BY id DESC LIMIT $4", before, i64::from(limit))
            .await?;
        self.with_thoughts(page, 1).await
    }

    pub async fn erase_trace(&mut self, id: TraceId) -> Result<()> {
        execute!(self,
            "WITH removed AS (DELETE FROM traces WHERE org_id = $1 AND space_id = $2 AND id = $3)
             UPDATE storage_usage SET bytes = bytes - (
                 SELECT coalesce(sum(octet_length(thought)), 0) FROM thoughts WHERE org_id = $1 AND space_id = $2 AND trace_id = $3)
             WHERE org_id = $1 AND space_id = $2", id.0).await?;
        Ok(())
    }
}
