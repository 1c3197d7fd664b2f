//! A large space's own HNSW index: a partial index on its partition of `vectors`.
//!
//! The catalog is the only record of it. Postgres uses a partial index only where the statement
//! itself spells out the index's condition, so these statements are made as text.

#![expect(clippy::disallowed_methods, reason = "the tests of large spaces run each of them")]

use cairn_core::{Result, SpaceId};
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection, postgres::PgConnectOptions};

use super::vectors::Similarities;
use crate::{
    database::{SetupError, pool},
    kernel::SpaceTx,
    sql::{half_vector, in_space::rows},
};

/// pgvector indexes no wider vector.
const MOST_DIMENSIONS: i32 = 4000;

/// The index that a space has, or would have, for one model.
pub struct VectorIndex {
    pub built: bool,
    name: String,
    partition: String,
    dimensions: i32,
    /// SQL, quoted by Postgres.
    condition: String,
}

fn name_prefix(space: SpaceId) -> String {
    format!("hnsw_{}_", space.0.simple())
}

impl SpaceTx {
    /// `None` if the model has made no vector here, or makes them too wide.
    pub async fn vector_index(&mut self, model: &str) -> Result<Option<VectorIndex>> {
        let described = rows!(
            self,
            VectorIndex,
            r#"SELECT name AS "name!", partition AS "partition!", dimensions AS "dimensions!", condition AS "condition!",
                    EXISTS (SELECT FROM pg_index WHERE indexrelid = to_regclass(name) AND indisvalid) AS "built!"
             FROM (SELECT $4 || left(encode(sha256(convert_to($3, 'UTF8')), 'hex'), 16) AS name,
                          tableoid::regclass::text AS partition, vector_dims(embedding) AS dimensions,
                          format('org_id = %L AND space_id = %L AND model = %L', $1::uuid, $2::uuid, $3::text) AS condition
                   FROM vectors WHERE org_id = $1 AND space_id = $2 AND model = $3 LIMIT 1) first
             WHERE dimensions <= $5"#,
            model,
            name_prefix(self.space()),
            MOST_DIMENSIONS
        );
        Ok(described.await?.pop())
    }

    /// Whether it has one for any model, finished or not.
    pub async fn has_vector_index(&mut self) -> Result<bool> {
        let space = self.space();
        Ok(!indexes_of(self.connection(), space).await?.is_empty())
    }

    /// About the `count` most similar vectors, up to 1,000.
    pub async fn nearest_by_index(
        &mut self,
        index: &VectorIndex,
        query: &[f32],
        count: i64,
    ) -> Result<Similarities> {
        let VectorIndex { dimensions, condition, .. } = index;
        // Without sorting, the index is the only way to this order, whatever the statistics say.
        let prefer_index =
            format!("SET LOCAL hnsw.ef_search = {count}; SET LOCAL enable_sort = off");
        self.connection().execute(sqlx::raw_sql(AssertSqlSafe(prefer_index))).await?;
        let search = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT coalesce(array_agg(passage_id), '{{}}') AS ids, coalesce(array_agg(-distance::real), '{{}}') AS products
             FROM (SELECT passage_id, embedding::halfvec({dimensions}) <#> $1 AS distance
                   FROM vectors WHERE {condition} ORDER BY 2 LIMIT {count}) nearest"
        )));
        let nearest = search.bind(half_vector(query)).fetch_one(self.connection()).await?;
        self.connection().execute(sqlx::raw_sql("SET LOCAL enable_sort = on")).await?;
        Ok(nearest)
    }
}

/// Builds and drops indexes as the role that owns the tables. It reads no row.
pub struct IndexBuilder {
    owner: PgConnectOptions,
}

impl IndexBuilder {
    pub fn new(owner_url: &str) -> Result<Self, SetupError> {
        Ok(Self { owner: pool::options(owner_url)? })
    }

    /// Leaves the space with this index and no other. Reads and writes go on meanwhile.
    /// Returns false, having done nothing, while another build runs.
    pub async fn keep_only(&self, space: SpaceId, wanted: Option<&VectorIndex>) -> Result<bool> {
        let mut owner = PgConnection::connect_with(&self.owner).await?;
        // Waiting for the lock would deadlock: a concurrent build waits for every older statement.
        let lock = sqlx::query_scalar("SELECT pg_try_advisory_lock(hashtext('cairn.index'))");
        if !lock.fetch_one(&mut owner).await? {
            return Ok(false);
        }
        // One core, so that the others serve; and a build ends soon after its worker does.
        let mut statements = vec![
            "SET max_parallel_maintenance_workers = 0; SET client_connection_check_interval = '2s';
             SET statement_timeout = 0; SET client_min_messages = warning"
                .to_owned(),
        ];
        for (name, valid) in indexes_of(&mut owner, space).await? {
            if !valid || wanted.is_none_or(|wanted| wanted.name != name) {
                statements.push(format!("DROP INDEX CONCURRENTLY {name}"));
            }
        }
        if let Some(VectorIndex { name, partition, dimensions, condition, .. }) = wanted {
            statements.push(format!(
                "CREATE INDEX CONCURRENTLY IF NOT EXISTS {name} ON {partition}
                 USING hnsw ((embedding::halfvec({dimensions})) halfvec_ip_ops) WHERE {condition}"
            ));
        }
        for statement in statements {
            owner.execute(sqlx::raw_sql(AssertSqlSafe(statement))).await?;
        }
        owner.close().await?;
        Ok(true)
    }
}

/// Each one's quoted name, and whether its build was finished.
async fn indexes_of(connection: &mut PgConnection, space: SpaceId) -> Result<Vec<(String, bool)>> {
    let find = sqlx::query!(
        r#"SELECT quote_ident(relname) AS "name!", indisvalid FROM pg_class JOIN pg_index ON indexrelid = oid
         WHERE starts_with(relname::text, $1) AND pg_table_is_visible(oid)"#,
        name_prefix(space)
    );
    Ok(find
        .fetch_all(connection)
        .await?
        .into_iter()
        .map(|row| (row.name, row.indisvalid))
        .collect())
}
