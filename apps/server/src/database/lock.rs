use std::{
    fs::{self, DirBuilder, File, TryLockError},
    io::Write,
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::Path,
};

use anyhow::{Context, Result, bail};

/// The sole use of a data folder. The kernel drops the lock with the process, so none goes stale.
pub struct DataDirLock {
    _file: File,
}

impl DataDirLock {
    pub fn take(folder: &Path) -> Result<Self> {
        let unusable = || format!("cannot use the data folder {}", folder.display());
        DirBuilder::new().recursive(true).mode(0o700).create(folder).with_context(unusable)?;
        let path = folder.join("cairn.lock");
        let mut file = File::options()
            .create(true)
            .append(true)
            .mode(0o600)
            .open(&path)
            .with_context(unusable)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => bail!(
                "another Cairn (process {}) is already running in {}. Stop it, or set CAIRN_DATA_DIR to another folder",
                fs::read_to_string(&path).unwrap_or_default().trim(),
                folder.display(),
            ),
            Err(TryLockError::Error(error)) => return Err(error).with_context(unusable),
        }
        file.set_len(0)?;
        write!(file, "{}", std::process::id())?;
        Ok(Self { _file: file })
    }
}
