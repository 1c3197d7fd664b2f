//! The jobs that sync a remote source. Each step is one request's worth of work and one transaction,
//! in the name of the connection's owner, so a run survives a crash and ends with their access.

use std::time::{Duration, Instant};

use cairn_connectors::remote::{Connector, Entry, Fault, Fetched, Listed, ROOT};
use cairn_core::{
    Acting, Actor, Caller, ConnectionId, Error, OrgId, Result, SpaceId,
    connection::{Connection, ConnectionState, SyncRun},
    file::Skipped,
    space::{Locator, SpaceName},
};
use cairn_store::{SyncItem, Task};
use chrono::{TimeDelta, Utc};

use super::{credential_context, find_connected, interval, managing, syncing::Syncing};
use crate::{Memories, drafts::Destination, erasure, revising::Revising};

/// After this long, a job lets others have their turn.
const TURN: Duration = Duration::from_secs(2);
/// The waits between them are 1, 2 and 4 seconds.
const ATTEMPTS: i32 = 4;
const LONGEST_RUN: TimeDelta = TimeDelta::days(2);
/// A run gives up if it has reached nothing, and failed to this often.
const HOPELESS: usize = 5;
const ERASED_AT_ONCE: i64 = 100;
const CREDENTIAL_REFUSED: &str = "credential_refused";
const ACCESS_ENDED: &str = "access_ended";

/// Where a job works. It returns how long to wait before going on, or `None` when it is done.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub org: OrgId,
    pub space: SpaceId,
    pub id: ConnectionId,
}

/// A run that is under way is left to go on.
pub(super) async fn start(space: &mut Revising, connection: &mut Connection) -> Result<SyncRun> {
    let under_way = connection.last_run.clone().filter(SyncRun::is_running);
    let run = under_way
        .clone()
        .unwrap_or_else(|| SyncRun::after(connection.last_run.as_ref(), space.author.at));
    (connection.state, connection.last_run) = (ConnectionState::Active, Some(run.clone()));
    space.tx.save_connection(connection, None).await?;
    if under_way.is_none() {
        space
            .tx
            .save_sync_items(
                connection.id,
                &[SyncItem { key: ROOT.into(), is_listing: true, ..SyncItem::default() }],
            )
            .await?;
    }
    space.tx.requeue(&Task::Sync { connection: connection.id }, Some(Duration::ZERO)).await?;
    Ok(run)
}

impl Memories {
    pub(crate) async fn sync_on_time(&self, place: Place) -> Result<Option<Duration>> {
        let Some((mut space, mut connection)) = self.lock_connection(place).await? else {
            return Ok(None);
        };
        if connection.state == ConnectionState::Active
            && !connection.last_run.as_ref().is_some_and(SyncRun::is_running)
        {
            start(&mut space, &mut connection).await?;
        }
        self.commit(space).await?;
        Ok(interval(&connection))
    }

    pub(crate) async fn sync(&self, place: Place) -> Result<Option<Duration>> {
        let Some((mut space, connection)) = self.lock_connection(place).await? else {
            return Ok(None);
        };
        if connection.state == ConnectionState::Removing {
            return self.remove_some(space, place.id).await;
        }
        let Some(run) = connection.last_run.as_ref().filter(|run| run.is_running()) else {
            return Ok(None);
        };
        let (context, sealed) =
            (credential_context(&space.tx, place.id), space.tx.sealed_credential(place.id).await?);
        let credential =
            self.keyring.decrypt(&mut space.tx, &context, &sealed.unwrap_or_default()).await?;
        let connector = credential.and_then(|bytes| {
            self.intake.remotes.connect(&connection.kind, String::from_utf8(bytes).ok()?)
        });
        let owner = space
            .tx
            .member(connection.owner_id)
            .await?
            .map(|owner| Caller::new(place.org, Actor::Member(Acting::new(&owner, None))));
        let at = if space.is_domain {
            Locator::DomainId(place.space)
        } else {
            Locator::Own(&SpaceName::Private)
        };
        space.tx.commit().await?;

        let Some((connector, owner)) = connector.zip(owner) else {
            return self.fail_run(place, run.number, ACCESS_ENDED).await;
        };
        if Utc::now() - run.started_at > LONGEST_RUN {
            return self.fail_run(place, run.number, "unavailable").await;
        }
        let (started, puller) = (
            Instant::now(),
            Puller { memories: self, connector, owner, at, id: place.id, number: run.number },
        );
        loop {
            return match puller.step().await {
                Ok(Some(Duration::ZERO)) if started.elapsed() < TURN => continue,
                Err(Error::Unauthenticated(_)) => {
                    self.fail_run(place, run.number, CREDENTIAL_REFUSED).await
                }
                Err(Error::Forbidden { .. } | Error::NotFound(_)) => {
                    self.fail_run(place, run.number, ACCESS_ENDED).await
                }
                Err(Error::Throttled { code, .. }) => self.fail_run(place, run.number, code).await,
                Err(Error::Conflict { .. }) => Ok(None),
                outcome => outcome,
            };
        }
    }

    async fn lock_connection(&self, place: Place) -> Result<Option<(Revising, Connection)>> {
        let Some(mut space) = self.lock_as_cairn(place.org, place.space).await? else {
            return Ok(None);
        };
        Ok(space.tx.connections(Some(place.id)).await?.pop().map(|connection| (space, connection)))
    }

    async fn fail_run(&self, place: Place, number: i32, failure: &str) -> Result<Option<Duration>> {
        let Some((mut space, mut connection)) = self.lock_connection(place).await? else {
            return Ok(None);
        };
        if connection.state == ConnectionState::Active
            && [ACCESS_ENDED, CREDENTIAL_REFUSED].contains(&failure)
        {
            connection.state = ConnectionState::Stopped;
            space.tx.save_connection(&connection, None).await?;
        }
        if let Ok(mut syncing) = Syncing::resume(space, connection, number) {
            syncing.end(Some(failure)).await?;
            syncing.commit(self).await?;
        }
        Ok(None)
    }

    async fn remove_some(&self, mut space: Revising, id: ConnectionId) -> Result<Option<Duration>> {
        let some = space.tx.from_connection(id, ERASED_AT_ONCE).await?;
        erasure::take_back(&mut space, &some).await?;
        if some.is_empty() {
            space.tx.delete_connection(id).await?;
        }
        self.commit(space).await?;
        Ok((!some.is_empty()).then_some(Duration::ZERO))
    }
}

struct Puller<'a> {
    memories: &'a Memories,
    connector: Box<dyn Connector>,
    owner: Caller,
    at: Locator<'a>,
    id: ConnectionId,
    number: i32,
}

enum Answer {
    Listed(Listed),
    Fetched(Option<Fetched>),
}

impl Puller<'_> {
    /// No transaction is open while the source is asked.
    async fn step(&self) -> Result<Option<Duration>> {
        let mut tx = self.memories.open(&self.owner, self.at, managing(self.at)).await?;
        let next = tx.next_sync_item(self.id, self.number).await?;
        tx.commit().await?;
        let Some(item) = next else { return self.end(self.resume().await?, None).await };
        let answer = match item.is_listing {
            true => self.connector.list(&item.key, item.cursor.clone()).await.map(Answer::Listed),
            false => {
                self.connector.fetch(&item.key, item.version.as_deref()).await.map(Answer::Fetched)
            }
        };

        let mut syncing = self.resume().await?;
        // A worker whose job was handed to another may have got there first.
        let stored = syncing.space.tx.sync_items(self.id, &[&item.key]).await?.pop();
        let Some(item) =
            stored.filter(|now| now.done_in < self.number && now.cursor == item.cursor)
        else {
            return Ok(Some(Duration::ZERO));
        };
        let mut wait = Duration::ZERO;
        match answer {
            Ok(answer) => take(&mut syncing, item, answer).await?,
            Err(Fault::Unauthorized) => return Err(Error::unauthenticated(CREDENTIAL_REFUSED)),
            Err(Fault::Throttled(asked)) => wait = asked,
            Err(Fault::Gone) if item.key != ROOT && item.cursor.is_none() => {
                syncing.remove(item).await?
            }
            Err(Fault::Passing(_)) if item.attempts + 1 < ATTEMPTS => {
                wait = Duration::from_secs(1 << item.attempts);
                syncing.keep(SyncItem { attempts: item.attempts + 1, ..item });
            }
            // Its cursor may have expired, so the listing starts over.
            Err(Fault::Refused(_) | Fault::Gone)
                if item.cursor.is_some() && item.attempts + 1 < ATTEMPTS =>
            {
                syncing.keep(SyncItem { attempts: item.attempts + 1, cursor: None, ..item });
            }
            Err(fault) => {
                syncing.run.skipped.add(name_of(&item), Skipped::new("unavailable", fault));
                syncing.done(item);
                if is_fruitless(&syncing.run, HOPELESS) {
                    return self.end(syncing, Some("unavailable")).await;
                }
            }
        }
        syncing.commit(self.memories).await?;
        Ok(Some(wait))
    }

    async fn resume(&self) -> Result<Syncing> {
        let mut space = self.memories.lock(&self.owner, self.at, managing(self.at)).await?;
        let connection = find_connected(&mut space.tx, self.id).await?;
        Syncing::resume(space, connection, self.number)
    }

    async fn end(&self, mut syncing: Syncing, failure: Option<&str>) -> Result<Option<Duration>> {
        syncing.end(failure.or(is_fruitless(&syncing.run, 1).then_some("unavailable"))).await?;
        syncing.commit(self.memories).await.map(|_| None)
    }
}

async fn take(syncing: &mut Syncing, item: SyncItem, answer: Answer) -> Result<()> {
    match answer {
        Answer::Listed(Listed { entries, next, incomplete }) => {
            note(syncing, entries).await?;
            if incomplete {
                syncing.run.skipped.add(
                    name_of(&item),
                    Skipped::new("incomplete", "the source did not list everything"),
                );
            }
            match next.filter(|next| item.cursor.as_ref() != Some(next)) {
                None => syncing.done(item),
                cursor => syncing.keep(SyncItem { cursor, ..item }),
            }
        }
        Answer::Fetched(None) => {
            syncing.run.unchanged += 1;
            syncing.done(item);
        }
        Answer::Fetched(Some(Fetched { content, version, children })) => {
            note(syncing, children).await?;
            let (space, workspace) = (&syncing.space, syncing.connection.workspace.clone());
            let destination =
                Destination { author: space.author, workspace, is_domain: space.is_domain };
            let drafts = destination.check(&item.key, Ok(content)).await?;
            syncing.apply(item, version, drafts).await?;
        }
    }
    Ok(())
}

/// Puts entries on the run's list of work, unless they are at the version that is known.
async fn note(syncing: &mut Syncing, mut entries: Vec<Entry>) -> Result<()> {
    entries.sort_by(|a, b| a.key.cmp(&b.key));
    entries.dedup_by(|a, b| a.key == b.key);
    let keys: Vec<&str> = entries.iter().map(|entry| entry.key.as_str()).collect();
    let items = syncing.space.tx.sync_items(syncing.connection.id, &keys).await?;
    for (item, entry) in items.into_iter().zip(entries) {
        if item.done_in == syncing.run.number {
            continue;
        } else if entry.version.is_some() && entry.version == item.version {
            syncing.run.unchanged += 1;
            syncing.done(item);
        } else {
            syncing.keep(SyncItem { is_listing: entry.is_listing, gone: false, ..item });
        }
    }
    Ok(())
}

fn is_fruitless(run: &SyncRun, failures: usize) -> bool {
    let skipped = &run.skipped.items;
    run.added + run.changed + run.removed + run.unchanged == 0
        && skipped.len() >= failures
        && skipped.iter().all(|it| it.reason == "unavailable")
}

fn name_of(item: &SyncItem) -> &str {
    if item.key == ROOT { "the list of all pages" } else { &item.key }
}
