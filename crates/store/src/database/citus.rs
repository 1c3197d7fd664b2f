//! Postgres as a Citus cluster, in which each organization's rows lie on one worker.

use sqlx::{AssertSqlSafe, PgConnection, Row};

/// Without these, a shard gets no verdict to apply, or no policy to apply it with.
const NEEDED: [(&str, &str); 3] = [
    ("citus.propagate_set_commands", "local"),
    ("citus.select_opens_transaction_block", "on"),
    ("citus.enable_ddl_propagation", "on"),
];

pub(super) async fn is_installed(connection: &mut PgConnection) -> sqlx::Result<bool> {
    let found = sqlx::raw_sql("SELECT FROM pg_extension WHERE extname = 'citus'");
    Ok(!found.fetch_all(connection).await?.is_empty())
}

/// The first setting that is not as row-level security needs it, with the value that it needs.
pub(super) async fn wrong_setting(
    connection: &mut PgConnection,
) -> sqlx::Result<Option<(&'static str, &'static str)>> {
    for (setting, needed) in NEEDED {
        let ask = sqlx::raw_sql(AssertSqlSafe(format!("SELECT current_setting('{setting}')")));
        if ask.fetch_one(&mut *connection).await?.try_get::<&str, _>(0)? != needed {
            return Ok(Some((setting, needed)));
        }
    }
    Ok(None)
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
