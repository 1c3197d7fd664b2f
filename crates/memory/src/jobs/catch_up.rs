//! At start, queues what a change of model or settings has left to embed and to index.

use cairn_core::Result;

use super::vector_index;
use crate::{Memories, index::PASSAGES_PER_JOB};

impl Memories {
    /// Safe to repeat and to run on several servers: what is embedded or queued is passed over.
    pub async fn catch_up_with_model(&self) -> Result<()> {
        for organization in self.store.organizations().await? {
            let spaces = self.store.begin_system(organization.id).await?.space_ids(None).await?;
            for space in spaces {
                let mut tx = self.store.begin_in_space(organization.id, space).await?;
                if tx.lacks_vectors(self.embedder.model()).await? {
                    tx.lock().await?;
                    tx.enqueue_unembedded(self.embedder.model(), PASSAGES_PER_JOB as i64).await?;
                }
                vector_index::request(self, &mut tx).await?;
                tx.commit().await?;
                self.work_queued.notify_one();
            }
        }
        tracing::info!("caught up with the model");
        Ok(())
    }
}
