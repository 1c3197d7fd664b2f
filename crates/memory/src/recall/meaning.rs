//! The meaning channel: how much nearer to the query a passage is than is usual in its space.

use cairn_core::Result;
use cairn_store::{Centroid, PassageKey, Similarities, SpaceTx, Totals, VectorIndex};
use foldhash::{HashMap, HashSet};

/// How much of the space's mean is taken off the query. A passage that resembles everything in
/// its space is near every query, and says little.
const CENTRING: f32 = 0.5;
/// The most that this takes from a typical passage. In a space of near copies it would otherwise
/// favour every stray passage, whatever the query.
const MOST_TAKEN: f32 = 0.17;
/// With this many vectors, a mean is half trusted. In a tiny space it is the passages themselves.
const HALF_TRUSTED: f32 = 30.0;
/// As in one space's mean.
const LARGEST_SAMPLE: i32 = 1000;

/// How many passages a large space is asked for. Its index needs a wider search as it grows, to
/// keep finding what an exact scan would.
pub(super) fn breadth(totals: Totals, limit: usize) -> i64 {
    let by_size = 16.0 * f64::from(totals.last_passage).powf(1.0 / 6.0);
    (by_size as i64).max(100).max(limit as i64 * 3)
}

/// The mean of several spaces, each of which counts by its passages.
pub(super) fn pooled<'a>(spaces: impl Iterator<Item = (Totals, &'a Centroid)>) -> Centroid {
    let (mut all, mut passages) = (Centroid::default(), 0.0);
    for (totals, Centroid { mean, sample }) in spaces.filter(|(_, centroid)| centroid.sample > 0) {
        let weight = totals.passages.max(1) as f32;
        passages += weight;
        all.sample = (all.sample + sample).min(LARGEST_SAMPLE);
        all.mean.resize(mean.len(), 0.0);
        all.mean
            .iter_mut()
            .zip(mean)
            .for_each(|(all, own)| *all += (own - *all) * weight / passages);
    }
    all
}

/// A space's vectors. This much can be read before the query is embedded.
pub(super) struct Vectors {
    model: String,
    stretch: f32,
    large: bool,
    index: Option<VectorIndex>,
}

impl Vectors {
    pub async fn of(tx: &mut SpaceTx, model: &str, stretch: f32, large: bool) -> Result<Self> {
        let index = if large { tx.vector_index(model).await? } else { None };
        let index = index.filter(VectorIndex::is_usable);
        Ok(Self { model: model.into(), stretch, large, index })
    }

    /// Measures every passage of a small space, and of a large one those `among`, or else the `count` nearest.
    pub async fn search(
        &self,
        tx: &mut SpaceTx,
        query: &[f32],
        centroid: &Centroid,
        count: i64,
        among: Option<&[PassageKey]>,
    ) -> Result<Nearness> {
        let mut nearness =
            Nearness { stretch: self.stretch, ..Nearness::to(query, &self.model, centroid) };
        let centred = &nearness.query;
        nearness.note(match (among, &self.index) {
            (Some(among), _) => tx.similarities_among(&self.model, centred, among).await?,
            (_, Some(index)) => tx.nearest_by_index(index, centred, count).await?,
            _ if self.large => tx.nearest(&self.model, centred, count).await?,
            _ => tx.similarities(&self.model, centred).await?,
        });
        nearness.partial = self.large && !nearness.scores.is_empty();
        Ok(nearness)
    }
}

/// The default has measured nothing, and stands for a query without a vector.
#[derive(Clone, Default)]
pub(super) struct Nearness {
    pub scores: HashMap<PassageKey, f32>,
    /// Only some passages have been measured.
    pub partial: bool,
    unembedded: HashSet<PassageKey>,
    model: String,
    query: Vec<f32>,
    usual: f32,
    stretch: f32,
}

impl Nearness {
    fn to(query: &[f32], model: &str, Centroid { mean, sample }: &Centroid) -> Self {
        let (mut centred, mut usual) = (query.to_vec(), 0.0);
        if *sample > 0 {
            let trust = *sample as f32 / (*sample as f32 + HALF_TRUSTED);
            let strength =
                CENTRING.min(MOST_TAKEN / mean.iter().map(|value| value * value).sum::<f32>());
            centred
                .iter_mut()
                .zip(mean)
                .for_each(|(value, mean)| *value -= strength * trust * mean);
            usual = trust * centred.iter().zip(mean).map(|(value, mean)| value * mean).sum::<f32>();
        }
        Self { model: model.into(), query: centred, usual, ..Self::default() }
    }

    /// Whether the passage is known to have no vector yet, while others do.
    pub fn awaits_vector(&self, id: PassageKey) -> bool {
        if self.partial {
            self.unembedded.contains(&id)
        } else {
            !self.scores.is_empty() && !self.scores.contains_key(&id)
        }
    }

    /// Measures those of these passages that have not been.
    pub async fn measure(&mut self, tx: &mut SpaceTx, ids: &[PassageKey]) -> Result<()> {
        if !self.partial {
            return Ok(());
        }
        let known = |id: &PassageKey| self.scores.contains_key(id) || self.unembedded.contains(id);
        let wanted: Vec<PassageKey> = ids.iter().copied().filter(|id| !known(id)).collect();
        if !wanted.is_empty() {
            self.note(tx.similarities_among(&self.model, &self.query, &wanted).await?);
            self.unembedded.extend(wanted.iter().filter(|id| !self.scores.contains_key(id)));
        }
        Ok(())
    }

    fn note(&mut self, Similarities { ids, products }: Similarities) {
        let above_usual = products.into_iter().map(|product| (product - self.usual) * self.stretch);
        self.scores.extend(ids.into_iter().zip(above_usual));
    }
}
