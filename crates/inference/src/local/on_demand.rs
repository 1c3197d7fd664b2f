//! An optional model, which is loaded when first used and unloaded when idle.

use std::{
    path::PathBuf,
    pin::Pin,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use super::{
    Loader,
    hub::ONNX_FILE,
    lane::{Duty, Lane},
};
use crate::ModelError;

pub const DEFAULT_RERANKER: &str = "cross-encoder/ms-marco-MiniLM-L6-v2";
pub const DEFAULT_TAG_MODEL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

const RETRY: Duration = Duration::from_secs(30);
const DEADLINE: Duration = Duration::from_secs(10);

/// Installs what is missing, and gives the paths of ONNX Runtime's library and of the model.
pub type Install = Box<
    dyn Fn() -> Pin<Box<dyn Future<Output = Result<(PathBuf, PathBuf), String>> + Send>>
        + Send
        + Sync,
>;

pub struct OnDemand {
    model: String,
    install: Install,
    idle: Duration,
    lane: Mutex<Option<Arc<Lane>>>,
    /// Held while loading. It keeps when loading last failed.
    loading: tokio::sync::Mutex<Option<Instant>>,
}

impl OnDemand {
    pub fn new(model: String, install: Install, idle: Duration) -> Self {
        Self {
            model,
            install,
            idle,
            lane: Mutex::default(),
            loading: tokio::sync::Mutex::default(),
        }
    }

    pub fn model(&self) -> &str {
        &self.model
    }

    pub fn is_loaded(&self) -> bool {
        self.running().is_some()
    }

    /// Loads the model if need be. A failure is logged, and shows when it is used.
    pub async fn prepare(&self) {
        let mut failed_at = self.loading.lock().await;
        if self.running().is_some() || failed_at.is_some_and(|at| at.elapsed() < RETRY) {
            return;
        }
        let load = async {
            let (runtime, folder) = (self.install)().await?;
            let loader = Loader::new(&runtime, &folder).map_err(|error| error.to_string())?;
            loader
                .start(ONNX_FILE, Duty::UntilIdleFor(self.idle), super::cores())
                .await
                .map_err(|error| error.to_string())
        };
        match load.await {
            Ok(lane) => {
                *self.lane.lock().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(lane))
            }
            Err(error) => {
                tracing::error!(error, model = self.model, "cannot load an optional model");
                *failed_at = Some(Instant::now());
            }
        }
    }

    /// A unit vector for each text, from a sentence model.
    pub async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>, ModelError> {
        let lane =
            self.running().ok_or_else(|| ModelError::unavailable("the model is not loaded"))?;
        let count = texts.len();
        crate::unit_vectors(lane.run(move |encoder| encoder.embed(&texts)).await?, count)
    }

    /// From a cross-encoder: how well each passage answers the query, from about -12 to 12.
    pub async fn score(
        &self,
        query: String,
        passages: Vec<String>,
    ) -> Result<Vec<f32>, ModelError> {
        self.prepare().await;
        let lane =
            self.running().ok_or_else(|| ModelError::unavailable("the reranker is not loaded"))?;
        let scores = tokio::time::timeout(
            DEADLINE,
            lane.run(move |encoder| encoder.score(&query, &passages)),
        )
        .await;
        scores.map_err(|_| ModelError::unavailable("the reranker did not answer in time"))?
    }

    fn running(&self) -> Option<Arc<Lane>> {
        self.lane
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
            .filter(|lane| lane.is_running())
    }
}
