//! Connected sources: setting them up, running them on demand, and disconnecting them.

mod folder;
mod remote;
mod syncing;

use std::time::Duration;

use cairn_connectors::remote::Remotes;
use cairn_core::{
    Caller, ConnectionId, Error, Page, PageRequest, Result,
    connection::{
        Connection, ConnectionPatch, ConnectionState, Disposal, FOLDER, NewConnection, SyncRun,
        schedule,
    },
    input, limits,
    space::Locator,
};
use cairn_policy::Action;
use cairn_store::{SpaceTx, Task};
use serde_json::json;

use crate::{Memories, erasure, revising::Revising};

pub(crate) use remote::Place;

const HOURLY: u32 = 3600;
const CREDENTIAL_CHARS: usize = 4000;

impl Memories {
    /// A remote source's first run starts at once.
    pub async fn connect(
        &self,
        caller: &Caller,
        at: Locator<'_>,
        new: NewConnection,
    ) -> Result<Connection> {
        let mut space = self.lock(caller, at, managing(at)).await?;
        let (kind, is_folder) = (new.kind.as_str(), new.kind == FOLDER);
        if !is_folder && !Remotes::KINDS.contains(&kind) {
            return Err(Error::invalid(
                "kind",
                format!("must be one of {FOLDER}, {}", Remotes::KINDS.join(", ")),
            ));
        } else if !is_folder && new.credential.is_none() {
            return Err(Error::invalid("credential", "is required"));
        } else if space.tx.connections(None).await?.len() >= limits::CONNECTIONS {
            return Err(Error::conflict(
                "too_many_connections",
                format!("a space has at most {} connections", limits::CONNECTIONS),
            ));
        }
        let connection = Connection {
            id: ConnectionId::generate(),
            kind: kind.into(),
            name: String::new(),
            owner_id: caller.require_member()?.member,
            workspace: input::optional_line("workspace", new.workspace, limits::KEY_CHARS)?,
            every_seconds: None,
            state: ConnectionState::Active,
            created_at: space.author.at,
            last_run: None,
        };
        let patch = ConnectionPatch {
            name: new.name.or(Some(new.kind)),
            credential: new.credential,
            every_seconds: new.every_seconds.or((!is_folder).then_some(HOURLY)),
        };
        let connection = self.configure(&mut space, connection, patch, "connection.create").await?;
        self.commit(space).await?;
        Ok(connection)
    }

    pub async fn connections(&self, caller: &Caller, at: Locator<'_>) -> Result<Vec<Connection>> {
        self.open(caller, at, viewing(at)).await?.connections(None).await
    }

    pub async fn connection(
        &self,
        caller: &Caller,
        at: Locator<'_>,
        id: ConnectionId,
    ) -> Result<Connection> {
        find(&mut self.open(caller, at, viewing(at)).await?, id).await
    }

    pub async fn update_connection(
        &self,
        caller: &Caller,
        at: Locator<'_>,
        id: ConnectionId,
        patch: ConnectionPatch,
    ) -> Result<Connection> {
        let mut space = self.lock(caller, at, managing(at)).await?;
        let connection = find_connected(&mut space.tx, id).await?;
        let connection = self.configure(&mut space, connection, patch, "connection.update").await?;
        self.commit(space).await?;
        Ok(connection)
    }

    /// Its credential goes at once. Content that is to be removed is erased by a job.
    pub async fn disconnect(
        &self,
        caller: &Caller,
        at: Locator<'_>,
        id: ConnectionId,
        content: Disposal,
    ) -> Result<()> {
        let mut space = self.lock(caller, at, managing(at)).await?;
        let connection = find(&mut space.tx, id).await?;
        if content == Disposal::Remove {
            erasure::refuse_if_held(&mut space.tx).await?;
            space
                .tx
                .save_connection(
                    &Connection { state: ConnectionState::Removing, ..connection },
                    None,
                )
                .await?;
        } else {
            space.tx.delete_connection(id).await?;
        }
        space.tx.requeue(&Task::Timer { connection: id }, None).await?;
        space
            .tx
            .requeue(
                &Task::Sync { connection: id },
                (content == Disposal::Remove).then_some(Duration::ZERO),
            )
            .await?;
        let event =
            space.event(["connection.delete"; 2]).on(id.0).with(json!({ "content": content }));
        space.tx.record(event).await?;
        self.commit(space).await
    }

    /// Starts a run, unless one is under way. A stopped connection gets another chance.
    pub async fn sync_now(
        &self,
        caller: &Caller,
        at: Locator<'_>,
        id: ConnectionId,
    ) -> Result<SyncRun> {
        let mut space = self.lock(caller, at, managing(at)).await?;
        let mut connection = find_connected(&mut space.tx, id).await?;
        if connection.kind == FOLDER {
            return Err(Error::conflict(
                "pushed_only",
                "the server cannot read a folder; run `cairn sync` where it is",
            ));
        }
        let run = remote::start(&mut space, &mut connection).await?;
        self.commit(space).await?;
        Ok(run)
    }

    /// Newest first.
    pub async fn sync_runs(
        &self,
        caller: &Caller,
        at: Locator<'_>,
        id: ConnectionId,
        page: &PageRequest,
    ) -> Result<Page<SyncRun>> {
        let mut tx = self.open(caller, at, viewing(at)).await?;
        find(&mut tx, id).await?;
        let runs = tx.sync_runs(id, page.cursor()?.unwrap_or(i32::MAX), page.limit()? + 1).await?;
        Ok(Page::new(runs, page.limit()?, |run| run.number.to_string()))
    }

    async fn configure(
        &self,
        space: &mut Revising,
        mut connection: Connection,
        patch: ConnectionPatch,
        action: &'static str,
    ) -> Result<Connection> {
        if connection.kind == FOLDER
            && (patch.credential.is_some() || patch.every_seconds.is_some())
        {
            return Err(Error::invalid("kind", "a folder takes no credential and no schedule"));
        }
        connection.name =
            input::optional_line("name", patch.name, limits::KEY_CHARS)?.unwrap_or(connection.name);
        let namesake = |other: &Connection| {
            other.id != connection.id
                && other.name == connection.name
                && other.state != ConnectionState::Removing
        };
        if space.tx.connections(None).await?.iter().any(namesake) {
            return Err(Error::conflict("name_taken", "a connection here has that name"));
        }
        if let Some(seconds) = patch.every_seconds {
            connection.every_seconds = schedule(seconds)?;
            space
                .tx
                .requeue(&Task::Timer { connection: connection.id }, interval(&connection))
                .await?;
        }
        let mut sealed = None;
        if let Some(credential) =
            input::optional_line("credential", patch.credential, CREDENTIAL_CHARS)?
        {
            let context = credential_context(&space.tx, connection.id);
            sealed =
                Some(self.keyring.encrypt(&mut space.tx, &context, credential.as_bytes()).await?);
            connection.owner_id = space.tx.caller().require_member()?.member;
        }
        space.tx.save_connection(&connection, sealed.as_deref()).await?;
        if sealed.is_some() {
            remote::start(space, &mut connection).await?;
        }
        let event =
            space.event([action; 2]).on(connection.id.0).with(json!({ "kind": connection.kind }));
        space.tx.record(event).await?;
        Ok(connection)
    }
}

/// What a source brings counts as reviewed, so no agent may connect or feed one.
fn managing(at: Locator) -> Action {
    if at.is_domain() { Action::Write } else { Action::Review }
}

fn viewing(at: Locator) -> Action {
    if at.is_domain() { Action::Write } else { Action::Inspect }
}

async fn find(tx: &mut SpaceTx, id: ConnectionId) -> Result<Connection> {
    tx.connections(Some(id)).await?.pop().ok_or(Error::NotFound("connection"))
}

async fn find_connected(tx: &mut SpaceTx, id: ConnectionId) -> Result<Connection> {
    Some(find(tx, id).await?)
        .filter(|found| found.state != ConnectionState::Removing)
        .ok_or(Error::NotFound("connection"))
}

fn interval(connection: &Connection) -> Option<Duration> {
    connection.every_seconds.map(|seconds| Duration::from_secs(seconds.unsigned_abs().into()))
}

/// A ciphertext that is moved to another row does not open.
fn credential_context(tx: &SpaceTx, id: ConnectionId) -> String {
    format!("connection {} {id}", tx.space())
}
