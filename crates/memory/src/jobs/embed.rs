//! The embedding job. No transaction is open while the model works.

use cairn_core::{PassageId, Result};
use cairn_inference::ModelError;
use cairn_store::{Job, Task, Unembedded};

use super::{Failure, vector_index};
use crate::Memories;

pub(super) async fn run(memories: &Memories, job: &Job, ids: &[PassageId]) -> Result<(), Failure> {
    let untouched = |error| Failure::new(Task::Embed { passages: ids.to_vec() }, error);
    let passages = load(memories, job, ids).await.map_err(untouched)?;
    let (vectors, error) = embed_what_can_be(memories, &passages).await;
    save(memories, job, &vectors).await.map_err(untouched)?;

    let Some(error) = error else { return Ok(()) };
    let left =
        passages.iter().map(|p| p.id).filter(|id| vectors.iter().all(|(done, _)| done != id));
    let failure = Failure::new(Task::Embed { passages: left.collect() }, &error);
    let lasting = matches!(error, ModelError::Refused(_));
    Err(Failure { retry_after: error.retry_after(), lasting, ..failure })
}

async fn load(memories: &Memories, job: &Job, ids: &[PassageId]) -> Result<Vec<Unembedded>> {
    let mut tx = memories.store.begin_in_space(job.org_id, job.space_id).await?;
    tx.unembedded(ids, memories.embedder.model()).await
}

async fn save(memories: &Memories, job: &Job, vectors: &[(PassageId, Vec<f32>)]) -> Result<()> {
    let mut tx = memories.store.begin_in_space(job.org_id, job.space_id).await?;
    let model = memories.embedder.model();
    tx.insert_vectors(model, vectors).await?;
    tx.refresh_centroid(model).await?;
    vector_index::request(memories, &mut tx).await?;
    let is_last = tx.is_ending_a_change_to(model).await?;
    tx.commit().await?;
    if !is_last {
        return Ok(());
    }
    // The earlier model's vectors go only once this one's are complete, so a mistyped name costs
    // nothing. It is asked after the commit, so that the later of two last jobs sees the other's.
    let mut tx = memories.store.begin_in_space(job.org_id, job.space_id).await?;
    if !tx.lacks_vectors(model).await? {
        tx.drop_vectors_of_all_but(model).await?;
    }
    tx.commit().await
}

/// One bad text fails its whole batch, so a failed batch is tried again a text at a time.
async fn embed_what_can_be(
    memories: &Memories,
    passages: &[Unembedded],
) -> (Vec<(PassageId, Vec<f32>)>, Option<ModelError>) {
    let mut last_error = match embed(memories, passages).await {
        Ok(vectors) => return (vectors, None),
        Err(error) if passages.len() == 1 || !error.may_be_the_input() => {
            return (vec![], Some(error));
        }
        Err(_) => None,
    };
    let mut vectors = Vec::new();
    for passage in passages.chunks(1) {
        match embed(memories, passage).await {
            Ok(vector) => vectors.extend(vector),
            Err(error) if error.may_be_the_input() => last_error = Some(error),
            Err(error) => return (vectors, Some(error)),
        }
    }
    (vectors, last_error)
}

async fn embed(
    memories: &Memories,
    passages: &[Unembedded],
) -> Result<Vec<(PassageId, Vec<f32>)>, ModelError> {
    let with_title = |passage: &Unembedded| {
        let lines = passage.title.iter().chain(&passage.heading).chain([&passage.text]);
        lines.map(String::as_str).collect::<Vec<_>>().join("\n")
    };
    let vectors =
        memories.embedder.embed_passages(passages.iter().map(with_title).collect()).await?;
    Ok(passages.iter().map(|passage| passage.id).zip(vectors).collect())
}
