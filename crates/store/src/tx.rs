use std::{
    ops::{Deref, DerefMut},
    sync::PoisonError,
};

use cairn_core::{Acting, Actor, Caller, OrgId, Result, SpaceId};
use sqlx::{
    AssertSqlSafe, Executor, FromRow, PgConnection, PgPool, Postgres, Transaction, postgres::PgRow,
};
use uuid::Uuid;

use crate::{
    Store,
    sql::{Composed, QueryAs},
};

/// A transaction in which Postgres knows who is asking. Dropping it rolls it back.
pub struct Tx {
    inner: Transaction<'static, Postgres>,
    pub(crate) store: Store,
    pub(crate) caller: Caller,
    /// Whether it has appended to the audit log.
    pub(crate) recorded: bool,
}

impl Tx {
    pub(crate) async fn begin(store: &Store, pool: &PgPool, caller: &Caller) -> Result<Self> {
        let begin = AssertSqlSafe(format!("BEGIN; {}", settings_for(caller)));
        Ok(Self {
            inner: crate::database::pool::unless_silent(pool.begin_with(begin)).await?,
            store: store.clone(),
            caller: caller.clone(),
            recorded: false,
        })
    }

    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// Goes on in the name of the member who has just proved who they are.
    pub async fn signed_in_as(&mut self, acting: Acting) -> Result<()> {
        self.caller.actor = Actor::Member(acting);
        let settings = AssertSqlSafe(settings_for(&self.caller));
        self.connection().execute(sqlx::raw_sql(settings)).await?;
        Ok(())
    }

    /// Runs a query that gives one column.
    pub(crate) async fn column<T>(&mut self, query: QueryAs<'_, (T,)>) -> Result<Vec<T>>
    where
        T: Send + Unpin,
        (T,): for<'r> FromRow<'r, PgRow>,
    {
        Ok(query.fetch_all(self.connection()).await?.into_iter().map(|(value,)| value).collect())
    }

    pub async fn commit(self) -> Result<()> {
        self.inner.commit().await?;
        if self.recorded {
            self.store
                .orgs_with_new_events
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(self.caller.org);
        }
        Ok(())
    }

    pub(crate) fn org(&self) -> Uuid {
        self.caller.org.0
    }

    pub(crate) fn connection(&mut self) -> &mut PgConnection {
        &mut self.inner
    }

    /// A statement whose `$1` is the caller's organization.
    pub(crate) fn query<'q>(&self, sql: Composed) -> QueryAs<'q, ()> {
        sql.query_as().bind(self.caller.org)
    }

    pub(crate) fn query_as<'q, T: for<'r> FromRow<'r, PgRow>>(
        &self,
        sql: Composed,
    ) -> QueryAs<'q, T> {
        sql.query_as().bind(self.caller.org)
    }
}

/// Statements that name the caller. They are text, so that they share a round trip with BEGIN, and
/// hold only ids and fixed words. The settings end with the transaction, so no pooler passes them on.
fn settings_for(caller: &Caller) -> String {
    fn or_empty(value: Option<impl ToString>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }
    let acting = caller.acting();
    let space = if let Actor::System(space) = caller.actor { space } else { None };
    let settings = [
        ("cairn.org", caller.org.to_string()),
        ("cairn.actor", caller.actor_name().to_owned()),
        ("cairn.member", or_empty(caller.member())),
        ("cairn.agent", or_empty(caller.agent())),
        ("cairn.audience", or_empty(acting.map(|acting| acting.audience))),
        ("cairn.access", or_empty(acting.map(|a| if a.read_only { "read" } else { "write" }))),
        ("cairn.space", or_empty(space)),
        // Every statement is written for one plan, by its index. Statistics over all tenants say
        // little about one space, and planning each time would cost more than most queries.
        ("plan_cache_mode", "force_generic_plan".into()),
        ("enable_seqscan", "off".into()),
        ("enable_memoize", "off".into()),
        ("jit", "off".into()),
        // A server that vanishes without closing its connections must not keep its locks.
        ("idle_in_transaction_session_timeout", "2min".into()),
    ];
    settings.map(|(name, value)| format!("SET LOCAL {name} = '{value}'")).join("; ")
}

/// A transaction that has entered one space.
pub struct SpaceTx {
    pub(crate) tx: Tx,
    pub(crate) space: SpaceId,
}

impl Store {
    /// Opens a transaction for background work that enters no space.
    pub async fn begin_system(&self, org: OrgId) -> Result<Tx> {
        self.begin(&Caller::new(org, Actor::System(None))).await
    }

    /// Opens the transaction of a background job, confined to the job's space.
    pub async fn begin_in_space(&self, org: OrgId, space: SpaceId) -> Result<SpaceTx> {
        let tx = self.begin(&Caller::new(org, Actor::System(Some(space)))).await?;
        Ok(SpaceTx { tx, space })
    }
}

impl SpaceTx {
    pub fn space(&self) -> SpaceId {
        self.space
    }

    pub async fn commit(self) -> Result<()> {
        self.tx.commit().await
    }

    /// A statement whose `$1` is the organization and whose `$2` is the space.
    pub(crate) fn query<'q>(&self, sql: Composed) -> QueryAs<'q, ()> {
        self.tx.query(sql).bind(self.space)
    }

    pub(crate) fn query_as<'q, T: for<'r> FromRow<'r, PgRow>>(
        &self,
        sql: Composed,
    ) -> QueryAs<'q, T> {
        self.tx.query_as(sql).bind(self.space)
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
