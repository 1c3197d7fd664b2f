//! The life of a transaction, from admission to the commit.

use std::{
    ops::{Deref, DerefMut},
    sync::{PoisonError, atomic::Ordering::Relaxed},
    time::Duration,
};

use cairn_core::{
    Actor, Caller, Error, Lease, Result,
    space::{Space, SpaceKind},
    turns::Turn,
};
use uuid::Uuid;

use super::{
    store::Store,
    tx::{Ending, SpaceTx, Tx},
};
use crate::sql::in_org::execute;

const REQUEST_DEADLINE: Duration = Duration::from_mins(2);
const BACKGROUND_DEADLINE: Duration = Duration::from_mins(30);

tokio::task_local! {
    static OPEN: ();
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    /// It commits only the events that it records.
    Read,
    Write,
}

/// A transaction that can still enter a space, or move to another.
pub struct Session {
    pub(crate) inside: SpaceTx,
    pub(crate) intent: Intent,
    _turns: (Option<Turn>, Turn),
}

/// For what must never wait while it holds a connection, such as a model or a second transaction.
pub fn refuse_in_transaction(what: &str) -> Result<()> {
    OPEN.try_with(|()| Err(Error::internal(format!("{what} was asked for inside a transaction"))))
        .unwrap_or(Ok(()))
}

impl Store {
    /// Runs `work` for a caller, and commits if it succeeds. The policy has not been asked.
    pub async fn transaction<T>(
        &self,
        caller: &Caller,
        intent: Intent,
        work: impl AsyncFnOnce(&mut Session) -> Result<T>,
    ) -> Result<T> {
        let whole = async {
            let mut session = self.open(caller, intent).await?;
            let outcome = OPEN.scope((), Box::pin(work(&mut session))).await?;
            session.end().await.map(|()| outcome)
        };
        let deadline = if matches!(caller.actor, Actor::System) {
            BACKGROUND_DEADLINE
        } else {
            REQUEST_DEADLINE
        };
        let late = |_| Err(Error::Unavailable("the transaction took too long".into()));
        let outcome = tokio::time::timeout(deadline, whole).await.unwrap_or_else(late);
        if let Err(Error::DiskFull) = outcome {
            self.shared.disk_was_full.store(true, Relaxed);
        }
        outcome
    }

    async fn open(&self, caller: &Caller, intent: Intent) -> Result<Session> {
        refuse_in_transaction("another transaction")?;
        let turns = self.shared.admission.admit(caller, intent == Intent::Write).await?;
        let mut tx = Tx::begin(self, &self.pool, caller).await?;
        if intent == Intent::Write {
            tx.must_commit();
        }
        let nowhere = Space {
            id: Uuid::nil().into(),
            kind: SpaceKind::Unknown,
            member_id: None,
            member_grants: Vec::new(),
            agent_grant: None,
        };
        let is_in_bulk = caller.lease.is_some_and(|lease| !lease.is_short);
        let inside = SpaceTx { tx, facts: nowhere, together: Vec::new(), is_in_bulk };
        Ok(Session { inside, intent, _turns: turns })
    }
}

impl Session {
    /// In the space that it entered last. Before any, it sees none.
    pub fn inside(&mut self) -> &mut SpaceTx {
        &mut self.inside
    }

    async fn end(self) -> Result<()> {
        let mut tx = self.inside.tx;
        if tx.ending != Ending::Commit {
            return Ok(());
        }
        tx.write_events().await?;
        if let Some(lease) = tx.caller.lease {
            fence(&mut tx, lease).await?;
        }
        let has_withdrawn = tx.write_journal().await?;
        tx.watch.unless_silent(tx.inner.commit()).await?;
        let shared = &tx.store.shared;
        if tx.has_recorded {
            shared
                .orgs_with_new_events
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(tx.caller.org);
        }
        for (workers, _) in
            shared.work_queued.iter().zip(tx.has_queued).filter(|(_, queued)| *queued)
        {
            workers.notify_one();
        }
        if has_withdrawn {
            Box::pin(tx.store.copy_withdrawals(tx.caller.org)).await;
        }
        Ok(())
    }
}

/// The lock keeps another worker from claiming the job until this has committed. Whoever holds the
/// row is taking the job away, and may be waiting for this transaction.
async fn fence(tx: &mut Tx, lease: Lease) -> Result<()> {
    let held = execute!(
        tx,
        "SELECT FROM jobs WHERE org_id = $1 AND space_id = $2 AND id = $3 AND lease = $4 FOR KEY SHARE SKIP LOCKED",
        lease.space.0,
        lease.job,
        lease.token
    );
    match held.await?.rows_affected() {
        0 => Err(Error::lease_ended()),
        _ => Ok(()),
    }
}

impl Deref for Session {
    type Target = Tx;

    fn deref(&self) -> &Tx {
        &self.inside
    }
}

impl DerefMut for Session {
    fn deref_mut(&mut self) -> &mut Tx {
        &mut self.inside
    }
}
