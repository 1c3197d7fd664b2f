//! All of Cairn's SQL.
//!
//! The pool is private. Tenant rows are reached through a [`Tx`], which is opened for a
//! [`Caller`], and what a space holds through a [`SpaceTx`], which has entered that one space.

// These come first, for the pieces of statements that the others are made from.
#[macro_use]
mod sql;
#[macro_use]
mod memories;

mod audit;
mod database;
mod directory;
mod domains;
mod graph;
mod intake;
mod lifecycle;
mod recall;
mod replica;
mod retention;
mod review;
mod space;
mod tx;
mod worker;
mod working;

use std::{
    collections::HashSet,
    sync::{Arc, Mutex},
    time::Duration,
};

use cairn_core::{Caller, Error, OrgId, Result};
use sqlx::{Connection, PgConnection, PgPool};

use crate::{
    database::{SetupError, pool},
    replica::Replica,
    worker::Counters,
};

pub use database::{inspect, provision, schema};
pub use directory::{CredentialRow, DeviceLogin, Holder, Person, StoredProvider, Who, WrappedKey};
pub use graph::{Edge, Keyed, Slot, Towards, Triple};
pub use intake::{KnownRecord, Progress, SourceContext, SyncItem};
pub use memories::{NewTag, TimelineFilter};
pub use recall::{
    Centroid, Facts, IndexBuilder, Linked, Neighbour, NewPassage, Overview, Postings, Scope, Shown,
    Similarities, StoredPassage, Unembedded, VectorIndex,
};
pub use retention::Placed;
pub use space::{DomainFacts, Overrun, Replay, Totals};
pub use sql::Composed;
pub use worker::{Activity, Job, Queue, Task};

pub use tx::{SpaceTx, Tx};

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
    async fn globally<T>(
        &self,
        statement: impl AsyncFnOnce(&mut PgConnection) -> sqlx::Result<T>,
    ) -> Result<T> {
        let exchange = async {
            let mut tx = self.pool.begin().await?;
            let outcome = statement(&mut tx).await?;
            tx.commit().await.map(|()| outcome)
        };
        Ok(pool::unless_silent(exchange).await?)
    }
}
