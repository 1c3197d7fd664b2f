use cairn_core::{
    Result, SourceId,
    source::{Source, SourceState},
};
use sqlx::types::Json;

use crate::SpaceTx;

macro_rules! columns {
    () => {
        "id, kind, external_id, workspace, state, retained, observed_at, created_at, created_by_member, created_by_agent"
    };
}

#[derive(sqlx::FromRow)]
struct Listed {
    #[sqlx(flatten)]
    source: Source,
    position: i64,
}

impl SpaceTx {
    /// It needs the space locked. `source` must not carry its messages.
    pub async fn insert_source(&mut self, source: &Source, sealed: Option<&[u8]>) -> Result<()> {
        let insert = self.query(concat!(
            "WITH reserved AS (
                 UPDATE space_totals SET last_position = last_position + 1
                 WHERE org_id = $1 AND space_id = $2 RETURNING last_position
             )
             INSERT INTO sources (org_id, space_id, position, sealed, ",
            columns!(),
            ")
             SELECT $1, $2, (SELECT last_position FROM reserved), $4, ",
            columns!(),
            "
             FROM jsonb_populate_record(NULL::sources, $3)"
        ));
        insert.bind(Json(source)).bind(sealed).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn source(&mut self, id: SourceId) -> Result<Option<Source>> {
        let one = self.query_as(concat!(
            "SELECT ",
            columns!(),
            " FROM sources WHERE org_id = $1 AND space_id = $2 AND id = $3"
        ));
        Ok(one.bind(id).fetch_optional(self.connection()).await?)
    }

    pub async fn sealed_text(&mut self, id: SourceId) -> Result<Option<Vec<u8>>> {
        let one = self
            .query_as("SELECT sealed FROM sources WHERE org_id = $1 AND space_id = $2 AND id = $3");
        Ok(self.column::<Option<Vec<u8>>>(one.bind(id)).await?.pop().flatten())
    }

    /// Newest first, each with its position.
    pub async fn sources(&mut self, before: Option<i64>, limit: u32) -> Result<Vec<(Source, i64)>> {
        let page = self.query_as(concat!(
            "SELECT position, ",
            columns!(),
            " FROM sources WHERE org_id = $1 AND space_id = $2 AND position < $3
             ORDER BY position DESC LIMIT $4"
        ));
        let page = page.bind(before.unwrap_or(i64::MAX)).bind(i64::from(limit));
        let rows: Vec<Listed> = page.fetch_all(self.connection()).await?;
        Ok(rows.into_iter().map(|row| (row.source, row.position)).collect())
    }

    /// Ends its wait for extraction, which drops its text unless that is retained.
    pub async fn settle_source(&mut self, id: SourceId, state: SourceState) -> Result<()> {
        let settle = self.query(
            "WITH refunded AS (
                 UPDATE storage_usage SET bytes = bytes - coalesce((
                     SELECT octet_length(sealed) FROM sources WHERE org_id = $1 AND space_id = $2 AND id = $3 AND NOT retained), 0)
                 WHERE org_id = $1 AND space_id = $2
             )
             UPDATE sources SET state = $4, sealed = CASE WHEN retained THEN sealed END
             WHERE org_id = $1 AND space_id = $2 AND id = $3",
        );
        settle.bind(id).bind(state).execute(self.connection()).await?;
        Ok(())
    }
}
