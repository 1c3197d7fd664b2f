//! Reasoning traces. Every write here needs the space locked.

use cairn_core::{AgentId, MemoryId, Result, TraceId, reasoning::Trace};
use sqlx::types::Json;

use crate::SpaceTx;

impl SpaceTx {
    pub async fn insert_trace(&mut self, trace: &Trace) -> Result<()> {
        let insert = self.query(
            "WITH reserved AS (
                 UPDATE space_totals SET last_position = last_position + 1
                 WHERE org_id = $1 AND space_id = $2 RETURNING last_position
             )
             INSERT INTO traces (org_id, space_id, position, id, thoughts, current, conclusion_id, created_at, created_by_agent, updated_at)
             SELECT $1, $2, (SELECT last_position FROM reserved), id, thoughts, current, conclusion_id, created_at, created_by_agent, updated_at
             FROM jsonb_populate_record(NULL::traces, $3)",
        );
        insert.bind(Json(trace)).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn update_trace(&mut self, trace: &Trace) -> Result<()> {
        let update = self.query(
            "UPDATE traces SET thoughts = $4, current = $5, updated_at = $6 WHERE org_id = $1 AND space_id = $2 AND id = $3",
        );
        let update = update
            .bind(trace.id)
            .bind(Json(&trace.thoughts))
            .bind(trace.current)
            .bind(trace.updated_at);
        update.execute(self.connection()).await?;
        Ok(())
    }

    /// Returns false if there is no such trace.
    pub async fn conclude_trace(&mut self, id: TraceId, conclusion: MemoryId) -> Result<bool> {
        let conclude = self.query(
            "UPDATE traces SET conclusion_id = $4 WHERE org_id = $1 AND space_id = $2 AND id = $3",
        );
        Ok(conclude.bind(id).bind(conclusion).execute(self.connection()).await?.rows_affected() > 0)
    }

    pub async fn trace(&mut self, id: TraceId) -> Result<Option<Trace>> {
        let one =
            self.query_as("SELECT * FROM traces WHERE org_id = $1 AND space_id = $2 AND id = $3");
        Ok(one.bind(id).fetch_optional(self.connection()).await?)
    }

    /// Of those that this agent began, the one that moved last.
    pub async fn latest_trace(&mut self, agent: Option<AgentId>) -> Result<Option<TraceId>> {
        let latest = self.query_as(
            "SELECT id FROM traces WHERE org_id = $1 AND space_id = $2 AND created_by_agent IS NOT DISTINCT FROM $3
             ORDER BY updated_at DESC LIMIT 1",
        );
        Ok(self.column(latest.bind(agent)).await?.pop())
    }

    /// Newest first, each with its first thought alone.
    pub async fn traces(&mut self, before: Option<TraceId>, limit: u32) -> Result<Vec<Trace>> {
        let page = self.query_as(
            "SELECT id, jsonb_build_array(thoughts -> 0) AS thoughts, current, conclusion_id, created_at, created_by_agent, updated_at
             FROM traces WHERE org_id = $1 AND space_id = $2 AND id < $3 ORDER BY id DESC LIMIT $4",
        );
        let page = page.bind(before.map_or(uuid::Uuid::max(), |id| id.0)).bind(i64::from(limit));
        Ok(page.fetch_all(self.connection()).await?)
    }

    pub async fn erase_trace(&mut self, id: TraceId) -> Result<()> {
        let erase = self.query(
            "WITH removed AS (DELETE FROM traces WHERE org_id = $1 AND space_id = $2 AND id = $3 RETURNING thoughts)
             UPDATE storage_usage SET bytes = bytes - (
                 SELECT coalesce(sum(octet_length(one ->> 'thought')), 0) FROM removed, jsonb_array_elements(thoughts) AS one)
             WHERE org_id = $1 AND space_id = $2",
        );
        erase.bind(id).execute(self.connection()).await?;
        Ok(())
    }
}
