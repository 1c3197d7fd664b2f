//! What happens by the clock: counting use, queueing passes, and erasing leavers.

use std::{sync::PoisonError, time::Duration};

use cairn_core::{MemoryId, OrgId, Result, SpaceId, memory::Boost};

use crate::{Memories, revising::Revising};

const USE_COUNTED_EVERY: Duration = Duration::from_secs(30);
const RECALLS_PER_COUNT: i64 = 20_000;
const LONGEST_PAUSE: Duration = Duration::from_mins(10);

impl Memories {
    /// Queues a pass for each space every so often, for as long as it is polled.
    pub async fn keep_scheduling(&self, every: Duration) {
        loop {
            for organization in self.store.organizations().await.unwrap_or_default() {
                if let Err(error) = self.schedule(organization.id, every).await {
                    tracing::warn!(org = %organization.id, %error, "cannot schedule the lifecycle");
                }
            }
            tokio::time::sleep(every.min(LONGEST_PAUSE)).await;
        }
    }

    /// Counts the recalls that this process has answered, for as long as it is polled. What it
    /// misses by stopping, the next pass counts.
    pub async fn keep_counting_use(&self) {
        loop {
            tokio::time::sleep(USE_COUNTED_EVERY).await;
            let recalled =
                std::mem::take(&mut *self.recalled.lock().unwrap_or_else(PoisonError::into_inner));
            for (org, space) in recalled {
                if let Err(error) = self.count_uses(org, space).await {
                    tracing::warn!(%org, %error, "cannot count the use of memories");
                }
            }
        }
    }

    pub(crate) fn note_recall(&self, org: OrgId, space: SpaceId) {
        self.recalled.lock().unwrap_or_else(PoisonError::into_inner).insert((org, space));
    }

    pub(crate) async fn count_uses(&self, org: OrgId, space: SpaceId) -> Result<()> {
        let Some(mut space) = self.lock_as_cairn(org, space).await? else { return Ok(()) };
        count_uses(&mut space).await?;
        space.tx.commit().await
    }

    async fn schedule(&self, org: OrgId, every: Duration) -> Result<()> {
        let mut tx = self.store.begin_system(org).await?;
        tx.schedule_lifecycle(every).await?;
        tx.commit().await?;
        self.eraser.erase_leavers(org).await
    }
}

/// A bootstrap is no use: it gives the same memories whatever the work.
pub(super) async fn count_uses(space: &mut Revising) -> Result<()> {
    let mut uses = space.tx.take_uses(RECALLS_PER_COUNT).await?;
    uses.sort_unstable();
    let settings = space.tx.lifecycle_settings().await?;
    for some in uses.chunks(500) {
        let ids: Vec<MemoryId> = some.iter().map(|(id, _)| *id).collect();
        let used = space.tx.openings(&ids, 0).await?.into_iter().map(|memory| {
            let times = ids.binary_search(&memory.id).map_or(0, |place| some[place].1);
            memory.boosted(Boost::Used(times), &settings, space.author.at)
        });
        space.tx.save_strength(&used.collect::<Vec<_>>()).await?;
    }
    Ok(())
}
