//! `cairn-server up`: from nothing to serving, and back down in order.

use std::sync::Arc;

use anyhow::Result;
use cairn_gateway::Services;
use cairn_identity::Identity;
use cairn_memory::{Memories, Worker};
use cairn_policy::Policy;
use cairn_store::Store;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    database::Database,
    listener::Listener,
    models,
    settings::{ServeSettings, Storage},
    welcome,
};

pub async fn run(storage: &Storage, settings: &ServeSettings) -> Result<()> {
    let stop = stop_on_signal()?;
    let embedder = models::embedder(&settings.models)?;
    // A taken port should be reported before a long installation, and a connection refused during it.
    drop(Listener::bind(&settings.listen)?);

    let prepare = async {
        let database = Database::prepare(storage).await?;
        let store = Store::connect(&database.runtime_url, settings.database_connections).await?;
        models::load(&embedder, storage, &settings.models).await;
        anyhow::Ok((database, store))
    };
    let Some((database, store)) = stop.run_until_cancelled(prepare).await.transpose()? else {
        return Ok(());
    };

    let listener = Listener::bind(&settings.listen)?;
    let public_url = settings.public_url.clone().map_or_else(|| listener.url(), Ok)?;
    let policy = Arc::new(Policy::load().await?);
    let identity = Arc::new(Identity::new(store.clone(), policy.clone()));
    let memories = Arc::new(Memories::new(store.clone(), policy, embedder.clone()));

    let workers = TaskTracker::new();
    for _ in 0..settings.workers {
        workers.spawn(Worker::new(memories.clone(), settings.job_attempts).run(stop.clone()));
    }
    workers.close();

    welcome::print(&identity, settings, &listener.url()?, &public_url).await?;
    let router = cairn_gateway::router(Services { identity, memories, public_url });
    let serve = async {
        let served = listener.serve(router, stop.clone()).await;
        stop.cancel();
        served
    };
    let (served, _) = tokio::join!(
        serve,
        stop.run_until_cancelled(models::keep_trying(&embedder, storage, &settings.models))
    );

    workers.wait().await;
    store.close().await;
    drop(database);
    tracing::info!("stopped");
    served
}

/// The first signal asks for an orderly stop, and a second ends the process at once.
fn stop_on_signal() -> Result<CancellationToken> {
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let stop = CancellationToken::new();
    let stopper = stop.clone();
    tokio::spawn(async move {
        let mut next_signal =
            async || tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} };
        next_signal().await;
        tracing::info!("stopping");
        stopper.cancel();
        next_signal().await;
        std::process::exit(130);
    });
    Ok(stop)
}
