//! A migration that runs beside servers takes its locks in another order than their requests do.
//! Postgres would end the deadlock by failing either, so the request is made to give way first.

use std::{convert::Infallible, time::Duration};

use sqlx::{AssertSqlSafe, Connection, PgConnection};

use super::pool;

/// Well within Postgres's `deadlock_timeout`.
const PAUSE: Duration = Duration::from_millis(100);

/// Cancels the runtime role's statements that hold up the session `pid` and are held up themselves.
/// Their callers get 503, and try again.
pub(super) async fn keep_for(pid: i32, runtime_url: &str) -> sqlx::Result<Infallible> {
    let mut runtime = PgConnection::connect_with(&pool::options(runtime_url)?).await?;
    let cancel = format!(
        "SELECT pg_cancel_backend(pid) FROM pg_stat_activity
         WHERE pid = ANY (pg_blocking_pids({pid})) AND usename = session_user AND wait_event_type = 'Lock'"
    );
    loop {
        sqlx::raw_sql(AssertSqlSafe(cancel.as_str())).execute(&mut runtime).await?;
        tokio::time::sleep(PAUSE).await;
    }
}
