use std::path::PathBuf;

use anyhow::{Result, ensure};
use cairn_embedded::{Cluster, Postgres, Role};
use cairn_store::provision::{self, OwnRoles};

use super::{Database, Purpose, lock::DataDirLock};
use crate::settings::Storage;

/// Fields drop in order: Postgres has stopped before the folder is free for another.
pub struct Running {
    _postgres: Postgres,
    _lock: DataDirLock,
}

pub async fn start(storage: &Storage) -> Result<Database> {
    let data_dir = storage.data_dir()?;
    let cluster = Cluster::new(&data_dir);
    cluster.check_not_anothers()?;
    let lock = DataDirLock::take(&data_dir)?;
    let running =
        Running { _postgres: Postgres::start(&cluster, &storage.runtime()?).await?, _lock: lock };

    let roles = OwnRoles {
        database: Cluster::DATABASE,
        owner: (Role::Owner.name(), &cluster.password(Role::Owner)?),
        runtime: (Role::Runtime.name(), &cluster.password(Role::Runtime)?),
    };
    provision::create_missing(&cluster.url(Role::Superuser)?, roles).await?;
    Ok(Database {
        runtime_url: cluster.url(Role::Runtime)?,
        owner_url: Some(cluster.url(Role::Owner)?),
        _running: Some(running),
    })
}

/// The Postgres that another process is running, if there is one.
pub fn join(storage: &Storage) -> Result<Option<Database>> {
    let cluster = existing(storage)?;
    let runtime_url = cluster.url(Role::Runtime)?;
    Ok(cluster.is_running().then_some(Database { runtime_url, owner_url: None, _running: None }))
}

pub fn url(storage: &Storage, purpose: Purpose) -> Result<String> {
    let cluster = existing(storage)?;
    ensure!(
        cluster.is_running(),
        "the embedded database is not running; start `cairn-server up` first"
    );
    cluster.url(match purpose {
        Purpose::Backup => Role::Superuser,
        Purpose::Owner => Role::Owner,
        Purpose::Runtime => Role::Runtime,
    })
}

pub async fn install(storage: &Storage) -> Result<()> {
    let major = Cluster::new(&storage.data_dir()?).major()?;
    programs(storage, major).await.map(drop)
}

/// The folder of this version's programs, which are installed if need be.
pub async fn programs(storage: &Storage, major: u32) -> Result<PathBuf> {
    storage.runtime()?.postgres(major).await
}

/// A mistyped folder must not quietly become a second, empty installation.
fn existing(storage: &Storage) -> Result<Cluster> {
    let data_dir = storage.data_dir()?;
    let cluster = Cluster::new(&data_dir);
    ensure!(
        cluster.exists()?,
        "there is no Cairn database in {}. Run `cairn-server up` first, or set CAIRN_DATA_DIR or CAIRN_DATABASE_URL as the server has them",
        data_dir.display()
    );
    Ok(cluster)
}
