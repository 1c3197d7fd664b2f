//! Connections and their runs. Every write here needs the space locked.

use cairn_core::{
    ConnectionId, MemoryId, Result,
    connection::{Connection, SyncRun},
};
use sqlx::types::Json;

use crate::SpaceTx;

const RUNS_KEPT: i32 = 100;

impl SpaceTx {
    /// All of them, oldest first, or one.
    pub async fn connections(&mut self, only: Option<ConnectionId>) -> Result<Vec<Connection>> {
        let find = self.query_as(
            "SELECT *, (SELECT report FROM sync_runs WHERE org_id = $1 AND space_id = $2 AND connection_id = c.id
                        ORDER BY number DESC LIMIT 1) AS last_run
             FROM connections c WHERE org_id = $1 AND space_id = $2 AND id = coalesce($3, id) ORDER BY id",
        );
        Ok(find.bind(only).fetch_all(self.connection()).await?)
    }

    /// With its last run. Its credential is kept only while it may still be needed.
    pub async fn save_connection(
        &mut self,
        connection: &Connection,
        new_credential: Option<&[u8]>,
    ) -> Result<()> {
        let save = self.query(
            "INSERT INTO connections AS old (org_id, space_id, id, kind, name, owner_id, workspace, every_seconds, state, created_at, sealed)
             SELECT $1, $2, id, kind, name, owner_id, workspace, every_seconds, state, created_at, $4
             FROM jsonb_populate_record(NULL::connections, $3)
             ON CONFLICT (org_id, space_id, id) DO UPDATE SET name = excluded.name, owner_id = excluded.owner_id,
                 every_seconds = excluded.every_seconds, state = excluded.state,
                 sealed = CASE WHEN excluded.state <> 'removing' THEN coalesce($4, old.sealed) END",
        );
        save.bind(Json(connection)).bind(new_credential).execute(self.connection()).await?;
        match &connection.last_run {
            Some(run) => self.save_run(connection.id, run).await,
            None => Ok(()),
        }
    }

    pub async fn sealed_credential(&mut self, id: ConnectionId) -> Result<Option<Vec<u8>>> {
        let one = self.query_as(
            "SELECT sealed FROM connections WHERE org_id = $1 AND space_id = $2 AND id = $3",
        );
        Ok(self.column::<Option<Vec<u8>>>(one.bind(id)).await?.pop().flatten())
    }

    /// What it brought stays, and can be edited from now on.
    pub async fn delete_connection(&mut self, id: ConnectionId) -> Result<()> {
        let delete = self.query(
            "WITH freed AS (
                 UPDATE memories SET connection_id = NULL WHERE org_id = $1 AND space_id = $2 AND connection_id = $3 RETURNING id
             ), past AS (
                 UPDATE revisions SET connection_id = NULL WHERE org_id = $1 AND space_id = $2 AND id = ANY(ARRAY(SELECT id FROM freed))
             )
             DELETE FROM connections WHERE org_id = $1 AND space_id = $2 AND id = $3",
        );
        delete.bind(id).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn from_connection(&mut self, id: ConnectionId, limit: i64) -> Result<Vec<MemoryId>> {
        let find = self.query_as("SELECT id FROM memories WHERE org_id = $1 AND space_id = $2 AND connection_id = $3 LIMIT $4");
        self.column(find.bind(id).bind(limit)).await
    }

    /// Also drops the oldest beyond a fixed number.
    pub async fn save_run(&mut self, connection: ConnectionId, run: &SyncRun) -> Result<()> {
        let save = self.query(
            "WITH dropped AS (
                 DELETE FROM sync_runs WHERE org_id = $1 AND space_id = $2 AND connection_id = $3 AND number <= $4 - $6
             )
             INSERT INTO sync_runs (org_id, space_id, connection_id, number, report) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (org_id, space_id, connection_id, number) DO UPDATE SET report = $5",
        );
        save.bind(connection)
            .bind(run.number)
            .bind(Json(run))
            .bind(RUNS_KEPT)
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// Newest first.
    pub async fn sync_runs(
        &mut self,
        connection: ConnectionId,
        before: i32,
        limit: u32,
    ) -> Result<Vec<SyncRun>> {
        let page = self.query_as(
            "SELECT report FROM sync_runs WHERE org_id = $1 AND space_id = $2 AND connection_id = $3 AND number < $4
             ORDER BY number DESC LIMIT $5",
        );
        let runs: Vec<Json<SyncRun>> =
            self.column(page.bind(connection).bind(before).bind(i64::from(limit))).await?;
        Ok(runs.into_iter().map(|run| run.0).collect())
    }
}
