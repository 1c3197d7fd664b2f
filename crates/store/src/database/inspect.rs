//! What backing up, restoring and diagnosing need to know of a database.

use std::collections::BTreeSet;

use cairn_core::Result;
use sqlx::{Connection, FromRow, PgConnection, Row, postgres::PgRow};

use super::{pool, schema::SetupError};

pub use super::version::{SOUND_PGVECTOR, is_before};

#[derive(FromRow)]
pub struct Facts {
    pub postgres_major: i32,
    pub pgvector: Option<String>,
    pub has_tables: bool,
    /// Whether the role that asked is past row-level security.
    pub sees_every_row: bool,
    pub is_standby: bool,
}

pub async fn facts(url: &str) -> Result<Facts, SetupError> {
    let row = ask(
        url,
        "SELECT current_setting('server_version_num')::int / 10000 AS postgres_major,
                (SELECT extversion FROM pg_extension WHERE extname = 'vector') AS pgvector,
                EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema) AS has_tables,
                rolsuper OR rolbypassrls AS sees_every_row, pg_is_in_recovery() AS is_standby
         FROM pg_roles WHERE rolname = current_user",
    );
    Ok(Facts::from_row(&row.await?)?)
}

/// The fingerprints of the master keys that the organizations' keys are wrapped by.
pub async fn master_keys_in_use(backup_url: &str) -> Result<BTreeSet<String>, SetupError> {
    let row = ask(
        backup_url,
        "SELECT coalesce(string_agg(DISTINCT master_key, ' '), '') FROM organization_keys",
    );
    Ok(row.await?.try_get::<&str, _>(0)?.split_whitespace().map(Into::into).collect())
}

async fn ask(url: &str, sql: &'static str) -> sqlx::Result<PgRow> {
    let mut connection = PgConnection::connect_with(&pool::options(url)?).await?;
    let row = sqlx::raw_sql(sql).fetch_one(&mut connection).await?;
    connection.close().await?;
    Ok(row)
}
