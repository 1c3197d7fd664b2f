//! Postgres as a Citus cluster, in which each organization's rows lie on one worker.

use sqlx::{AssertSqlSafe, PgConnection, Row};

use super::schema::SetupError;

/// Without these, a shard gets no verdict to apply, or no policy to apply it with.
const NEEDED: [(&str, &str); 3] = [
    ("citus.propagate_set_commands", "local"),
    ("citus.select_opens_transaction_block", "on"),
    ("citus.enable_ddl_propagation", "on"),
];

/// Whether the database has Citus. It is an error if that is set so that row-level security cannot work.
pub(crate) async fn is_in_use(connection: &mut PgConnection) -> Result<bool, SetupError> {
    for (setting, needed) in NEEDED {
        let ask = format!(
            "SELECT current_setting('{setting}') FROM pg_extension WHERE extname = 'citus'"
        );
        let rows = sqlx::raw_sql(AssertSqlSafe(ask)).fetch_all(&mut *connection).await?;
        let Some(row) = rows.first() else { return Ok(false) };
        if row.try_get::<&str, _>(0)? != needed {
            return Err(SetupError::CitusSetting { setting, needed });
        }
    }
    Ok(true)
}

/// Lets one transaction change tables that refer to each other, and gives shards our triggers, which only
/// compare a row with what it was.
pub(super) async fn allow_migrations(owner: &mut PgConnection) -> sqlx::Result<()> {
    let settings =
        "SET citus.multi_shard_modify_mode = sequential; SET citus.enable_unsafe_triggers = on;
        SET citus.enable_local_reference_table_foreign_keys = off; SET client_min_messages = error";
    sqlx::raw_sql(settings).execute(owner).await.map(drop)
}

/// Whether `migrate` has run since Citus was installed.
pub(super) async fn has_distributed(connection: &mut PgConnection) -> sqlx::Result<bool> {
    let found =
        sqlx::raw_sql("SELECT FROM pg_dist_partition WHERE logicalrelid = 'memories'::regclass");
    Ok(!found.fetch_all(connection).await?.is_empty())
}
