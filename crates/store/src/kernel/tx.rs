use std::{
    fmt::Display,
    ops::{Deref, DerefMut},
};

use cairn_core::{
    Acting, Actor, Caller, Result, SpaceId, audit::NewEvent, journal::Entry, space::Space,
};
use sqlx::{AssertSqlSafe, Executor, FromRow, PgPool, Postgres, Transaction, postgres::PgRow};
use uuid::Uuid;

use super::{
    store::{BEGIN_ON_CITUS, Store},
    watch::{Watch, Watched},
};
use crate::{
    database::pool,
    sql::{Composed, QueryAs},
};

/// A transaction in which Postgres knows who is asking. Only the kernel opens or ends one.
pub struct Tx {
    pub(super) inner: Transaction<'static, Postgres>,
    pub(super) watch: Watch,
    pub(super) store: Store,
    pub(super) caller: Caller,
    /// Written together, just before the commit.
    pub(super) events: Vec<NewEvent>,
    pub(crate) journal: Vec<Entry>,
    pub(super) has_recorded: bool,
    pub(super) ending: Ending,
    /// Whether it has queued a long job, and a short one.
    pub(crate) has_queued: [bool; 2],
}

/// How much had been noted when a part began.
pub struct Begun {
    events: usize,
    entries: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    /// It has only read, so nobody need wait for it to end.
    Drop,
    Commit,
    RollBack,
}

impl Tx {
    pub(super) async fn begin(store: &Store, pool: &PgPool, caller: &Caller) -> Result<Self> {
        let watch = Watch::new(pool.connect_options());
        let (name, entry) = (watch.name(), entry_of(caller));
        let settings = format!("SET LOCAL application_name = '{name}'; {PLANNING}");
        let begin = AssertSqlSafe(match store.is_distributed() {
            // Citus sends a shard the whole text in which it finds a SET. In a block, each is a text of its own.
            true => format!("{BEGIN_ON_CITUS}; DO $$ BEGIN {settings}; END $$; {entry}"),
            false => format!(
                "BEGIN; {settings}; SET LOCAL plan_cache_mode = force_generic_plan; {entry}"
            ),
        });
        Ok(Self {
            inner: pool::unless_silent(pool.begin_with(begin)).await?,
            watch,
            store: store.clone(),
            caller: caller.clone(),
            events: Vec::new(),
            journal: Vec::new(),
            has_recorded: false,
            ending: Ending::Drop,
            has_queued: [false; 2],
        })
    }

    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// Adds an event in the caller's name. It commits with the change that it describes.
    pub fn record(&mut self, event: NewEvent) {
        self.events.push(event);
        self.must_commit();
    }

    pub fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    /// Nothing that it has done or will do is kept.
    pub fn only_rehearse(&mut self) {
        self.ending = Ending::RollBack;
    }

    /// Goes on in the name of the member who has just proved who they are.
    pub async fn signed_in_as(&mut self, acting: Acting) -> Result<()> {
        self.write_events().await?;
        self.caller.actor = Actor::Member(acting);
        self.run(entry_of(&self.caller)).await
    }

    /// Begins a part that can fail alone, and returns what [`Self::end_part`] needs.
    pub async fn begin_part(&mut self) -> Result<Begun> {
        self.run("SAVEPOINT part".into()).await?;
        Ok(Begun { events: self.events.len(), entries: self.journal.len() })
    }

    pub async fn end_part(&mut self, begun: Begun, keep: bool) -> Result<()> {
        if keep {
            return self.run("RELEASE part".into()).await;
        }
        self.events.truncate(begun.events);
        self.journal.truncate(begun.entries);
        self.run("ROLLBACK TO part; RELEASE part".into()).await
    }

    pub(crate) fn must_commit(&mut self) {
        if self.ending == Ending::Drop {
            self.ending = Ending::Commit;
        }
    }

    pub(super) async fn write_events(&mut self) -> Result<()> {
        let events = std::mem::take(&mut self.events);
        if events.is_empty() {
            return Ok(());
        }
        self.has_recorded = true;
        self.insert_events(&events).await
    }

    async fn run(&mut self, statements: String) -> Result<()> {
        self.connection().execute(sqlx::raw_sql(AssertSqlSafe(statements))).await?;
        Ok(())
    }

    pub(crate) fn is_distributed(&self) -> bool {
        self.store.is_distributed()
    }

    pub(crate) fn org(&self) -> Uuid {
        self.caller.org.0
    }

    pub(crate) fn connection(&mut self) -> Watched<'_> {
        Watched { connection: &mut self.inner, watch: &self.watch }
    }

    /// A statement whose `$1` is the caller's organization.
    pub(crate) fn query_as<'q, T: for<'r> FromRow<'r, PgRow>>(
        &self,
        sql: Composed,
    ) -> QueryAs<'q, T> {
        sql.query_as().bind(self.caller.org)
    }

    /// Runs a statement that gives one column.
    pub(crate) async fn column<T>(&mut self, query: QueryAs<'_, (T,)>) -> Result<Vec<T>>
    where
        T: Send + Unpin,
        (T,): for<'r> FromRow<'r, PgRow>,
    {
        Ok(query.fetch_all(self.connection()).await?.into_iter().map(|(value,)| value).collect())
    }
}

/// Every statement is written for one plan, by its index. Statistics over all tenants say little
/// about one space, and planning each time would cost more than most queries. And a server that
/// vanishes without closing its connections must not keep its locks.
const PLANNING: &str = "SET LOCAL enable_seqscan = off; \
    SET LOCAL enable_memoize = off; SET LOCAL jit = off; SET LOCAL idle_in_transaction_session_timeout = '2min'";

/// Has Postgres decide on the caller. It is text, so that it shares a round trip with BEGIN, and
/// holds only ids and fixed words. The verdict ends with the transaction, so no pooler passes it on.
fn entry_of(caller: &Caller) -> String {
    fn or_null(value: Option<impl Display>) -> String {
        value.map_or("NULL".into(), |value| format!("'{value}'"))
    }
    let acting = caller.acting();
    format!(
        "SELECT enter_organization('{}', '{}', {}, {}, {}, {}, {})",
        caller.org,
        caller.actor_name(),
        or_null(caller.member()),
        or_null(caller.agent()),
        or_null(acting.map(|acting| acting.audience)),
        or_null(acting.map(|acting| if acting.read_only { "read" } else { "write" })),
        or_null(caller.reach()),
    )
}

/// A transaction that has entered one space or, to search them, several domains.
pub struct SpaceTx {
    pub(super) tx: Tx,
    pub(crate) facts: Space,
    /// Empty unless it has entered several.
    pub(crate) together: Vec<SpaceId>,
    /// It is one of many, so the jobs that it queues wait their turn.
    pub(crate) is_in_bulk: bool,
}

impl SpaceTx {
    pub fn space(&self) -> SpaceId {
        self.facts.id
    }

    /// Only the statements of a search read more than one.
    pub fn entered(&self) -> &[SpaceId] {
        if self.together.is_empty() { std::slice::from_ref(&self.facts.id) } else { &self.together }
    }

    /// What the policy decides on.
    pub fn policy_facts(&self) -> &Space {
        &self.facts
    }

    pub fn work_in_bulk(&mut self) {
        self.is_in_bulk = true;
    }

    /// A statement whose `$1` is the organization and whose `$2` is the space.
    pub(crate) fn query_as<'q, T: for<'r> FromRow<'r, PgRow>>(
        &self,
        sql: Composed,
    ) -> QueryAs<'q, T> {
        self.tx.query_as(sql).bind(self.space())
    }

    /// The same, for one that gives no rows.
    pub(crate) fn query<'q>(&self, sql: Composed) -> QueryAs<'q, ()> {
        self.query_as(sql)
    }
}

impl Deref for SpaceTx {
    type Target = Tx;

    fn deref(&self) -> &Tx {
        &self.tx
    }
}

impl DerefMut for SpaceTx {
    fn deref_mut(&mut self) -> &mut Tx {
        &mut self.tx
    }
}
