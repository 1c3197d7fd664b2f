use std::ops::{Deref, DerefMut};

use cairn_core::{Actor, Caller, OrgId, Result, SpaceId};
use sqlx::{
    AssertSqlSafe, FromRow, PgConnection, PgPool, Postgres, Transaction,
    postgres::{PgArguments, PgRow},
};

use crate::Store;

pub(crate) type Query<'q> = sqlx::query::Query<'q, Postgres, PgArguments>;
pub(crate) type QueryAs<'q, T> = sqlx::query::QueryAs<'q, Postgres, T, PgArguments>;

/// A transaction in which Postgres knows who is asking. Dropping it rolls it back.
pub struct Tx {
    inner: Transaction<'static, Postgres>,
    pub(crate) caller: Caller,
}

impl Tx {
    pub(crate) async fn begin(pool: &PgPool, caller: &Caller) -> Result<Self> {
        let inner = pool.begin_with(AssertSqlSafe(opening_statement(caller))).await?;
        Ok(Self { inner, caller: caller.clone() })
    }

    pub async fn commit(self) -> Result<()> {
        Ok(self.inner.commit().await?)
    }

    pub(crate) fn connection(&mut self) -> &mut PgConnection {
        &mut self.inner
    }

    /// A statement whose `$1` is the caller's organization.
    pub(crate) fn query<'q>(&self, sql: &'static str) -> Query<'q> {
        sqlx::query(sql).bind(self.caller.org)
    }

    pub(crate) fn query_as<'q, T: for<'r> FromRow<'r, PgRow>>(
        &self,
        sql: &'static str,
    ) -> QueryAs<'q, T> {
        sqlx::query_as(sql).bind(self.caller.org)
    }
}

/// Opens the transaction and names its caller in one round trip. Only ids and fixed words are
/// written into it. The settings end with the transaction, so a pooler cannot pass them on.
fn opening_statement(caller: &Caller) -> String {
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
        ("jit", "off".into()),
    ];
    let settings = settings.map(|(name, value)| format!("SET LOCAL {name} = '{value}'"));
    format!("BEGIN; {}", settings.join("; "))
}

/// A transaction that has entered one space.
pub struct SpaceTx {
    pub(crate) tx: Tx,
    pub(crate) space: SpaceId,
}

impl Store {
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
    pub(crate) fn query<'q>(&self, sql: &'static str) -> Query<'q> {
        self.tx.query(sql).bind(self.space)
    }

    pub(crate) fn query_as<'q, T: for<'r> FromRow<'r, PgRow>>(
        &self,
        sql: &'static str,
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
