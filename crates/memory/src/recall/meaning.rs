//! The meaning channel.

use std::collections::HashMap;

use cairn_core::{PassageId, Result};
use cairn_store::{SpaceTx, space::Centroid};

/// How much of the space's mean is taken off the query. A passage that resembles everything in
/// its space is near every query, and says little.
const CENTRING: f32 = 0.5;
/// The most that this takes from a typical passage. In a space of near copies it would otherwise
/// favour every stray passage, whatever the query.
const MOST_TAKEN: f32 = 0.17;
/// With this many vectors, a mean is half trusted. In a tiny space it is the passages themselves.
const HALF_TRUSTED: f32 = 30.0;

/// For each embedded passage, how much nearer to the query it is than is usual in its space.
pub(super) async fn search(
    tx: &mut SpaceTx,
    model: &str,
    query: &[f32],
    centroid: Option<&Centroid>,
) -> Result<HashMap<PassageId, f32>> {
    let (mut centred, mut usual) = (query.to_vec(), 0.0);
    if let Some(Centroid { mean, sample }) = centroid {
        let trust = *sample as f32 / (*sample as f32 + HALF_TRUSTED);
        let strength =
            CENTRING.min(MOST_TAKEN / mean.iter().map(|value| value * value).sum::<f32>());
        centred.iter_mut().zip(mean).for_each(|(value, mean)| *value -= strength * trust * mean);
        usual = trust * centred.iter().zip(mean).map(|(value, mean)| value * mean).sum::<f32>();
    }
    Ok(tx
        .similarities(model, &centred)
        .await?
        .into_iter()
        .map(|(id, similarity)| (id, similarity - usual))
        .collect())
}
