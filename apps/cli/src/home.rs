//! The folder of cairn's own state. Only its owner can enter it, and no file is ever half written.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::{Serialize, de::DeserializeOwned};
use tempfile::NamedTempFile;

#[derive(Clone)]
pub struct Home {
    pub path: PathBuf,
    /// It was named, and is not the usual one.
    pub named: bool,
}

impl Home {
    pub fn new(named: Option<PathBuf>) -> Result<Self> {
        let usual = || dirs::data_local_dir().map(|data| data.join("cairn-cli"));
        let path =
            named.clone().or_else(usual).context("there is no home folder; set CAIRN_HOME")?;
        Ok(Self { path: std::path::absolute(path)?, named: named.is_some() })
    }

    /// Makes it if need be.
    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let (path, mut builder) = (self.path.join(name), fs::DirBuilder::new());
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder
            .recursive(true)
            .create(&path)
            .with_context(|| format!("cannot make {}", path.display()))?;
        Ok(path)
    }

    /// `None` if it is missing or damaged. Each of these files can be made again.
    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.path.join(name)).ok()?).ok()
    }

    pub fn write(&self, name: &str, value: &impl Serialize) -> Result<()> {
        replace(&self.folder("")?.join(name), &serde_json::to_vec_pretty(value)?, Durability::Lax)
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let path = self.path.join(name);
        match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// A file to lock. The system releases a lock when its process ends, however it ends.
    pub fn lock_file(&self, name: &str) -> Result<File> {
        Ok(File::options()
            .create(true)
            .truncate(false)
            .write(true)
            .open(self.folder("")?.join(format!("{name}.lock")))?)
    }
}

#[derive(PartialEq)]
pub enum Durability {
    Lax,
    /// It is on the disk before it gets its name.
    Synced,
}

/// A new file is its owner's alone, and one that is replaced keeps its permissions.
pub fn replace(path: &Path, bytes: &[u8], durability: Durability) -> Result<()> {
    let write = || -> io::Result<()> {
        let mut file = NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
        file.write_all(bytes)?;
        if let Ok(old) = fs::metadata(path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        if durability == Durability::Synced {
            file.as_file().sync_data()?;
        }
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
