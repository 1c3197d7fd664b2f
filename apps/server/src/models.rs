//! Builds the embedder that the settings ask for.

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use cairn_inference::{
    Embedder,
    local::{Hub, LocalEmbedder},
    remote::RemoteEmbedder,
};

use crate::settings::{ModelSettings, Provider, Storage};

const RETRY: Duration = Duration::from_secs(30);

pub struct Installed {
    runtime: PathBuf,
    model: PathBuf,
}

pub fn embedder(settings: &ModelSettings) -> Result<Arc<Embedder>> {
    let model = settings.embedding_model.clone();
    Ok(Arc::new(match settings.embedding_provider {
        Provider::Local => Embedder::Local(LocalEmbedder::new(model)),
        Provider::Openai => {
            let url = settings
                .embedding_url
                .as_ref()
                .context("this embedding provider needs CAIRN_EMBEDDING_URL")?;
            Embedder::Remote(RemoteEmbedder::new(url, model, settings.embedding_api_key.clone())?)
        }
    }))
}

/// Downloads what a local model needs. An endpoint needs nothing.
pub async fn install(storage: &Storage, settings: &ModelSettings) -> Result<Option<Installed>> {
    if settings.embedding_provider != Provider::Local {
        return Ok(None);
    }
    #[cfg(feature = "embedded")]
    let runtime = storage.runtime()?.onnx_runtime().await?;
    #[cfg(not(feature = "embedded"))]
    let runtime = storage
        .runtime_dir()?
        .join(format!("lib/libonnxruntime.{}", std::env::consts::DLL_EXTENSION));

    let hub = Hub { endpoint: settings.model_hub.clone(), folder: storage.models_dir()? };
    Ok(Some(Installed { runtime, model: hub.fetch(&settings.embedding_model).await? }))
}

/// Tries once to load a local model. Cairn serves without it, so a failure is only reported.
pub async fn load(embedder: &Embedder, storage: &Storage, settings: &ModelSettings) {
    let attempt = async {
        if let (Embedder::Local(local), Some(installed)) =
            (embedder, install(storage, settings).await?)
        {
            local.load(&installed.runtime, &installed.model).await?;
        }
        anyhow::Ok(())
    };
    if let Err(error) = attempt.await {
        tracing::error!(
            "no embedding model, so recall goes by words alone until one loads: {error:#}"
        );
    }
}

pub async fn keep_trying(embedder: &Embedder, storage: &Storage, settings: &ModelSettings) {
    while !embedder.is_loaded() {
        tokio::time::sleep(RETRY).await;
        load(embedder, storage, settings).await;
    }
}
