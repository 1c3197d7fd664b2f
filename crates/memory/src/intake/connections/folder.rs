//! A folder, which its owner pushes: first a list of all its files, and then those that are wanted.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use base64::prelude::{BASE64_STANDARD, Engine};
use cairn_connectors::files;
use cairn_core::{
    Caller, ConnectionId, Error, Result,
    connection::{Connection, FOLDER, FileBatch, ListedFile, Manifest, SyncRun, Wanted},
    file::Skipped,
    input, limits,
    memory::Reason,
    space::Locator,
};
use cairn_store::{SpaceTx, SyncItem, Task};
use sha2::{Digest, Sha256};

use super::{lookup::find_connected, service::Connections, syncing::Syncing};
use crate::{
    intake::drafts::Destination,
    space::{Access, Writing},
};

const REMOVED_AT_ONCE: i64 = 500;

impl Connections {
    /// Begins a run, follows renames, and removes what the folder no longer holds: if that is much, by a job.
    pub async fn compare_folder(
        &self,
        caller: &Caller,
        at: Locator<'_>,
        id: ConnectionId,
        manifest: Manifest,
    ) -> Result<Wanted> {
        input::at_most("files", &manifest.files, limits::FOLDER_FILES)?;
        self.spaces
            .write(caller, Access::to_curate(at), async |space| {
                let mut connection = find_folder(space.tx, id).await?;
                if let Some(run) = connection.last_run.as_mut().filter(|run| run.is_running()) {
                    run.end(Some("interrupted"), space.author.at);
                    space.tx.save_run(id, run).await?;
                }
                let run = SyncRun::after(connection.last_run.as_ref(), space.author.at);
                let (number, known) = (run.number, space.tx.all_sync_items(id).await?);
                let mut syncing =
                    Syncing::resume(Connection { last_run: Some(run), ..connection }, number)?;
                let (paths, missing) = compare(space, &mut syncing, known, manifest.files).await?;
                for item in missing {
                    if !item.memory_ids.is_empty() {
                        syncing.run.removed += 1;
                    }
                    syncing.done(SyncItem { gone: true, version: None, ..item });
                }
                let run = syncing.save(space).await?;
                if forget_some_left_behind(space, id).await? {
                    space.tx.requeue(&Task::Sync { connection: id }, Some(Duration::ZERO)).await?;
                }
                Ok(Wanted { run, paths })
            })
            .await
    }

    /// A file that cannot be used is reported in the run, and the rest go on.
    pub async fn push_files(
        &self,
        caller: &Caller,
        at: Locator<'_>,
        id: ConnectionId,
        number: i32,
        batch: FileBatch,
    ) -> Result<SyncRun> {
        input::at_most("files", &batch.files, limits::BATCH_ITEMS)?;
        let destination = self
            .spaces
            .read(caller, Access::to_curate(at), async |tx| {
                let workspace = find_folder(tx, id).await?.workspace;
                Destination::new(tx, workspace)
            })
            .await?;
        let (mut paths, mut read) = (Vec::new(), Vec::new());
        for (index, file) in batch.files.iter().enumerate() {
            let invalid =
                |field, problem| Error::invalid(format!("files[{index}].{field}"), problem);
            if !is_usable(&file.path) || paths.contains(&file.path.as_str()) {
                return Err(invalid("path", "must be one that was asked for, and be given once"));
            }
            let bytes = BASE64_STANDARD
                .decode(&file.content)
                .map_err(|_| invalid("content", "must be base64"))?;
            let version = hex::encode(Sha256::digest(&bytes));
            let content = files::read(&self.converter, &file.path, bytes, batch.dates).await;
            read.push((version, destination.check(&file.path, content).await?));
            paths.push(&file.path);
        }

        self.spaces
            .write(caller, Access::to_curate(at), async |space| {
                let mut syncing = Syncing::resume(find_folder(space.tx, id).await?, number)?;
                for (item, (version, drafts)) in
                    space.tx.sync_items(id, &paths).await?.into_iter().zip(read)
                {
                    // A file with a bad row is read again, so that every run reports it.
                    let version = drafts.skipped.is_empty().then_some(version);
                    syncing.apply(space, item, version, drafts).await?;
                }
                if batch.last {
                    syncing.end(space, None);
                }
                syncing.save(space).await
            })
            .await
    }
}

/// Returns whether more may be left.
pub(super) async fn forget_some_left_behind(
    space: &mut Writing<'_>,
    id: ConnectionId,
) -> Result<bool> {
    let some = space.tx.left_behind(id, REMOVED_AT_ONCE).await?;
    space.forget_all(&some, Reason::Synced).await?;
    Ok(some.len() as i64 == REMOVED_AT_ONCE)
}

/// Returns the paths to ask for, and the items that have left the folder.
async fn compare(
    space: &mut Writing<'_>,
    syncing: &mut Syncing,
    known: Vec<SyncItem>,
    files: Vec<ListedFile>,
) -> Result<(Vec<String>, Vec<SyncItem>)> {
    let mut known: HashMap<String, SyncItem> =
        known.into_iter().filter(|item| !item.gone).map(|item| (item.key.clone(), item)).collect();
    let (mut wanted, mut new, mut unseen, mut listed) =
        (Vec::new(), Vec::new(), HashSet::new(), HashSet::new());
    for ListedFile { path, sha256, problem } in
        files.into_iter().filter(|file| listed.insert(file.path.clone()))
    {
        match (known.remove(&path), sha256.filter(|_| problem.is_none() && is_usable(&path))) {
            (_, None) => {
                syncing.run.skipped.add(
                    &path,
                    Skipped::new(
                        "unreadable",
                        problem
                            .as_deref()
                            .unwrap_or("its path is too long, or holds a control character"),
                    ),
                );
                unseen.insert(path);
            }
            (Some(item), version) if item.version == version => syncing.run.unchanged += 1,
            (Some(_), _) => wanted.push(path),
            (None, version) => new.push((path, version)),
        }
    }
    let below_unseen =
        |path: &str| path.match_indices('/').any(|(end, _)| unseen.contains(&path[..end]));
    let mut missing: HashMap<Option<String>, Vec<SyncItem>> = HashMap::new();
    known
        .into_values()
        .filter(|item| !below_unseen(&item.key))
        .for_each(|item| missing.entry(item.version.clone()).or_default().push(item));

    // A new file with the bytes of a missing one is that file, renamed.
    let mut former_paths = Vec::new();
    for (path, version) in new {
        if let Some(item) = missing.get_mut(&version).and_then(Vec::pop) {
            former_paths.push(item.key.clone());
            syncing.keep(SyncItem { key: path.clone(), version: None, ..item });
        }
        wanted.push(path);
    }
    space.tx.delete_sync_items(syncing.connection.id, &former_paths).await?;
    Ok((wanted, missing.into_values().flatten().collect()))
}

fn is_usable(path: &str) -> bool {
    path.len() <= limits::ORIGIN_CHARS && input::line("path", path, limits::ORIGIN_CHARS).is_ok()
}

async fn find_folder(tx: &mut SpaceTx, id: ConnectionId) -> Result<Connection> {
    Some(find_connected(tx, id).await?)
        .filter(|found| found.kind == FOLDER)
        .ok_or(Error::NotFound("folder"))
}
