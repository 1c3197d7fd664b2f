//! Embeds passages on every core. Two copies of a model, each on half of the cores, are faster than one on all,
//! whose threads would wait for each other at every step, and longest where one gives way to a request.

use std::{sync::Arc, time::Duration};

use tokenizers::Tokenizer;
use tokio::sync::Mutex;

use super::{
    Encoder, LoadError, Loader, cores,
    hub::ONNX_FILE,
    lane::{Duty, Lane},
};
use crate::ModelError;

/// Less text than this is not worth the second copy's memory.
const MUCH_TEXT: usize = 8000;
const SECOND_KEPT_FOR: Duration = Duration::from_mins(1);

pub(super) struct Passages {
    first: Lane<Encoder>,
    second: Mutex<Option<Arc<Lane<Encoder>>>>,
    loader: Loader,
    tokenizer: Arc<Tokenizer>,
}

impl Passages {
    pub async fn start(loader: Loader, tokenizer: Arc<Tokenizer>) -> Result<Self, LoadError> {
        let first = lane(loader.clone(), tokenizer.clone(), None).await?;
        Ok(Self { first, second: Mutex::default(), loader, tokenizer })
    }

    pub async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>, ModelError> {
        let bytes: usize = texts.iter().map(String::len).sum();
        if bytes < MUCH_TEXT || cores() == 1 {
            return self.first.run(move |encoder| encoder.embed(&texts, false)).await;
        }
        // Each copy gets texts of like length, which need little padding.
        let mut short = Vec::from_iter(texts.into_iter().enumerate());
        short.sort_by_key(|(_, text)| text.len());
        let mut sum = 0;
        let long = Vec::from_iter(short.extract_if(.., |(_, text)| {
            sum += text.len();
            sum > bytes / 2
        }));
        let on_second = async {
            let second = self.second().await;
            embed_on(second.as_deref().unwrap_or(&self.first), long).await
        };
        let (mut all, rest) = tokio::try_join!(embed_on(&self.first, short), on_second)?;
        all.extend(rest);
        all.sort_by_key(|(place, _)| *place);
        Ok(all.into_iter().map(|(_, vector)| vector).collect())
    }

    async fn second(&self) -> Option<Arc<Lane<Encoder>>> {
        let mut second = self.second.lock().await;
        if !second.as_ref().is_some_and(|lane| lane.is_running()) {
            let started = lane(self.loader.clone(), self.tokenizer.clone(), Some(SECOND_KEPT_FOR));
            let warn = |error: &_| tracing::warn!(%error, "embedding on half of the cores");
            *second = started.await.inspect_err(warn).ok().map(Arc::new);
        }
        second.clone()
    }
}

async fn lane(
    loader: Loader,
    tokenizer: Arc<Tokenizer>,
    until_idle_for: Option<Duration>,
) -> Result<Lane<Encoder>, LoadError> {
    let open = move || Encoder::open(&loader, tokenizer, ONNX_FILE, (cores() / 2).max(1));
    Lane::start(Duty { is_background: true, until_idle_for }, open).await
}

async fn embed_on(
    lane: &Lane<Encoder>,
    numbered: Vec<(usize, String)>,
) -> Result<Vec<(usize, Vec<f32>)>, ModelError> {
    let (places, texts): (Vec<_>, Vec<_>) = numbered.into_iter().unzip();
    let vectors = lane.run(move |encoder| encoder.embed(&texts, false)).await?;
    Ok(places.into_iter().zip(vectors).collect())
}
