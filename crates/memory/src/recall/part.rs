//! The part in a search of one space, or of small domains that are searched as one, and what the parts have in common.

use std::{collections::HashMap, sync::Arc};

use cairn_core::{Error, Result, SpaceId, recall::Signal};
use cairn_store::{Centroid, Overview, SpaceTx, Totals};
use cairn_text::names;
use tokio::sync::mpsc::UnboundedSender;

use super::{
    channels::Channels,
    grouping::Group,
    meaning::{self, Vectors},
    query::Query,
    ranking,
    shortlist::Ranked,
    signals::Scored,
    vector_index::LargeSpaces,
    words::Statistics,
};
use crate::models::{Inference, Scale, SearchModel};

/// The query's vector by the model's name and the wording, or `None` where the model has failed.
pub(super) type Embedded = HashMap<(String, String), Option<Vec<f32>>>;

/// Its search, between the steps.
pub(super) struct Part {
    /// Of its first space, among those that were asked for.
    pub place: usize,
    pub spaces: Vec<SpaceId>,
    pub notice: Option<String>,
    pub totals: Totals,
    /// The former model that it should be searched with, if that was not loaded.
    pub lacks_model: Option<String>,
    /// Its settings ask for the reranker.
    pub reranks: bool,
    pub scored: Option<Vec<Scored>>,
    query: Query,
    channels: Channels,
    model: SearchModel,
    vectors: Vectors,
    /// The query as it is embedded for this space.
    wording: String,
    vector: Option<Vec<f32>>,
    centroid: Centroid,
}

impl Part {
    /// Reads all that needs no vector, and asks for the vector as soon as the wording is known.
    pub async fn look_up(
        models: &Inference,
        large_spaces: &LargeSpaces,
        tx: &mut SpaceTx,
        group: &Group,
        query: &Query,
        wordings: &UnboundedSender<(SearchModel, String)>,
    ) -> Result<Self> {
        let Overview { totals, model: held, centroid, frequent: speakers, languages, reranks } =
            group.overview.clone();
        let model = models.to_search(held.as_deref());
        let lacks_model = held.filter(|held| held != model.name());
        let wording = match speakers.is_empty() || !query.uses(Signal::Entity) {
            true => query.gist.as_ref().unwrap_or(&query.text).clone(),
            false => names::in_own_words(&query.text, &speakers),
        };
        let mut query = Query { speakers, ..query.clone() };
        if !model.languages.include(Some(query.language.code())) {
            query.without.push(Signal::Meaning);
        }
        if query.uses(Signal::Meaning) {
            wordings
                .send((model.clone(), wording.clone()))
                .map_err(|_| Error::internal("nothing embeds the query"))?;
        }
        let large = large_spaces.include(totals);
        let channels =
            Channels::look_up(tx, &query, &languages, large, model.languages.clone()).await?;
        let vectors = Vectors::of(tx, model.name(), model.scale.stretch(), large).await?;
        Ok(Self {
            place: group.place,
            spaces: group.spaces.clone(),
            query,
            centroid: if lacks_model.is_none() { centroid } else { Centroid::default() },
            model,
            lacks_model,
            reranks,
            notice: None,
            totals,
            channels,
            vectors,
            wording,
            vector: None,
            scored: None,
        })
    }

    pub fn take_vector(&mut self, embedded: &Embedded) {
        if self.query.uses(Signal::Meaning) {
            let asked = (self.model.name().into(), self.wording.clone());
            self.vector = embedded.get(&asked).cloned().flatten();
        }
    }

    pub fn lacks_vector(&self) -> bool {
        self.query.uses(Signal::Meaning) && self.vector.is_none()
    }

    /// Ranks its memories, unless that has been done.
    pub async fn rank(&mut self, tx: &mut SpaceTx, pool: &Pool) -> Result<Ranked<'_>> {
        if self.scored.is_none() {
            let (part, query, centroid) = (&*self, &self.query, &pool.centroids[self.model.name()]);
            (self.scored, self.channels) = tx
                .search(async move |tx| {
                    let mut channels = part.channels.clone();
                    if let Some(vector) = &part.vector {
                        let breadth = meaning::breadth(part.totals, query.limit);
                        let among = part.channels.among.as_deref();
                        channels.meaning =
                            part.vectors.search(tx, vector, centroid, breadth, among).await?;
                    }
                    Ok((Some(ranking::rank(tx, query, &mut channels).await?), channels))
                })
                .await?;
        }
        Ok(Ranked {
            query: &self.query,
            channels: &self.channels,
            scored: self.scored.as_deref().unwrap_or_default(),
            compared_to: self.vector.as_deref().map(|vector| (&self.model, vector)),
        })
    }
}

/// What all the spaces of a search have in common, so that their scores can be compared.
pub(super) struct Pool {
    pub passages: f32,
    /// By the model's name.
    centroids: HashMap<String, Centroid>,
    /// `None` during a change of model that only some of them have finished.
    pub common_scale: Option<Scale>,
}

impl Pool {
    /// Also scores each space's words.
    pub fn of(parts: &mut [Part]) -> Self {
        let mut statistics = Statistics::default();
        parts.iter().for_each(|part| statistics.add(part.totals, &part.channels.words));
        let statistics = Arc::new(statistics);
        for part in &mut *parts {
            part.channels.words.weigh(&part.query, statistics.clone());
        }
        if let [_, _, ..] = parts {
            let best = parts.iter().map(|part| part.channels.words.best_score()).reduce(f32::max);
            parts.iter_mut().for_each(|part| part.channels.best_words = best);
        }
        let mut centroids = HashMap::new();
        for model in parts.iter().map(|part| part.model.name()) {
            let alike = parts.iter().filter(|part| part.model.name() == model);
            centroids.entry(model.into()).or_insert_with(|| {
                meaning::pooled(alike.map(|part| (part.totals, &part.centroid)))
            });
        }
        let common_scale = parts.first().filter(|_| centroids.len() == 1).map(|it| it.model.scale);
        Self { passages: statistics.passages, centroids, common_scale }
    }
}
