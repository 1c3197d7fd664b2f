//! Which Postgres to use: the operator's, or the embedded one.

#[cfg_attr(not(feature = "embedded"), path = "absent.rs")]
mod embedded;
#[cfg(feature = "embedded")]
mod lock;

use anyhow::{Context, Result};
use cairn_store::schema;

use crate::settings::Storage;

pub use embedded::programs;

pub struct Database {
    pub runtime_url: String,
    pub owner_url: Option<String>,
    /// Present if this process runs the embedded Postgres, which stops when this is dropped.
    _running: Option<embedded::Running>,
}

impl Database {
    /// The database, running and migrated.
    pub async fn prepare(storage: &Storage) -> Result<Self> {
        Self::start(storage).await?.migrated().await
    }

    /// The database for an admin command, which makes a first schema but changes none that exists.
    pub async fn reach(storage: &Storage) -> Result<Self> {
        let database = Self::open(storage).await?;
        match &database.owner_url {
            Some(owner_url) if !schema::exists(owner_url).await? => database.migrated().await,
            _ => Ok(database),
        }
    }

    /// The database as it is. The embedded one must exist, and is started unless a server runs it.
    pub async fn open(storage: &Storage) -> Result<Self> {
        if storage.database_url.is_none()
            && let Some(database) = embedded::join(storage)?
        {
            return Ok(database);
        }
        Self::start(storage).await
    }

    /// The database as it is. The embedded one is created if need be.
    pub async fn start(storage: &Storage) -> Result<Self> {
        match Self::external(storage) {
            Some(database) => Ok(database),
            None => embedded::start(storage).await,
        }
    }

    pub async fn migrated(self) -> Result<Self> {
        if let Some(owner_url) = &self.owner_url {
            schema::migrate(owner_url, &self.runtime_url).await?;
        }
        Ok(self)
    }

    fn external(storage: &Storage) -> Option<Self> {
        let runtime_url = storage.database_url.clone()?;
        Some(Self {
            runtime_url,
            owner_url: storage.migration_database_url.clone(),
            _running: None,
        })
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Purpose {
    /// Sees every row, as pg_dump needs
    Backup,
    /// Owns the tables
    Owner,
    /// What the server itself uses, under row-level security
    Runtime,
}

pub fn url(storage: &Storage, purpose: Purpose) -> Result<String> {
    let Some(runtime_url) = storage.database_url.clone() else {
        return embedded::url(storage, purpose);
    };
    match purpose {
        Purpose::Runtime => Ok(runtime_url),
        Purpose::Owner => storage.migration_database_url.clone().context("CAIRN_MIGRATION_DATABASE_URL is not set"),
        Purpose::Backup => Ok(storage.backup_database_url.clone().unwrap_or_else(|| {
            eprintln!("CAIRN_BACKUP_DATABASE_URL is not set. Row-level security hides tenants' rows from this role, so pg_dump will refuse it.");
            runtime_url
        })),
    }
}

pub async fn install(storage: &Storage) -> Result<()> {
    match storage.database_url {
        Some(_) => Ok(()),
        None => embedded::install(storage).await,
    }
}
