//! The job that merges tags by their meaning. They are compared without the space's lock.

use std::time::Duration;

use cairn_core::{Error, Result};
use cairn_inference::local::DEFAULT_MODEL;
use cairn_store::PlacedTag;
use cairn_text::entities;

use crate::{
    models::Inference,
    space::{Background, Progress, off_thread},
};

const COMPARED_PER_RUN: i64 = 256;
/// The least similarity for a merge. Just below it are opposites, such as frontend and backend.
const SAME_MEANING: f32 = 0.88;
/// How long a worker waits for the tag model to load, before it does other work.
const PATIENCE: Duration = Duration::from_secs(1);

/// The tag model takes a gigabyte, which a stray sentence in another language is not worth.
const FOREIGN_TAGS_ONE_IN: i64 = 10;
const FOREIGN_MEMORIES: i64 = 3;

/// Without a model, tags wait for the next such job.
pub(crate) async fn merge_tags(space: &Background, models: &Inference) -> Result<Progress> {
    let by_embedder = models.embedding_model() == DEFAULT_MODEL;
    let (other, names, mut heads) = space
        .read(async |tx| {
            let needs_another =
                !by_embedder || tx.is_multilingual(FOREIGN_TAGS_ONE_IN, FOREIGN_MEMORIES).await?;
            let other = models.tag_model_name().filter(|_| needs_another);
            let model = other.unwrap_or(DEFAULT_MODEL);
            let waits_for_other = other.is_none() && models.tag_model_name().is_some();
            let names = tx.uncompared_tags(model, waits_for_other, COMPARED_PER_RUN).await?;
            let heads = if names.is_empty() { Vec::new() } else { tx.compared_tags(model).await? };
            Ok((other, names, heads))
        })
        .await?;
    if names.is_empty() || (other.is_none() && !(by_embedder && models.embedder_is_ready())) {
        return Ok(Progress::Done);
    }

    let words: Vec<String> = names.iter().map(|name| name.replace(['-', '_'], " ")).collect();
    let vectors = match models.tag_model()?.filter(|_| other.is_some()) {
        None => models.embedder()?.embed_passages(words).await,
        Some(model) => {
            let loading = model.clone();
            if tokio::time::timeout(PATIENCE, tokio::spawn(async move { loading.prepare().await }))
                .await
                .is_err()
            {
                return Ok(Progress::NotYet);
            } else if !model.is_loaded() {
                return Ok(Progress::Done);
            }
            model.embed(words.into_iter().map(in_both_cases).collect()).await
        }
    };
    let vectors = vectors.map_err(|error| Error::Unavailable(error.to_string()))?;

    let placed = off_thread(move || {
        let known = heads.len();
        for (name, vector) in names.into_iter().zip(vectors) {
            let joins = nearest_in_meaning(&name, &vector, &heads);
            heads.push(PlacedTag { name, vector, joins });
        }
        Ok(heads.split_off(known))
    })
    .await?;
    space
        .write(async |space| space.tx.place_tags(other.unwrap_or(DEFAULT_MODEL), &placed).await)
        .await?;
    Ok(if placed.len() as i64 == COMPARED_PER_RUN {
        Progress::GoOnIn(Duration::ZERO)
    } else {
        Progress::Done
    })
}

fn nearest_in_meaning(name: &str, vector: &[f32], tags: &[PlacedTag]) -> Option<String> {
    let heads = tags.iter().filter(|tag| tag.joins.is_none());
    let measured = heads
        .map(|head| (head.vector.iter().zip(vector).map(|(a, b)| a * b).sum::<f32>(), &head.name));
    let alike = measured.filter(|(similarity, head)| {
        *similarity >= SAME_MEANING && !is_a_name(name) && !is_a_name(head)
    });
    alike.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, head)| head.clone())
}

/// The multilingual model heeds case, and knows German nouns only with their capitals.
fn in_both_cases(tag: String) -> String {
    let mut letters = tag.chars();
    let capital: String = letters.next().into_iter().flat_map(char::to_uppercase).collect();
    format!("{capital}{} {tag}", letters.as_str())
}

/// Models find all versions alike, and all databases.
fn is_a_name(tag: &str) -> bool {
    tag.contains(char::is_numeric) || entities::is_listed(tag)
}
