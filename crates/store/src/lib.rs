//! All of Cairn's SQL.
//!
//! The pool is private. Tenant rows are reached through a [`Tx`], which is opened for a
//! [`Caller`], and what a space holds through a [`SpaceTx`], which has entered that one space.

mod audit;
pub mod directory;
pub mod inspect;
pub mod jobs;
mod pool;
pub mod provision;
mod replica;
mod retention;
pub mod schema;
pub mod space;
pub mod statistics;
mod tx;
mod usage;

use std::{
    collections::HashSet,
    sync::{Arc, Mutex},
    time::Duration,
};

use cairn_core::{Caller, Error, OrgId, Result};
use sqlx::{Connection, FromRow, PgConnection, PgPool, postgres::PgRow};
pub use tx::{SpaceTx, Tx};

use crate::{replica::Replica, schema::SetupError, statistics::Counters, tx::QueryAs};

/// How long a request waits for a free connection.
const CONNECTION_WAIT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Store {
    pool: PgPool,
    replica: Option<Arc<Replica>>,
    orgs_with_new_events: Arc<Mutex<HashSet<OrgId>>>,
    counters: Arc<Counters>,
}

impl Store {
    /// Connects as the runtime role, and refuses one that could get around row-level security.
    pub async fn connect(url: &str, max_connections: u32) -> Result<Self, SetupError> {
        let options = pool::fitted_options(url).await?;
        let mut connection = PgConnection::connect_with(&options).await?;
        schema::check_runtime(&mut connection).await?;
        connection.close().await?;
        Ok(Self {
            pool: pool::open(options, max_connections, CONNECTION_WAIT),
            replica: None,
            orgs_with_new_events: Arc::default(),
            counters: Arc::default(),
        })
    }

    pub async fn begin(&self, caller: &Caller) -> Result<Tx> {
        Tx::begin(self, &self.pool, caller).await
    }

    /// Whether the database answers, with a schema that this release can still use.
    pub async fn ping(&self) -> Result<()> {
        match schema::check_not_too_new(&mut *self.pool.acquire().await?).await {
            Err(SetupError::Database(error)) => Err(error.into()),
            outcome => outcome.map_err(|refusal| Error::Unavailable(refusal.to_string())),
        }
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }

    /// Runs one statement on the global tables, for which there is no caller.
    async fn fetch<T: Send + Unpin + for<'r> FromRow<'r, PgRow>>(
        &self,
        query: QueryAs<'_, T>,
    ) -> Result<Vec<T>> {
        let exchange = async {
            let mut tx = self.pool.begin().await?;
            let rows = query.fetch_all(&mut *tx).await?;
            tx.commit().await.map(|()| rows)
        };
        Ok(pool::unless_silent(exchange).await?)
    }

    async fn execute(&self, query: QueryAs<'_, ()>) -> Result<()> {
        self.fetch(query).await.map(drop)
    }
}
