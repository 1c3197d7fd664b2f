//! Stands in for the embedded Postgres in a build without it.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::{Database, Purpose};
use crate::settings::Storage;

pub enum Running {}

pub async fn start(_: &Storage) -> Result<Database> {
    absent()
}

pub fn join(_: &Storage) -> Result<Option<Database>> {
    absent()
}

pub fn url(_: &Storage, _: Purpose) -> Result<String> {
    absent()
}

pub async fn install(_: &Storage) -> Result<()> {
    absent()
}

pub async fn programs(_: &Storage, _: u32) -> Result<PathBuf> {
    absent()
}

fn absent<T>() -> Result<T> {
    bail!("this build has no embedded Postgres; set CAIRN_DATABASE_URL")
}
