//! Pushes a folder: lists its files with their hashes, and sends those that the server asks for.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use cairn_client::{
    Client,
    model::{
        ConnectionId,
        connection::{
            ConnectionState, FOLDER, FileBatch, ListedFile, Manifest, NewConnection, SentFile,
            SyncRun,
        },
        file::FileKind,
    },
};
use clap::Args;
use ignore::WalkBuilder;
use sha2::{Digest, Sha256};

use super::{
    connections::outcome,
    upload::{Destination, read},
};
use crate::{
    output::{Output, note, plain, progress},
    workspace,
};

const BATCH_FILES: usize = 200;
const BATCH_BYTES: usize = 2 << 20;
const LOOK_EVERY: Duration = Duration::from_secs(1);
const RETRY_AFTER: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Sync {
    folder: PathBuf,
    #[command(flatten)]
    to: Destination,
    /// What identifies it as a source [default: its repository and path, or its place on this computer]
    #[arg(long)]
    name: Option<String>,
    /// Go on, and sync again whenever it changes
    #[arg(long)]
    watch: bool,
}

/// A file's path within the folder, with its size and time, or why it cannot be read.
type Seen = (String, Result<(u64, Option<SystemTime>), String>);

impl Sync {
    pub async fn run(mut self, client: &Client, output: Output) -> Result<()> {
        self.folder = self
            .folder
            .canonicalize()
            .with_context(|| format!("cannot open {}", self.folder.display()))?;
        let (seen, id) = (self.look()?, self.connection(client).await?);
        output.show(&self.push(client, id, &seen).await?, outcome)?;
        if self.watch { self.keep_syncing(client, id, seen, output).await } else { Ok(()) }
    }

    /// Looking, unlike the systems' notifications, also works on network drives and misses nothing.
    async fn keep_syncing(
        &self,
        client: &Client,
        id: ConnectionId,
        mut synced: Vec<Seen>,
        output: Output,
    ) -> Result<()> {
        let (mut last, mut pause) = (synced.clone(), LOOK_EVERY);
        loop {
            tokio::time::sleep(pause).await;
            let (started, seen) = (Instant::now(), self.look()?);
            pause = LOOK_EVERY.max(started.elapsed() * 20);
            // It waits until the folder has come to rest.
            if seen == last && seen != synced {
                match self.push(client, id, &seen).await {
                    Ok(run) => {
                        output.show(&run, outcome)?;
                        synced.clone_from(&seen);
                    }
                    Err(error) if is_lasting(&error) => return Err(error),
                    Err(error) => {
                        note(format_args!("cairn: {}; trying again", plain(&format!("{error:#}"))));
                        pause = RETRY_AFTER;
                    }
                }
            }
            last = seen;
        }
    }

    async fn connection(&self, client: &Client) -> Result<ConnectionId> {
        let (domain, name) = (
            self.to.domain.as_deref(),
            self.name.clone().unwrap_or_else(|| workspace::name_with_path(&self.folder)),
        );
        let mut existing = client.connections(domain).await?.into_iter();
        if let Some(found) =
            existing.find(|one| one.name == name.trim() && one.state != ConnectionState::Removing)
        {
            let same_workspace =
                self.to.workspace.is_none() || self.to.workspace == found.workspace;
            ensure!(
                same_workspace,
                "{name} was first synced without that workspace; disconnect it, or give another --name"
            );
            return Ok(found.id);
        }
        let new = NewConnection {
            kind: FOLDER.into(),
            name: Some(name),
            workspace: self.to.workspace.clone(),
            ..NewConnection::default()
        };
        Ok(client.connect(domain, &new).await?.id)
    }

    /// Hidden files, links, and what ignore files name are left out.
    fn look(&self) -> Result<Vec<Seen>> {
        self.folder
            .read_dir()
            .with_context(|| format!("cannot open the folder {}", self.folder.display()))?;
        let mut walk = WalkBuilder::new(&self.folder);
        // Outside a repository, a .gitignore far above the folder says nothing about it.
        let in_repository = self.folder.ancestors().any(|folder| folder.join(".git").exists());
        walk.require_git(in_repository)
            .parents(in_repository)
            .add_custom_ignore_filename(".cairnignore")
            .sort_by_file_name(Ord::cmp);
        let mut seen = Vec::new();
        for entry in walk.build() {
            match entry {
                Ok(file)
                    if file.file_type().is_some_and(|kind| kind.is_file())
                        && is_wanted(&file.file_name().to_string_lossy()) =>
                {
                    let state = file.metadata().map(|file| (file.len(), file.modified().ok()));
                    seen.push((self.within(file.path()), state.map_err(|error| error.to_string())));
                }
                Ok(_) => {}
                Err(ignore::Error::WithPath { path, err }) if path != self.folder => {
                    seen.push((self.within(&path), Err(err.to_string())))
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(seen)
    }

    fn within(&self, path: &Path) -> String {
        path.strip_prefix(&self.folder)
            .unwrap_or(path)
            .iter()
            .map(|part| part.to_string_lossy())
            .collect::<Vec<_>>()
            .join("/")
    }

    async fn push(&self, client: &Client, id: ConnectionId, seen: &[Seen]) -> Result<SyncRun> {
        let listed = |(path, state): &Seen| {
            let bytes = state
                .clone()
                .and_then(|_| read(&self.folder.join(path)).map_err(|error| error.to_string()));
            ListedFile {
                path: path.clone(),
                sha256: bytes.as_ref().ok().map(|bytes| hex::encode(Sha256::digest(bytes))),
                problem: bytes.err(),
            }
        };
        let manifest = Manifest {
            files: progress("Reading", seen.len()).wrap_iter(seen.iter()).map(listed).collect(),
        };
        let wanted = client.compare_folder(self.to.domain.as_deref(), id, &manifest).await?;
        let offered: HashSet<&String> = seen.iter().map(|(path, _)| path).collect();
        let mut paths =
            progress("Sending", wanted.paths.len()).wrap_iter(wanted.paths.into_iter()).peekable();
        loop {
            let (mut files, mut weight) = (Vec::new(), 0);
            while let Some(path) =
                paths.next_if(|_| files.len() < BATCH_FILES && weight < BATCH_BYTES)
            {
                // A server gets no file but those that were listed for it.
                ensure!(
                    offered.contains(&path),
                    "the server asked for a file that was not offered"
                );
                let bytes = read(&self.folder.join(&path))
                    .with_context(|| format!("{path} changed during the sync"))?;
                // These take the server much longer, so fewer go at once.
                let converted = matches!(
                    FileKind::of(&path),
                    Some(FileKind::Pdf | FileKind::Docx | FileKind::Html)
                );
                weight += bytes.len().max(if converted { BATCH_BYTES / 3 } else { 0 });
                files.push(SentFile { path, content: BASE64_STANDARD.encode(bytes) });
            }
            let batch = FileBatch { files, dates: self.to.dates, last: paths.peek().is_none() };
            let run =
                client.push_files(self.to.domain.as_deref(), id, wanted.run.number, &batch).await?;
            if batch.last {
                return Ok(run);
            }
        }
    }
}

/// Word leaves a lock file beside a document that is open.
fn is_wanted(name: &str) -> bool {
    FileKind::of(name).is_some() && !name.starts_with("~$")
}

fn is_lasting(error: &anyhow::Error) -> bool {
    let problem =
        error.downcast_ref::<cairn_client::Error>().and_then(cairn_client::Error::problem);
    problem.is_some_and(|problem| [401, 403, 404, 422].contains(&problem.status))
}
