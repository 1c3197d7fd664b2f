//! Migrations from another product. A sender offers every record that it has selected, on every run,
//! and each is compared with what its key brought before.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use cairn_core::{
    Caller, ChangeId, Error, MigrationId, Page, PageRequest, Result, input, limits,
    memory::{Author, Memory, NewMemory, Review, Status},
    migration::{Migration, MigrationState, Record, Rollback, RolledBack, Tally},
};
use cairn_policy::Action;
use cairn_store::{KnownRecord, SpaceTx};
use chrono::Utc;
use serde_json::json;
use uuid::Uuid;

use crate::{
    models::Inference,
    space::{Access, Spaces, Writing, digest, off_thread, prepare, update_names},
};

const ROLLED_BACK_AT_ONCE: i64 = 500;

struct Offered {
    key: String,
    digest: Uuid,
    draft: Memory,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    New,
    Changed,
    Unchanged,
    Kept,
}

/// Compares and stores the records that a run offers.
pub struct Migrations {
    spaces: Spaces,
    models: Arc<Inference>,
}

impl Migrations {
    pub(crate) fn new(spaces: Spaces, models: Arc<Inference>) -> Self {
        Self { spaces, models }
    }

    /// Takes up the series' last run if that was interrupted.
    pub async fn begin_migration(&self, caller: &Caller, series: &str) -> Result<Migration> {
        let series = input::line("series", series, limits::KEY_CHARS)?;
        self.spaces
            .write(caller, Access::usual(Action::Write), async |space| {
                let last = space.tx.migrations(Some(&series), None, 1).await?.pop();
                let run = last.filter(|last| last.state == MigrationState::Running).unwrap_or(
                    Migration {
                        id: MigrationId::generate(),
                        series,
                        state: MigrationState::Running,
                        selected: None,
                        added: 0,
                        updated: 0,
                        started_at: space.author.at,
                        completed_at: None,
                    },
                );
                space.tx.save_migration(&run, true).await?;
                Ok(record(space, run, "migration.begin"))
            })
            .await
    }

    /// Newest first.
    pub async fn migrations(&self, caller: &Caller, page: &PageRequest) -> Result<Page<Migration>> {
        let read =
            async |tx: &mut SpaceTx| tx.migrations(None, page.cursor()?, page.limit()? + 1).await;
        let runs = self.spaces.read(caller, Access::usual(Action::Read), read).await?;
        Ok(Page::new(runs, page.limit()?, |run| run.id.to_string()))
    }

    /// Changes nothing.
    pub async fn compare_records(&self, caller: &Caller, records: Vec<Record>) -> Result<Tally> {
        let (offered, mut tally) = check(caller, records).await?;
        let known = self
            .spaces
            .read(caller, Access::usual(Action::Read), async |tx| known(tx, &offered).await)
            .await?;
        offered.iter().for_each(|record| count(&mut tally, standing(record, &known)));
        Ok(tally)
    }

    pub async fn migrate_records(
        &self,
        caller: &Caller,
        id: MigrationId,
        records: Vec<Record>,
    ) -> Result<Tally> {
        let (offered, mut tally) = check(caller, records).await?;
        // Analysis comes before the lock, so that one batch is analysed while another is stored.
        let earlier = self
            .spaces
            .read(caller, Access::usual(Action::Write), async |tx| known(tx, &offered).await)
            .await?;
        let unknown = offered.iter().filter(|record| !earlier.contains_key(&record.key));
        let added = prepare(unknown.map(|record| record.draft.clone()).collect()).await?;

        self.spaces
            .write(caller, Access::usual(Action::Write), async |space| {
                let (mut run, known) =
                    (running(space.tx, id).await?, known(space.tx, &offered).await?);
                if known.len() != earlier.len() {
                    return Err(Error::Unavailable(
                        "these records were being changed by another request; try again".into(),
                    ));
                }
                space.tx.work_in_bulk();
                // The run's edits are one change, by which a rollback finds them.
                space.author.change_id = ChangeId(id.0);
                let mut reconciled = Vec::new();
                for record in offered {
                    let (standing, stored) = (standing(&record, &known), known.get(&record.key));
                    let memory_id = stored.map_or(record.draft.id, |stored| stored.memory_id);
                    let digest = if standing == Standing::Kept {
                        stored.and_then(|stored| stored.digest)
                    } else {
                        Some(record.digest)
                    };
                    if standing == Standing::Changed {
                        let (before, mut draft) = (space.memory(memory_id).await?, record.draft);
                        update_names(space.tx, [&mut draft.workspace]).await?;
                        if let Some(after) = before.following(draft, space.author) {
                            space.revise(&before, after).await?;
                        }
                    }
                    count(&mut tally, standing);
                    reconciled.push(KnownRecord {
                        key: record.key,
                        memory_id,
                        digest,
                        decided: None,
                    });
                }
                if !added.memories.is_empty() {
                    space.add(added).await?;
                }
                (run.added, run.updated) =
                    (run.added + tally.new as i64, run.updated + tally.changed as i64);
                space.tx.save_records(id, &reconciled).await?;
                space.tx.save_migration(&run, false).await?;
                Ok(tally)
            })
            .await
    }

    /// The run is stored once this many records are reconciled, and complete once they are embedded too.
    pub async fn finish_migration(
        &self,
        caller: &Caller,
        id: MigrationId,
        selected: u32,
    ) -> Result<Migration> {
        self.spaces
            .write(caller, Access::usual(Action::Write), async |space| {
                let mut run = find(space.tx, id).await?;
                let progress =
                    space.tx.migration_progress(id, self.models.embedding_model()).await?;
                match run.state {
                    MigrationState::Complete => return Ok(run),
                    MigrationState::RollingBack | MigrationState::RolledBack => {
                        return Err(Error::conflict("run_ended", "this run was rolled back"));
                    }
                    _ if progress.reconciled != i64::from(selected) => {
                        return Err(Error::conflict(
                            "not_reconciled",
                            format!(
                                "{selected} records are selected, and this run has reconciled {}",
                                progress.reconciled
                            ),
                        ));
                    }
                    _ if progress.unembedded > 0 => run.state = MigrationState::Stored,
                    _ => {
                        (run.state, run.completed_at) =
                            (MigrationState::Complete, Some(space.author.at))
                    }
                }
                run.selected = Some(progress.reconciled);
                space.tx.save_migration(&run, false).await?;
                Ok(record(space, run, "migration.finish"))
            })
            .await
    }

    /// One step of taking back the run's edits and erasing what it added.
    pub async fn roll_back_migration(
        &self,
        caller: &Caller,
        id: MigrationId,
        request: Rollback,
    ) -> Result<RolledBack> {
        self.spaces
            .write(caller, Access::usual(Action::Review), async |space| {
                let mut run = find(space.tx, id).await?;
                let edited = space.tx.take_edited_by(id, ROLLED_BACK_AT_ONCE).await?;
                for &memory in &edited {
                    let memory = space.memory(memory).await?;
                    let earlier = space.tx.revisions(memory.id, memory.revision, 20, true).await?;
                    let before =
                        earlier.into_iter().find(|revision| revision.change_id != memory.change_id);
                    space.revise(&memory, memory.undone(before, space.author)).await?;
                }
                let added = space.tx.take_added_by(id, &request, ROLLED_BACK_AT_ONCE).await?;
                space.take_back(&added).await?;

                let done = edited.is_empty() && added.is_empty();
                if done {
                    space.tx.drop_turns_of(id).await?;
                }
                let kept = if done { space.tx.count_added_by(id).await? } else { 0 };
                run.state =
                    if done { MigrationState::RolledBack } else { MigrationState::RollingBack };
                space.tx.save_migration(&run, false).await?;
                record(space, run, "migration.rollback");
                Ok(RolledBack { removed: added.len(), reverted: edited.len(), kept, done })
            })
            .await
    }
}

fn record(space: &mut Writing<'_>, run: Migration, action: &'static str) -> Migration {
    space.record(space.event(action).on(run.id.0).with(json!({ "state": run.state })));
    run
}

/// The records that can be stored, as unreviewed drafts, and a tally of the others.
async fn check(caller: &Caller, records: Vec<Record>) -> Result<(Vec<Offered>, Tally)> {
    input::at_most("items", &records, limits::BATCH_ITEMS)?;
    let author = Author::new(caller.require_member()?, Utc::now());
    off_thread(move || {
        let (mut offered, mut tally, mut keys) = (Vec::new(), Tally::default(), HashSet::new());
        for Record { key, memory } in records {
            let checked = input::line("key", &key, limits::KEY_CHARS).and_then(|key| {
                match keys.insert(key.clone()) {
                    true => offer(key, memory, author),
                    false => Err(Error::invalid("key", "is given twice")),
                }
            });
            match checked {
                Ok(record) => offered.push(record),
                Err(error) => tally.refused.add(&key, error.into()),
            }
        }
        Ok((offered, tally))
    })
    .await
}

fn offer(key: String, new: NewMemory, author: Author) -> Result<Offered> {
    let date = new.observed_at.map(|at| at.to_utc());
    let draft =
        Memory { review: Review::Unreviewed, status: Status::Active, ..new.written_by(author)? };
    let mut said = json!([
        draft.title,
        draft.text,
        draft.kind,
        draft.tags,
        draft.metadata,
        draft.workspace,
        date
    ]);
    said.sort_all_objects();
    Ok(Offered { key, digest: digest(&[&said.to_string()]), draft })
}

async fn known(tx: &mut SpaceTx, offered: &[Offered]) -> Result<HashMap<String, KnownRecord>> {
    let stored = tx
        .known_records(&offered.iter().map(|record| record.key.as_str()).collect::<Vec<_>>())
        .await?;
    Ok(stored.into_iter().map(|record| (record.key.clone(), record)).collect())
}

fn standing(record: &Offered, known: &HashMap<String, KnownRecord>) -> Standing {
    match known.get(&record.key) {
        None => Standing::New,
        Some(stored) if stored.digest == Some(record.digest) => Standing::Unchanged,
        Some(stored) if stored.decided == Some(false) => Standing::Changed,
        Some(_) => Standing::Kept,
    }
}

fn count(tally: &mut Tally, standing: Standing) {
    *match standing {
        Standing::New => &mut tally.new,
        Standing::Changed => &mut tally.changed,
        Standing::Unchanged => &mut tally.unchanged,
        Standing::Kept => &mut tally.kept,
    } += 1;
}

async fn find(tx: &mut SpaceTx, id: MigrationId) -> Result<Migration> {
    tx.migration(id).await?.ok_or(Error::NotFound("migration"))
}

pub(super) async fn running(tx: &mut SpaceTx, id: MigrationId) -> Result<Migration> {
    let run = find(tx, id).await?;
    if run.state != MigrationState::Running {
        return Err(Error::conflict("run_ended", "this run has ended; begin another"));
    }
    Ok(run)
}
