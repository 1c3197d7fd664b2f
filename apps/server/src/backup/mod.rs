//! `backup` and `restore`. A backup is a folder with a dump, a manifest and perhaps the master key.

mod manifest;
mod tools;

use std::{
    collections::BTreeSet,
    fs::{self, DirBuilder, File},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use cairn_keys::MasterKeys;
use cairn_store::{inspect, schema};
use clap::Args;

use self::manifest::{DUMP, MASTER_KEY, Manifest};
use crate::{
    database::{self, Database, Purpose},
    settings::Storage,
};

#[derive(Args)]
pub struct Backup {
    /// A folder that is new or empty
    folder: PathBuf,
    /// Put the master key in it too. Whoever has the backup can then decrypt its secrets
    #[arg(long)]
    with_master_key: bool,
}

#[derive(Args)]
pub struct Restore {
    /// What `backup` wrote
    folder: PathBuf,
    /// A copy of keys/master.key, unless the backup or CAIRN_MASTER_KEY has the key
    #[arg(long, value_name = "FILE", conflicts_with = "master_key")]
    master_key_file: Option<PathBuf>,
}

impl Backup {
    pub async fn run(self, storage: &Storage) -> Result<()> {
        let (folder, keys) = (&self.folder, storage.master_keys()?);
        let shown = folder.display();
        ensure!(
            fs::read_dir(folder).map_or(true, |mut files| files.next().is_none()),
            "{shown} is not empty"
        );
        let _database = Database::open(storage).await?;
        let url = database::url(storage, Purpose::Backup)?;
        let facts = inspect::facts(&url).await?;
        ensure!(
            facts.sees_every_row,
            "set CAIRN_BACKUP_DATABASE_URL to a role with BYPASSRLS (see docs/operations.md)"
        );

        // Asked before and after, so that a rotation during the dump is accounted for.
        let mut needed =
            inspect::master_keys_in_use(&url).await.context("this is not a database of Cairn's")?;
        if self.with_master_key {
            check_keys(&keys, &needed)?;
        }

        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder)
            .with_context(|| format!("cannot create {shown}"))?;
        File::options().write(true).create_new(true).mode(0o600).open(folder.join(DUMP))?;
        tools::dump(storage, facts.postgres_major, &url, &folder.join(DUMP)).await?;
        needed.extend(inspect::master_keys_in_use(&url).await?);
        let manifest = Manifest::describe(folder, facts.postgres_major, needed)?;
        if self.with_master_key {
            keys.copy_to(&folder.join(MASTER_KEY))?;
        }
        manifest.write(folder)?;

        println!("Backed up to {shown}.");
        match self.with_master_key {
            true => println!("It holds the master key, so keep it as you would that key."),
            false => println!(
                "Restoring it needs the master key ({}), which is not in it. Keep a copy of that elsewhere.",
                listed(&manifest.master_keys)
            ),
        }
        Ok(())
    }
}

impl Restore {
    pub async fn run(self, storage: &Storage) -> Result<()> {
        let manifest = Manifest::read(&self.folder)?;
        let uninstalled_keys = self.find_keys(storage, &manifest)?;
        let database = Database::start(storage).await?;
        let owner_url =
            database.owner_url.as_ref().context("restoring needs CAIRN_MIGRATION_DATABASE_URL")?;
        let facts = inspect::facts(owner_url).await?;
        ensure!(
            !facts.has_tables,
            "the database is not empty; restore into a new data folder, or a new database"
        );

        // pg_restore 17 and later sets a time-out that 16 does not know.
        ensure!(
            facts.postgres_major >= 17 || manifest.postgres_major < 17,
            "a backup of Postgres {} needs Postgres 17 or later",
            manifest.postgres_major
        );
        schema::check_migratable(owner_url, &database.runtime_url).await?;

        if let (Some(keys), MasterKeys::File(place)) = (uninstalled_keys, storage.master_keys()?) {
            keys.copy_to(&place)?;
        }
        let major = facts.postgres_major.max(manifest.postgres_major);
        tools::restore(storage, major, owner_url, &self.folder.join(DUMP)).await?;
        database.migrated().await?;
        println!("Restored the backup of {}.", manifest.created_at.format("%F %T UTC"));
        println!(
            "What was erased or revoked since then is back. Before serving, run `admin replay-erasures`."
        );
        Ok(())
    }

    /// The keys that open the backup, or `None` if the server has them already.
    fn find_keys(&self, storage: &Storage, manifest: &Manifest) -> Result<Option<MasterKeys>> {
        let own = storage.master_keys()?;
        if !matches!(&own, MasterKeys::File(path) if !path.exists()) {
            return check_keys(&own, &manifest.master_keys).map(|()| None);
        }
        let file = self
            .master_key_file
            .clone()
            .or(Some(self.folder.join(MASTER_KEY)).filter(|file| file.exists()));
        let keys = MasterKeys::File(file.with_context(|| {
            format!("the backup needs its master key ({}); pass --master-key-file, or set CAIRN_MASTER_KEY", listed(&manifest.master_keys))
        })?);
        check_keys(&keys, &manifest.master_keys).map(|()| Some(keys))
    }
}

fn check_keys(keys: &MasterKeys, needed: &BTreeSet<String>) -> Result<()> {
    let held = BTreeSet::from_iter(keys.fingerprints()?);
    let place = match keys {
        MasterKeys::File(path) => path.display().to_string(),
        MasterKeys::Given(_) => "CAIRN_MASTER_KEY".into(),
    };
    ensure!(
        needed.is_subset(&held),
        "the backup needs the master key {}, but {place} has {}",
        listed(needed),
        listed(&held)
    );
    Ok(())
}

fn listed(fingerprints: &BTreeSet<String>) -> String {
    Vec::from_iter(fingerprints.iter().map(String::as_str)).join(" and ")
}
