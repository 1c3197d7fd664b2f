//! Takes jobs, and hands each to its feature.

use std::{sync::Arc, time::Duration};

use cairn_core::Result;
use cairn_store::{Organizations, Task};
use tokio_util::sync::CancellationToken;

use crate::{
    graph::Graph,
    intake::{Connections, Conversations},
    lifecycle::{Lifecycle, retire_expired},
    memories::merge_tags,
    models::Inference,
    oversight::{Oversight, Webhooks},
    recall::{Embedding, reindex},
    retention::{Eraser, erase_some},
    space::{Background, Jobs, Progress, Spaces},
};

const POLL: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_mins(10);

/// Each has workers of its own, so that a slow source, a long import and one note do not hold each other up.
#[derive(Clone, Copy, PartialEq)]
pub enum Duty {
    /// Only what follows from one small write.
    Short,
    Local,
    /// What waits for other people's servers.
    Remote,
    /// The judge has one thread, so one worker keeps it busy.
    Judge,
}

pub struct Worker {
    pub(crate) spaces: Spaces,
    pub(crate) organizations: Organizations,
    pub(crate) models: Arc<Inference>,
    pub(crate) embedding: Arc<Embedding>,
    pub(crate) lifecycle: Arc<Lifecycle>,
    pub(crate) graph: Arc<Graph>,
    pub(crate) conversations: Arc<Conversations>,
    pub(crate) connections: Arc<Connections>,
    pub(crate) oversight: Arc<Oversight>,
    pub(crate) webhooks: Arc<Webhooks>,
    pub(crate) eraser: Arc<Eraser>,
}

impl Worker {
    pub async fn run(self: Arc<Self>, duty: Duty, max_attempts: u32, stop: CancellationToken) {
        let mut jobs = Jobs::new(self.spaces.clone(), duty == Duty::Short, max_attempts);
        while !stop.is_cancelled() {
            match jobs
                .run_next(&self.kinds(duty), &stop, async |space, task| {
                    self.perform(space, task).await
                })
                .await
            {
                Ok(true) => continue,
                Ok(false) => {}
                Err(error) => tracing::warn!(%error, "cannot work on the job queue"),
            }
            let woken = async {
                if matches!(duty, Duty::Remote | Duty::Judge) {
                    std::future::pending().await
                } else {
                    jobs.queued().await
                }
            };
            stop.run_until_cancelled(tokio::time::timeout(POLL, woken)).await;
        }
    }

    /// Does each organization's chores every so often, for as long as it is polled.
    pub async fn keep_scheduling(&self, every: Duration) {
        loop {
            for org in self.organizations.all().await.unwrap_or_default() {
                let schedule = async {
                    self.organizations
                        .as_cairn(org.id, async |tx| {
                            tx.schedule_lifecycle(every).await?;
                            tx.schedule_expiry().await
                        })
                        .await?;
                    self.organizations
                        .as_cairn(org.id, async |tx| tx.count_storage().await)
                        .await?;
                    self.organizations
                        .as_cairn(org.id, async |tx| tx.expire_replies().await)
                        .await?;
                    self.oversight.tend(org.id).await?;
                    self.eraser.erase_leavers(org.id).await
                };
                if let Err(error) = schedule.await {
                    tracing::warn!(org = %org.id, %error, "cannot schedule the lifecycle");
                }
            }
            tokio::time::sleep(every.min(LONGEST_PAUSE)).await;
        }
    }

    /// There is no point in using up the attempts of a job that this process cannot do.
    fn kinds(&self, duty: Duty) -> Vec<&'static str> {
        if duty == Duty::Remote {
            return Task::REMOTE.into();
        }
        if duty == Duty::Judge {
            return Vec::from_iter(self.models.embedder_is_ready().then_some(Task::JUDGE));
        }
        let able = [
            (Task::EMBED, self.models.embedder_is_ready()),
            (Task::INDEX_VECTORS, self.embedding.can_build_indexes()),
        ];
        able.into_iter()
            .filter_map(|(kind, able)| able.then_some(kind))
            .chain(Task::PLAIN)
            .collect()
    }

    async fn perform(&self, space: &Background, task: &Task) -> Result<Progress> {
        let done = |()| Progress::Done;
        match task {
            Task::Embed { passages } => self.embedding.embed(space, passages).await,
            Task::Reindex { after } => reindex(space, &self.models, *after).await,
            Task::IndexVectors => self.embedding.build_index(space).await,
            Task::Reconcile { memories } => {
                self.lifecycle.reconcile(space, memories).await.map(done)
            }
            Task::Judge { put_off } => self.lifecycle.judge(space, *put_off).await,
            Task::Expire => retire_expired(space).await,
            Task::Lifecycle => self.lifecycle.tend(space).await,
            Task::Extract { source } => self.conversations.extract(space, *source).await.map(done),
            Task::Analyse { memories } => self.graph.analyse(space, memories).await.map(done),
            Task::MergeTags => merge_tags(space, &self.models).await,
            Task::Sync { connection } => self.connections.sync(space, *connection).await,
            Task::Timer { connection } => self.connections.sync_on_time(space, *connection).await,
            Task::Announce { notice } => self.webhooks.announce(space, notice).await.map(done),
            Task::Deliver { webhook, delivery } => {
                self.webhooks.deliver(space, *webhook, *delivery).await
            }
            Task::Erase => Ok(if erase_some(space).await? {
                Progress::GoOnIn(Duration::ZERO)
            } else {
                Progress::Done
            }),
        }
    }
}
