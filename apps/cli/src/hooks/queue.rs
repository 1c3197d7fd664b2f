//! Turns that wait for the server: an encrypted file each, so that parallel hooks need no lock.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use cairn_client::model::{Timestamp, capture::Turn};
use chrono::{DateTime, Utc};
use uuid::Uuid;

use super::sealed::Key;
use crate::{
    account::Account,
    home::{self, Durability, Home},
};

const MOST_TURNS: usize = 1000;
const MOST_BYTES: u64 = 64 << 20;

pub struct Queue {
    home: Home,
    key: Key,
}

impl Queue {
    /// `None` without a safe key. Turns that were queued for one server do not open for another.
    pub fn open(account: &Account) -> Option<Self> {
        let key = Key::derive(&["queue", &account.queue_secret()?, &account.url]);
        Some(Self { home: account.home.clone(), key })
    }

    pub fn push(&self, turn: &Turn) -> Result<()> {
        let name =
            format!("{:020}-{}.turn", Utc::now().timestamp_micros(), Uuid::new_v4().simple());
        home::replace(
            &self.home.folder("queue")?.join(name),
            &self.key.seal(&serde_json::to_vec(turn)?)?,
            Durability::Synced,
        )
    }

    /// `None` if it is damaged, or under another key.
    pub fn read(&self, entry: &Path) -> Option<Turn> {
        serde_json::from_slice(&self.key.open(&fs::read(entry).ok()?)?).ok()
    }
}

/// Oldest first.
pub fn entries(home: &Home) -> Vec<PathBuf> {
    let files = fs::read_dir(home.path.join("queue"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|file| file.path());
    let mut entries: Vec<PathBuf> =
        files.filter(|path| path.extension().is_some_and(|ending| ending == "turn")).collect();
    entries.sort();
    entries
}

pub fn queued_at(entry: &Path) -> Option<Timestamp> {
    DateTime::from_timestamp_micros(entry.file_name()?.to_str()?.split('-').next()?.parse().ok()?)
}

/// Drops the oldest turns beyond the bounds, and returns how many.
pub fn trim(home: &Home) -> u32 {
    let mut bytes = 0;
    let beyond = |(newer, entry): &(usize, PathBuf)| {
        bytes += fs::metadata(entry).map_or(0, |file| file.len());
        *newer >= MOST_TURNS || bytes > MOST_BYTES
    };
    entries(home)
        .into_iter()
        .rev()
        .enumerate()
        .filter(beyond)
        .filter(|(_, entry)| fs::remove_file(entry).is_ok())
        .count() as u32
}
