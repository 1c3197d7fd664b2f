//! What the cluster depends on and the scenario can break: a network, and a model's provider.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::Result;
use axum::{Json, Router, routing::post};
use serde_json::{Value, json};
use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, UnixStream},
    sync::watch,
};
use tokio_util::sync::CancellationToken;

const DIMENSIONS: usize = 384;

/// Carries connections from a loopback port to Postgres's socket.
pub struct Network {
    pub port: u16,
    /// Cancelled while the network is down.
    up: Arc<Mutex<CancellationToken>>,
    silences: watch::Sender<()>,
}

impl Network {
    pub async fn to(socket: PathBuf) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let network = Self {
            port: listener.local_addr()?.port(),
            up: Arc::default(),
            silences: watch::Sender::new(()),
        };
        let (up, silences) = (network.up.clone(), network.silences.clone());
        tokio::spawn(async move {
            while let Ok((mut client, _)) = listener.accept().await {
                let (up, socket) =
                    (up.lock().unwrap_or_else(PoisonError::into_inner).clone(), socket.clone());
                let mut silence = silences.subscribe();
                tokio::spawn(up.run_until_cancelled_owned(async move {
                    client.set_nodelay(true)?;
                    let mut server = UnixStream::connect(socket).await?;
                    tokio::select! {
                        copied = copy_bidirectional(&mut client, &mut server) => copied,
                        _ = silence.changed() => std::future::pending().await,
                    }
                }));
            }
        });
        Ok(network)
    }

    /// Ends every connection wherever it is, and each new one until [`Self::mend`].
    pub fn cut(&self) {
        self.up.lock().unwrap_or_else(PoisonError::into_inner).cancel();
    }

    /// Leaves every connection open at both ends and carries nothing more on it, as a firewall does that
    /// has forgotten them. New ones work.
    pub fn silence(&self) {
        self.silences.send_replace(());
    }

    pub fn mend(&self) {
        *self.up.lock().unwrap_or_else(PoisonError::into_inner) = CancellationToken::new();
    }
}

/// An OpenAI-compatible embeddings endpoint whose vectors count words.
pub struct Provider {
    pub url: String,
    /// While this is true, requests are accepted and not answered.
    pub hangs: watch::Sender<bool>,
}

impl Provider {
    pub async fn start() -> Result<Self> {
        let (listener, (hangs, state)) =
            (TcpListener::bind("127.0.0.1:0").await?, watch::channel(false));
        let embed = async move |Json(request): Json<Value>| {
            let _ = state.clone().wait_for(|hangs| !hangs).await;
            let texts = request["input"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let data = texts
                .enumerate()
                .map(|(index, text)| json!({ "index": index, "embedding": word_counts(text) }));
            Json(json!({ "data": Vec::from_iter(data) }))
        };
        let url = format!("http://{}", listener.local_addr()?);
        tokio::spawn(
            axum::serve(listener, Router::new().route("/embeddings", post(embed))).into_future(),
        );
        Ok(Self { url, hangs })
    }
}

fn word_counts(text: &str) -> Vec<u16> {
    let mut counts = vec![0; DIMENSIONS];
    for word in text.split(|c: char| !c.is_alphanumeric()) {
        counts[word.bytes().fold(7, |hash, byte| (hash * 31 + usize::from(byte)) % 1_000_003)
            % DIMENSIONS] += 1;
    }
    counts
}
