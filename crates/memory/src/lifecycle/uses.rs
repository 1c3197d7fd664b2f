//! Counts recalls as use of the memories that they gave, in batches and from their receipts.

use std::{
    collections::HashSet,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use cairn_core::{Error, MemoryId, OrgId, Result, SpaceId, memory::Boost};

use crate::space::{Spaces, Writing};

const USE_COUNTED_EVERY: Duration = Duration::from_secs(30);
const RECALLS_PER_COUNT: i64 = 20_000;

pub struct Uses {
    spaces: Spaces,
    /// The spaces in which this process has answered a recall since it last counted.
    recalled: Mutex<HashSet<(OrgId, SpaceId)>>,
}

impl Uses {
    pub(crate) fn new(spaces: Spaces) -> Self {
        Self { spaces, recalled: Mutex::default() }
    }

    /// Counts the recalls that this process has answered, for as long as it is polled. What it
    /// misses by stopping, the next pass counts.
    pub async fn keep_counting(&self) {
        loop {
            tokio::time::sleep(USE_COUNTED_EVERY).await;
            let recalled =
                std::mem::take(&mut *self.recalled.lock().unwrap_or_else(PoisonError::into_inner));
            for (org, space) in recalled {
                match self
                    .spaces
                    .background(org, space)
                    .write(async |space| count_uses(space).await)
                    .await
                {
                    Ok(()) | Err(Error::NotFound(_)) => {}
                    Err(error) => tracing::warn!(%org, %error, "cannot count the use of memories"),
                }
            }
        }
    }

    pub(crate) fn note_recall(&self, org: OrgId, space: SpaceId) {
        self.recalled.lock().unwrap_or_else(PoisonError::into_inner).insert((org, space));
    }

    /// For a reader who would like the counts fresh, but will not wait for a writer.
    pub(crate) async fn count_unless_busy(&self, org: OrgId, space: SpaceId) -> Result<()> {
        self.spaces
            .background(org, space)
            .write_unless_busy(async |space| count_uses(space).await)
            .await
    }
}

/// A bootstrap is no use: it gives the same memories whatever the work.
pub(super) async fn count_uses(space: &mut Writing<'_>) -> Result<()> {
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
