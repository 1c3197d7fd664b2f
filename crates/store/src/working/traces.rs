//! Reasoning traces. Every write here needs the space locked.

use cairn_core::{
    AgentId, MemoryId, Result, Timestamp, TraceId,
    reasoning::{Thought, Trace},
};
use sqlx::types::Json;
use uuid::Uuid;

use crate::{
    sql::in_space::{execute, rows, values},
    tx::SpaceTx,
};

struct TraceRow {
    id: TraceId,
    thoughts: Json<Vec<Thought>>,
    current: i32,
    conclusion_id: Option<MemoryId>,
    created_at: Timestamp,
    created_by_agent: Option<AgentId>,
    updated_at: Timestamp,
}

impl From<TraceRow> for Trace {
    fn from(row: TraceRow) -> Self {
        let TraceRow {
            id,
            thoughts,
            current,
            conclusion_id,
            created_at,
            created_by_agent,
            updated_at,
        } = row;
        Self {
            id,
            thoughts: thoughts.0,
            current,
            conclusion_id,
            created_at,
            created_by_agent,
            updated_at,
        }
    }
}

macro_rules! traces {
    ($tx:ident, $thoughts:literal, $($rest:tt)+) => {
        rows!($tx, TraceRow, "SELECT " + $thoughts + r#" AS "thoughts!: _", id, current, conclusion_id AS "conclusion_id: _",
                created_at, created_by_agent AS "created_by_agent: _", updated_at
            FROM traces WHERE org_id = $1 AND space_id = $2 "# + $($rest)+)
    };
}

impl SpaceTx {
    pub async fn insert_trace(&mut self, trace: &Trace) -> Result<()> {
        execute!(self,
            "WITH reserved AS (
                 UPDATE space_totals SET last_position = last_position + 1
                 WHERE org_id = $1 AND space_id = $2 RETURNING last_position
             )
             INSERT INTO traces (org_id, space_id, position, id, current, conclusion_id, created_at, created_by_agent, updated_at, thoughts)
             VALUES ($1, $2, (SELECT last_position FROM reserved), $3, $4, $5, $6, $7, $8, $9)",
            trace.id.0, trace.current, trace.conclusion_id as _, trace.created_at, trace.created_by_agent as _, trace.updated_at, Json(&trace.thoughts) as _).await?;
        Ok(())
    }

    pub async fn update_trace(&mut self, trace: &Trace) -> Result<()> {
        execute!(self, "UPDATE traces SET thoughts = $4, current = $5, updated_at = $6 WHERE org_id = $1 AND space_id = $2 AND id = $3",
            trace.id.0, Json(&trace.thoughts) as _, trace.current, trace.updated_at).await?;
        Ok(())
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
        Ok(traces!(self, "thoughts", "AND id = $3", id.0).await?.pop().map(Into::into))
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
        let page = traces!(
            self,
            "jsonb_build_array(thoughts -> 0)",
            "AND id < $3 ORDER BY id DESC LIMIT $4",
            before,
            i64::from(limit)
        );
        Ok(page.await?.into_iter().map(Into::into).collect())
    }

    pub async fn erase_trace(&mut self, id: TraceId) -> Result<()> {
        execute!(self,
            "WITH removed AS (DELETE FROM traces WHERE org_id = $1 AND space_id = $2 AND id = $3 RETURNING thoughts)
             UPDATE storage_usage SET bytes = bytes - (
                 SELECT coalesce(sum(octet_length(one ->> 'thought')), 0) FROM removed, jsonb_array_elements(thoughts) AS one)
             WHERE org_id = $1 AND space_id = $2", id.0).await?;
        Ok(())
    }
}
