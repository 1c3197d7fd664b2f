//! The worker: claims jobs, keeps their leases alive, and retries them up to a cap.

mod catch_up;
mod embed;
mod vector_index;

use std::{collections::HashMap, sync::Arc, time::Duration};

use cairn_core::{OrgId, Result, SpaceId};
use cairn_store::{Job, Task};
use tokio::time::{self, Instant};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::{Memories, connections::Place};

/// How long a dead worker's job waits for another.
const LEASE: Duration = Duration::from_secs(9);
const POLL: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_mins(10);
/// Ends an attempt that waits on a connection which has gone silent.
const LONGEST_ATTEMPT: Duration = Duration::from_mins(30);

/// How long a job that cannot start or finish yet is put off.
const PATIENCE: Duration = Duration::from_secs(2);

enum Progress {
    Done,
    NotYet,
    GoOnIn(Duration),
    LeaseLost,
}

impl Progress {
    fn unless(more: bool) -> Self {
        if more { Self::NotYet } else { Self::Done }
    }

    fn after(wait: Option<Duration>) -> Self {
        wait.map_or(Self::Done, Self::GoOnIn)
    }
}

/// An attempt that did not finish its task.
struct Failure {
    /// What remains to be done.
    left: Task,
    /// Stored and logged, so it holds no content.
    error: String,
    /// The wait that the provider asked for.
    retry_after: Option<Duration>,
    /// No attempt can succeed until someone acts.
    lasting: bool,
}

impl Failure {
    fn new(left: Task, error: impl ToString) -> Self {
        Self { left, error: error.to_string(), retry_after: None, lasting: false }
    }
}

/// Syncs have workers of their own, so that a slow source and a long import do not hold each other up.
#[derive(Clone, Copy, PartialEq)]
pub enum Duty {
    Local,
    Remote,
}

/// Takes organizations in turn, and each one's spaces in turn, so that no import starves another.
pub struct Worker {
    memories: Arc<Memories>,
    duty: Duty,
    max_attempts: u32,
    last_org: Option<OrgId>,
    last_space: HashMap<OrgId, SpaceId>,
}

impl Worker {
    pub fn new(memories: Arc<Memories>, duty: Duty, max_attempts: u32) -> Self {
        Self { memories, duty, max_attempts, last_org: None, last_space: HashMap::new() }
    }

    pub async fn run(mut self, stop: CancellationToken) {
        while !stop.is_cancelled() {
            match self.work_once(&stop).await {
                Ok(true) => continue,
                Ok(false) => {}
                Err(error) => tracing::warn!(%error, "cannot work on the job queue"),
            }
            let woken = async {
                match self.duty {
                    Duty::Local => self.memories.work_queued.notified().await,
                    Duty::Remote => std::future::pending().await,
                }
            };
            stop.run_until_cancelled(time::timeout(POLL, woken)).await;
        }
    }

    /// Returns whether there was a job.
    async fn work_once(&mut self, stop: &CancellationToken) -> Result<bool> {
        let Some(job) = self.claim().await? else { return Ok(false) };
        let store = &self.memories.store;
        let attempts = job.attempts.unsigned_abs();
        let outcome = if attempts > self.max_attempts {
            Some(Err(Failure::new(job.task.clone(), "its workers stopped before finishing")))
        } else {
            let span = tracing::info_span!("job", kind = job.kind, org = %job.org_id);
            stop.run_until_cancelled(self.attempt(&job).instrument(span)).await
        };
        match outcome {
            None => store.release_job(&job, Duration::ZERO).await?,
            Some(Ok(Progress::NotYet)) => store.release_job(&job, PATIENCE).await?,
            Some(Ok(Progress::GoOnIn(wait))) => store.continue_job(&job, wait).await?,
            Some(Ok(Progress::LeaseLost)) => {
                tracing::warn!(job = job.id, org = %job.org_id, "gave up a job whose lease has ended")
            }
            Some(Ok(Progress::Done)) => store.finish_job(&job).await?,
            Some(Err(Failure { left, error, retry_after, lasting })) => {
                let backoff = Duration::from_secs(1 << (attempts - 1).min(16));
                let wait = backoff.max(retry_after.unwrap_or_default()).min(LONGEST_BACKOFF);
                let retry_in = (attempts < self.max_attempts && !lasting).then_some(wait);
                tracing::warn!(job = job.id, org = %job.org_id, attempts, ?retry_in, error, "a job failed");
                store.fail_job(&job, &left, &error, retry_in).await?;
            }
        }
        Ok(true)
    }

    async fn claim(&mut self) -> Result<Option<Job>> {
        // There is no point in using up the attempts of a job that this process cannot do.
        let able = [
            (Task::EMBED, self.memories.embedder.is_ready()),
            (Task::INDEX_VECTORS, self.memories.large_spaces.builder.is_some()),
        ];
        let kinds: Vec<&str> = match self.duty {
            Duty::Local => able
                .into_iter()
                .filter_map(|(kind, able)| able.then_some(kind))
                .chain(Task::PLAIN)
                .collect(),
            Duty::Remote => Task::REMOTE.into(),
        };
        let store = &self.memories.store;
        let Some(org) = store.next_org_with_work(self.last_org, &kinds).await? else {
            self.last_space.clear();
            return Ok(None);
        };
        self.last_org = Some(org);
        let after = self.last_space.get(&org).copied();
        let mut job = store.claim_job(org, after, &kinds, LEASE).await?;
        if job.is_none() && after.is_some() {
            job = store.claim_job(org, None, &kinds, LEASE).await?;
        }
        self.last_space.extend(job.as_ref().map(|job| (org, job.space_id)));
        Ok(job)
    }

    async fn attempt(&self, job: &Job) -> Result<Progress, Failure> {
        let (memories, org, space) = (&*self.memories, job.org_id, job.space_id);
        let work = async {
            let done = |()| Progress::Done;
            let outcome = match &job.task {
                Task::Embed { passages } => {
                    return embed::run(memories, job, passages).await.map(done);
                }
                Task::IndexVectors => vector_index::run(memories, job).await,
                Task::Reconcile { memories: ids } => {
                    memories.reconcile(org, space, ids).await.map(done)
                }
                Task::Extract { source } => memories.extract(org, space, *source).await.map(done),
                Task::Analyse { memories: ids } => {
                    memories.analyse(org, space, ids).await.map(done)
                }
                Task::MergeTags => memories.merge_tags(org, space).await.map(Progress::unless),
                Task::Lifecycle => memories.tend(org, space).await.map(Progress::unless),
                &Task::Sync { connection: id } => {
                    memories.sync(Place { org, space, id }).await.map(Progress::after)
                }
                &Task::Timer { connection: id } => {
                    memories.sync_on_time(Place { org, space, id }).await.map(Progress::after)
                }
            };
            outcome.map_err(|error| Failure::new(job.task.clone(), error))
        };
        let may_be_long = matches!(job.task, Task::IndexVectors | Task::Sync { .. });
        tokio::select! {
            outcome = work => outcome,
            () = time::sleep(LONGEST_ATTEMPT), if !may_be_long => Err(Failure::new(job.task.clone(), "it took too long")),
            () = self.keep_lease(job) => Ok(Progress::LeaseLost),
        }
    }

    /// Returns once the job is no longer this worker's.
    async fn keep_lease(&self, job: &Job) {
        let mut ticks = time::interval_at(Instant::now() + LEASE / 3, LEASE / 3);
        loop {
            ticks.tick().await;
            match self.memories.store.extend_lease(job, LEASE).await {
                Ok(true) => {}
                Ok(false) => return,
                Err(error) => tracing::warn!(job = job.id, %error, "cannot extend a job's lease"),
            }
        }
    }
}
