//! Gives a space that has grown large a vector index of its own.

use cairn_core::Result;
use cairn_store::{Job, SpaceTx, Task};

use super::Progress;
use crate::Memories;

/// Building an index costs far less than adding to it, so an import is waited for, unless the
/// space is this many times the size that needs one.
const OVERDUE: i32 = 10;

/// Queues the job if the space needs an index that it lacks.
pub(super) async fn request(memories: &Memories, tx: &mut SpaceTx) -> Result<()> {
    let large = &memories.large_spaces;
    if large.builder.is_some()
        && large.include(tx.totals().await?)
        && tx.vector_index(memories.embedder.model()).await?.is_some_and(|index| !index.built)
    {
        tx.enqueue_once(&Task::IndexVectors).await?;
    }
    Ok(())
}

pub(super) async fn run(memories: &Memories, job: &Job) -> Result<Progress> {
    let large = &memories.large_spaces;
    let Some(builder) = &large.builder else { return Ok(Progress::NotYet) };

    let mut tx = memories.store.begin_in_space(job.org_id, job.space_id).await?;
    let overdue = tx.totals().await?.last_passage / OVERDUE > large.above_passages;
    if !overdue && tx.has_jobs(Task::EMBED).await? {
        return Ok(Progress::NotYet);
    }
    // None, if the space has been erased.
    let wanted = tx.vector_index(memories.embedder.model()).await?;
    // The build would wait for this transaction.
    tx.commit().await?;

    let done = builder.keep_only(job.space_id, wanted.as_ref()).await?;
    Ok(if done { Progress::Done } else { Progress::NotYet })
}
