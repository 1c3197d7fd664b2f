//! The way in for a job: it is claimed, kept leased, and retried up to a cap.

use std::{collections::HashMap, time::Duration};

use cairn_core::{Error, OrgId, Result, SpaceId};
use cairn_store::{Job, Task};
use tokio::time::{self, Instant};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::{
    background::{Background, GONE},
    spaces::Spaces,
};

/// How long a dead worker's job waits for another.
const LEASE: Duration = Duration::from_secs(9);
const LONGEST_BACKOFF: Duration = Duration::from_mins(10);
/// Ends an attempt that waits on a connection which has gone silent.
const LONGEST_ATTEMPT: Duration = Duration::from_mins(30);

/// How long a job that cannot start or finish yet is put off.
const PATIENCE: Duration = Duration::from_secs(2);

pub(crate) enum Progress {
    Done,
    NotYet,
    GoOnIn(Duration),
    Failed(Failure),
}

/// An attempt that did not finish its task.
pub(crate) struct Failure {
    /// What remains to be done.
    pub left: Task,
    /// Stored and logged, so it holds no content.
    pub error: String,
    /// The wait that the provider asked for.
    pub retry_after: Option<Duration>,
    /// No attempt can succeed until someone acts.
    pub lasting: bool,
}

impl Failure {
    pub fn new(left: Task, error: impl ToString) -> Self {
        Self { left, error: error.to_string(), retry_after: None, lasting: false }
    }
}

/// Takes organizations in turn, and each one's spaces in turn, so that no import starves another.
pub(crate) struct Jobs {
    spaces: Spaces,
    only_short: bool,
    max_attempts: u32,
    last_org: Option<OrgId>,
    last_space: HashMap<OrgId, SpaceId>,
}

impl Jobs {
    pub fn new(spaces: Spaces, only_short: bool, max_attempts: u32) -> Self {
        Self { spaces, only_short, max_attempts, last_org: None, last_space: HashMap::new() }
    }

    /// Returns once this process has queued a job of the length that these are.
    pub async fn queued(&self) {
        self.spaces.store.work_queued(self.only_short).await;
    }

    /// Gives `work` the next job of these kinds, and returns whether there was one. What it writes
    /// is committed only while the job is still this worker's.
    pub async fn run_next(
        &mut self,
        kinds: &[&str],
        stop: &CancellationToken,
        work: impl AsyncFnOnce(&Background, &Task) -> Result<Progress>,
    ) -> Result<bool> {
        let Some(job) = self.claim(kinds).await? else { return Ok(false) };
        let space = self.spaces.background(job.org_id, job.lease.space).under(job.lease);
        let may_be_long = matches!(job.task, Task::IndexVectors | Task::Sync { .. });
        let attempt = async {
            if job.attempts.unsigned_abs() > self.max_attempts {
                return Err(Error::internal("its workers stopped before finishing"));
            }
            tokio::select! {
                outcome = work(&space, &job.task) => outcome,
                () = time::sleep(LONGEST_ATTEMPT), if !may_be_long => Err(Error::internal("it took too long")),
                () = self.keep_lease(&job) => Err(Error::lease_ended()),
            }
        };
        let span = tracing::info_span!("job", kind = job.kind, org = %job.org_id);
        let outcome = stop.run_until_cancelled(attempt.instrument(span)).await;
        self.conclude(&job, outcome).await.map(|()| true)
    }

    async fn conclude(&self, job: &Job, outcome: Option<Result<Progress>>) -> Result<()> {
        let (store, attempts) = (&self.spaces.store, job.attempts.unsigned_abs());
        let Failure { left, error, retry_after, lasting } = match outcome {
            None => return store.release_job(job, Duration::ZERO).await,
            Some(Ok(Progress::NotYet)) => return store.release_job(job, PATIENCE).await,
            Some(Ok(Progress::GoOnIn(wait))) => return store.continue_job(job, wait).await,
            Some(Ok(Progress::Done) | Err(Error::NotFound(GONE))) => {
                return store.finish_job(job).await;
            }
            Some(Err(Error::Conflict { code: "lease_ended", .. })) => {
                tracing::warn!(job = job.lease.job, org = %job.org_id, "gave up a job whose lease has ended");
                return Ok(());
            }
            Some(Ok(Progress::Failed(failure))) => failure,
            Some(Err(error)) => Failure::new(job.task.clone(), error),
        };
        let backoff = Duration::from_secs(1 << (attempts - 1).min(16));
        let wait = backoff.max(retry_after.unwrap_or_default()).min(LONGEST_BACKOFF);
        let retry_in = (attempts < self.max_attempts && !lasting).then_some(wait);
        tracing::warn!(job = job.lease.job, org = %job.org_id, attempts, ?retry_in, error, "a job failed");
        store.fail_job(job, &left, &error, retry_in).await
    }

    async fn claim(&mut self, kinds: &[&str]) -> Result<Option<Job>> {
        let (store, only_short) = (&self.spaces.store, self.only_short);
        let Some(org) = store.next_org_with_work(self.last_org, kinds, only_short).await? else {
            self.last_space.clear();
            return Ok(None);
        };
        self.last_org = Some(org);
        let after = self.last_space.get(&org).copied();
        let mut job = store.claim_job(org, after, kinds, only_short, LEASE).await?;
        if job.is_none() && after.is_some() {
            job = store.claim_job(org, None, kinds, only_short, LEASE).await?;
        }
        self.last_space.extend(job.as_ref().map(|job| (org, job.lease.space)));
        Ok(job)
    }

    /// Returns once the job is no longer this worker's.
    async fn keep_lease(&self, job: &Job) {
        let mut ticks = time::interval_at(Instant::now() + LEASE / 3, LEASE / 3);
        loop {
            ticks.tick().await;
            match self.spaces.store.extend_lease(job, LEASE).await {
                Ok(true) => {}
                Ok(false) => return,
                Err(error) => {
                    tracing::warn!(job = job.lease.job, %error, "cannot extend a job's lease")
                }
            }
        }
    }
}
