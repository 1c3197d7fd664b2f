//! Tells a statement that is slow from one whose connection has gone silent, by asking Postgres on another.

use std::{io, sync::Arc, time::Duration};

use futures::{FutureExt, StreamExt, TryStreamExt, future::BoxFuture, stream::BoxStream};
use sqlx::{
    AssertSqlSafe, Connection, Describe, Either, Execute, Executor, PgConnection, Postgres, SqlStr,
    postgres::{PgConnectOptions, PgQueryResult, PgRow, PgStatement, PgTypeInfo},
};
use tokio::time::{sleep, timeout};
use uuid::Uuid;

use crate::database::pool::LONGEST_SILENCE;

/// Half of the time goes by before Postgres is asked, and half is for its answer.
const PATIENCE: Duration = LONGEST_SILENCE.checked_div(2).unwrap();

/// Knows one transaction by a name, since behind a pooler its session is not known beforehand.
#[derive(Debug)]
pub(super) struct Watch {
    server: Arc<PgConnectOptions>,
    id: Uuid,
}

impl Watch {
    pub fn new(server: Arc<PgConnectOptions>) -> Self {
        Self { server, id: Uuid::new_v4() }
    }

    /// What the transaction must set as its `application_name`.
    pub fn name(&self) -> String {
        format!("cairn {}", self.id.simple())
    }

    pub async fn unless_silent<T>(
        &self,
        exchange: impl Future<Output = sqlx::Result<T>>,
    ) -> sqlx::Result<T> {
        let lost = async {
            sleep(PATIENCE).await;
            while timeout(PATIENCE, Box::pin(self.may_be_at_work())).await == Ok(true) {
                sleep(PATIENCE).await;
            }
        };
        tokio::select! {
            biased;
            outcome = exchange => outcome,
            () = lost => {
                tracing::warn!("a connection to the database has gone silent");
                Err(io::Error::from(io::ErrorKind::TimedOut).into())
            }
        }
    }

    /// Ends a session that is waiting for Cairn in turn, or its locks would hold up the next attempt.
    async fn may_be_at_work(&self) -> bool {
        let question = format!(
            "SELECT FROM pg_stat_activity WHERE CASE
                 WHEN application_name IS DISTINCT FROM '{}' THEN false
                 WHEN (state <> 'active' OR wait_event = 'ClientWrite') AND state_change < now() - interval '2s'
                     THEN NOT pg_terminate_backend(pid)
                 ELSE true END",
            self.name()
        );
        let ask = async {
            let mut other = PgConnection::connect_with(&self.server).await?;
            let found = sqlx::raw_sql(AssertSqlSafe(question)).fetch_all(&mut other).await?;
            other.close().await.map(|()| !found.is_empty())
        };
        // A refusal, as of one connection too many, says nothing of the statement.
        ask.await.unwrap_or_else(|error| matches!(error, sqlx::Error::Database(_)))
    }
}

/// A transaction's connection, on which no statement waits for an answer that will not come.
#[derive(Debug)]
pub(crate) struct Watched<'c> {
    pub(super) connection: &'c mut PgConnection,
    pub(super) watch: &'c Watch,
}

impl<'c> Executor<'c> for Watched<'c> {
    type Database = Postgres;

    /// Reads the whole answer first, which every caller does anyway.
    fn fetch_many<'e, 'q: 'e, E>(
        self,
        query: E,
    ) -> BoxStream<'e, sqlx::Result<Either<PgQueryResult, PgRow>>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        all_at_once(self.watch, self.connection.fetch_many(query))
    }

    fn fetch_optional<'e, 'q: 'e, E>(self, query: E) -> BoxFuture<'e, sqlx::Result<Option<PgRow>>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        self.watch.unless_silent(self.connection.fetch_optional(query)).boxed()
    }

    fn prepare_with<'e>(
        self,
        sql: SqlStr,
        parameters: &'e [PgTypeInfo],
    ) -> BoxFuture<'e, sqlx::Result<PgStatement>>
    where
        'c: 'e,
    {
        self.watch.unless_silent(self.connection.prepare_with(sql, parameters)).boxed()
    }

    fn describe<'e>(self, sql: SqlStr) -> BoxFuture<'e, sqlx::Result<Describe<Postgres>>>
    where
        'c: 'e,
    {
        self.watch.unless_silent(self.connection.describe(sql)).boxed()
    }
}

fn all_at_once<'e, T: Send + 'e>(
    watch: &'e Watch,
    answer: BoxStream<'e, sqlx::Result<T>>,
) -> BoxStream<'e, sqlx::Result<T>> {
    let whole = watch.unless_silent(answer.try_collect::<Vec<_>>());
    let parts = whole.map(|parts| Ok(futures::stream::iter(parts?).map(Ok)));
    futures::TryFutureExt::try_flatten_stream(parts).boxed()
}
