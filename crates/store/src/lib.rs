//! All of Cairn's SQL.
//!
//! The pool is private. Tenant rows are reached through a [`Tx`], which is opened for a
//! [`Caller`], and what a space holds through a [`SpaceTx`], which has entered that one space.

mod audit;
pub mod directory;
pub mod jobs;
mod retention;
pub mod schema;
pub mod space;
mod tx;
mod usage;

use std::{
    collections::HashSet,
    sync::{Arc, Mutex},
    time::Duration,
};

use cairn_core::{Caller, OrgId, Result};
use sqlx::{
    ConnectOptions, Connection, PgConnection, PgPool,
    postgres::{PgConnectOptions, PgPoolOptions},
};
pub use tx::{SpaceTx, Tx};

use crate::schema::SetupError;

#[derive(Clone)]
pub struct Store {
    pool: PgPool,
    orgs_with_new_events: Arc<Mutex<HashSet<OrgId>>>,
}

impl Store {
    /// Connects as the runtime role, and refuses one that could get around row-level security.
    pub async fn connect(url: &str, max_connections: u32) -> Result<Self, SetupError> {
        let options = connect_options(url)?;
        let mut connection = PgConnection::connect_with(&options).await?;
        schema::check_runtime(&mut connection).await?;
        connection.close().await?;

        let pool = PgPoolOptions::new()
            .max_connections(max_connections)
            .acquire_timeout(Duration::from_secs(5))
            // A busy connection was checked when it came back; spare it a second round trip.
            .test_before_acquire(false)
            .before_acquire(|connection, used| {
                Box::pin(async move {
                    if used.idle_for > Duration::from_millis(250) {
                        connection.ping().await?;
                    }
                    Ok(true)
                })
            })
            .connect_lazy_with(options);
        Ok(Self { pool, orgs_with_new_events: Arc::default() })
    }

    pub async fn begin(&self, caller: &Caller) -> Result<Tx> {
        Tx::begin(self, caller).await
    }

    pub async fn ping(&self) -> Result<()> {
        Ok(self.pool.acquire().await?.ping().await?)
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }
}

fn connect_options(url: &str) -> Result<PgConnectOptions, SetupError> {
    let options: PgConnectOptions = url.parse()?;
    Ok(options.application_name("cairn").disable_statement_logging())
}
