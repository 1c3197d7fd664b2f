//! The default model with no server around it: the yardstick for the server's speed.

use std::{
    env::consts::DLL_EXTENSION,
    fs,
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::{Context, Result};
use cairn_inference::local::{DEFAULT_MODEL, LocalEmbedder};
use clap::Args;

use crate::latency::{Latencies, rate};

#[derive(Args)]
pub struct Installation {
    /// The server's runtime folder
    #[arg(long, env = "CAIRN_RUNTIME_DIR")]
    runtime_dir: Option<PathBuf>,
    /// The server's models folder
    #[arg(long, env = "CAIRN_MODELS_DIR")]
    models_dir: Option<PathBuf>,
}

pub struct BareModel {
    /// In 32 bits throughout, on up to four cores.
    published: LocalEmbedder,
    /// With queries in 8 bits, as the server runs it.
    served: LocalEmbedder,
}

impl Installation {
    pub fn model_folder(&self) -> Result<PathBuf> {
        let models =
            self.models_dir.as_ref().context("set CAIRN_MODELS_DIR as the server has it")?;
        Ok(models.join(DEFAULT_MODEL))
    }

    /// `None` unless both folders are given.
    pub async fn load(&self) -> Result<Option<BareModel>> {
        let (Some(runtime), Ok(folder)) = (&self.runtime_dir, self.model_folder()) else {
            eprintln!("Set CAIRN_RUNTIME_DIR and CAIRN_MODELS_DIR to time the bare model too.");
            return Ok(None);
        };
        let library = runtime.join(format!("onnxruntime/lib/libonnxruntime.{DLL_EXTENSION}"));
        let load = async |folder: &Path| {
            let local = LocalEmbedder::new(DEFAULT_MODEL.into());
            local.load(&library, folder).await.map(|()| local)
        };
        let unquantized = tempfile::tempdir()?;
        fs::create_dir(unquantized.path().join("onnx"))?;
        for file in ["tokenizer.json", "onnx/model.onnx"] {
            fs::copy(folder.join(file), unquantized.path().join(file))?;
        }
        Ok(Some(BareModel {
            published: load(unquantized.path()).await?,
            served: load(&folder).await?,
        }))
    }
}

impl BareModel {
    /// Prints the time to embed a query, and a recall's as a multiple of it.
    pub async fn compare_queries(&self, queries: &[String], recalls: &Latencies) -> Result<()> {
        for (bits, embedder) in [(32, &self.published), (8, &self.served)] {
            let mut latencies = Latencies::default();
            for query in queries {
                latencies.time(embedder.embed_queries(vec![query.clone()])).await?;
            }
            let times = recalls.percentile(50) / latencies.percentile(50);
            println!(
                "embedding a query in {bits} bits: {latencies}; a recall takes {times:.2} times that"
            );
        }
        Ok(())
    }

    /// Texts a second at its best: given all at once, so that it can sort them by length.
    pub async fn rate(&self, texts: Vec<String>) -> Result<f64> {
        let started = Instant::now();
        Ok(rate(self.published.embed_queries(texts).await?.len(), started))
    }
}
