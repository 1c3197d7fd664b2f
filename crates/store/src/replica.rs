//! Searching on a streaming replica.
//!
//! Access is decided, and the recall recorded, in a transaction on the primary. The replica lends
//! itself only if it has the space exactly as the primary does, so no search misses a write.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use cairn_core::{Error, Result};
use sqlx::{Connection, PgConnection, PgPool};
use tokio::{sync::OnceCell, time::timeout};

use crate::{
    Store,
    database::{SetupError, pool, schema},
    sql::{in_space::rows, only},
    tx::{SpaceTx, Tx},
};

/// How long a search waits for the replica before the primary does it.
const PATIENCE: Duration = Duration::from_millis(500);
/// How long a replica that has failed is left alone.
const REST: Duration = Duration::from_secs(5);

pub(crate) struct Replica {
    url: String,
    connections: u32,
    /// Opened when first needed, so that a server starts while its replica is down.
    pool: OnceCell<PgPool>,
    resting_until: Mutex<Instant>,
}

impl Store {
    pub fn with_replica(self, url: &str, connections: u32) -> Result<Self, SetupError> {
        pool::options(url)?;
        let replica = Replica {
            url: url.into(),
            connections,
            pool: OnceCell::new(),
            resting_until: Instant::now().into(),
        };
        Ok(Self { replica: Some(Arc::new(replica)), ..self })
    }
}

impl Replica {
    async fn enter(&self, original: &SpaceTx) -> Result<SpaceTx> {
        let pool = self.pool.get_or_try_init(|| self.connect()).await.map_err(Error::internal)?;
        let mut copy = SpaceTx {
            tx: Tx::begin(&original.store, pool, &original.caller).await?,
            space: original.space,
        };
        let enter = sqlx::query_scalar!(
            "SELECT set_config('cairn.space', $1::uuid::text, true)",
            copy.space.0
        );
        enter.fetch_one(copy.connection()).await?;
        Ok(copy)
    }

    async fn connect(&self) -> Result<PgPool, SetupError> {
        let options = pool::fitted_options(&self.url).await?;
        schema::check_runtime(&mut PgConnection::connect_with(&options).await?).await?;
        Ok(pool::open(options, self.connections, PATIENCE))
    }

    fn is_resting(&self) -> bool {
        Instant::now() < *self.resting_until.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn rest(&self, error: &Error) {
        tracing::warn!(%error, "searching on the primary, because the replica fails");
        *self.resting_until.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now() + REST;
    }
}

impl SpaceTx {
    /// The same caller in the same space on the replica, if there is one that is up to date with it.
    pub async fn on_replica(&mut self) -> Result<Option<Self>> {
        let Some(replica) = self.store.replica.clone() else { return Ok(None) };
        let mut current = None;
        if !replica.is_resting() {
            let wanted = self.version().await?;
            let compare = async {
                let mut copy = replica.enter(self).await?;
                Ok((copy.version().await? == wanted).then_some(copy))
            };
            let late = |_| Err(Error::Unavailable("it did not answer in time".into()));
            let compared = timeout(PATIENCE * 2, compare).await.unwrap_or_else(late);
            current = compared.inspect_err(|error| replica.rest(error)).ok().flatten();
        }
        self.store.counters.note_search(current.is_some());
        Ok(current)
    }

    /// Every write to a space rewrites its totals, and every batch of vectors its centroid.
    async fn version(&mut self) -> Result<(Option<String>, Option<String>)> {
        let versions = rows!(self, "SELECT (SELECT xmin::text FROM space_totals WHERE org_id = $1 AND space_id = $2) AS totals,
                    (SELECT xmin::text FROM centroids WHERE org_id = $1 AND space_id = $2) AS centroid");
        only(versions.await?).map(|row| (row.totals, row.centroid))
    }
}
