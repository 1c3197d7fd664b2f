//! What a backup says of itself. It is written last, so a backup without one is unfinished.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, BufRead, BufReader, Write},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use cairn_core::input;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub const DUMP: &str = "cairn.dump";
pub const MASTER_KEY: &str = "master.key";
const MANIFEST: &str = "manifest.json";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    format: u32,
    release: String,
    pub created_at: DateTime<Utc>,
    pub postgres_major: i32,
    /// The fingerprints of those that the dump needs.
    pub master_keys: BTreeSet<String>,
    dump_sha256: String,
}

impl Manifest {
    pub fn describe(
        folder: &Path,
        postgres_major: i32,
        master_keys: BTreeSet<String>,
    ) -> Result<Self> {
        Ok(Self {
            format: FORMAT,
            release: env!("CARGO_PKG_VERSION").into(),
            created_at: Utc::now(),
            postgres_major,
            master_keys,
            dump_sha256: sha256(&folder.join(DUMP))?,
        })
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let mut file = File::create_new(folder.join(MANIFEST))?;
        writeln!(file, "{}", serde_json::to_string_pretty(self)?)?;
        file.sync_all()?;
        Ok(File::open(folder)?.sync_all()?)
    }

    /// Also checks that the dump is whole.
    pub fn read(folder: &Path) -> Result<Self> {
        let (path, dump) = (folder.join(MANIFEST), folder.join(DUMP));
        let bytes = fs::read(&path).with_context(|| {
            format!("{} is not a finished backup: cannot read its {MANIFEST}", folder.display())
        })?;
        let manifest: Self = serde_json::from_str(&input::decode(&bytes).unwrap_or_default())
            .with_context(|| format!("{} is damaged", path.display()))?;
        ensure!(
            manifest.format <= FORMAT,
            "this backup is of Cairn {}, and needs that release",
            manifest.release
        );
        let found = sha256(&dump).with_context(|| format!("cannot read {}", dump.display()))?;
        ensure!(
            found == manifest.dump_sha256,
            "{} is damaged: its checksum is not the manifest's",
            dump.display()
        );
        Ok(manifest)
    }
}

fn sha256(path: &Path) -> io::Result<String> {
    let (mut file, mut hash) =
        (BufReader::with_capacity(1 << 20, File::open(path)?), Sha256::new());
    while let read @ 1.. = file.fill_buf()?.len() {
        hash.update(file.buffer());
        file.consume(read);
    }
    Ok(hex::encode(hash.finalize()))
}
