//! A large space's own index: a partial index on its partition of `vectors`.
//!
//! The catalog is the only record of it. Postgres uses a partial index only where the statement
//! itself spells out the index's condition, so these statements are made as text.

#![expect(clippy::disallowed_methods, reason = "the tests of large spaces run each of them")]

use cairn_core::{Result, SpaceId};
use sqlx::{
    AssertSqlSafe, Connection, Executor, PgConnection, PgExecutor, postgres::PgConnectOptions,
};

use super::vectors::Similarities;
use crate::{
    database::{SetupError, inspect, pool},
    kernel::SpaceTx,
    sql::{half_vector, in_space::rows},
};

/// pgvector indexes no wider vector.
const MOST_DIMENSIONS: i32 = 4000;

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Hnsw,
    /// For a pgvector whose HNSW is unsound. Its lists fit the vectors that were there when it was
    /// built, so it is built again each time that the space has grown fourfold.
    IvfFlat {
        lists: u32,
    },
}

impl Method {
    fn for_space(pgvector: &str, passages: i32) -> Self {
        match inspect::has_sound_hnsw(pgvector) {
            true => Self::Hnsw,
            false => Self::IvfFlat {
                lists: passages.unsigned_abs().isqrt().next_power_of_two().min(4096),
            },
        }
    }

    /// How an index's name ends.
    fn ending(self) -> String {
        match self {
            Self::Hnsw => "hnsw".into(),
            Self::IvfFlat { lists } => lists.to_string(),
        }
    }

    fn of_name(name: &str) -> Self {
        let lists = name.rsplit('_').next().and_then(|ending| ending.parse().ok());
        lists.map_or(Self::Hnsw, |lists| Self::IvfFlat { lists })
    }
}

/// The index that a space has, or would have, for one model.
pub struct VectorIndex {
    built: Option<Method>,
    wanted: Method,
    /// Its name, without the method's ending.
    stem: String,
    partition: String,
    dimensions: i32,
    /// SQL, quoted by Postgres.
    condition: String,
}

impl VectorIndex {
    pub fn is_usable(&self) -> bool {
        self.built.is_some()
    }

    pub fn is_as_wanted(&self) -> bool {
        self.built == Some(self.wanted)
    }

    fn wanted_name(&self) -> String {
        format!("{}{}", self.stem, self.wanted.ending())
    }

    fn creation(&self) -> Vec<String> {
        let Self { partition, dimensions, condition, .. } = self;
        let create = |method, options| {
            format!(
                "CREATE INDEX CONCURRENTLY IF NOT EXISTS {} ON {partition}
                 USING {method} ((embedding::halfvec({dimensions})) halfvec_ip_ops) {options} WHERE {condition}",
                self.wanted_name()
            )
        };
        match self.wanted {
            Method::Hnsw => vec![create("hnsw", String::new())],
            // It refuses to start with less memory than its sample of vectors takes.
            Method::IvfFlat { lists } => {
                vec![
                    "SET maintenance_work_mem = '4GB'".into(),
                    create("ivfflat", format!("WITH (lists = {lists})")),
                ]
            }
        }
    }
}

/// Past a quarter of a million vectors, twice as many would take twice as long to find a fiftieth more.
fn probes(lists: u32) -> u32 {
    3 * lists.isqrt() / if lists > 512 { 2 } else { 1 }
}

fn name_prefix(space: SpaceId) -> String {
    format!("near_{}_", space.0.simple())
}

impl SpaceTx {
    /// `None` if the model has made no vector here, or makes them too wide.
    pub async fn vector_index(&mut self, model: &str) -> Result<Option<VectorIndex>> {
        let held = rows!(
            self,
            r#"SELECT vector_dims(embedding) AS "dimensions!", (SELECT last_passage FROM space_totals WHERE org_id = $1 AND space_id = $2) AS "passages!"
             FROM vectors WHERE org_id = $1 AND space_id = $2 AND model = $3 LIMIT 1"#,
            model
        );
        let Some(held) = held.await?.pop().filter(|held| held.dimensions <= MOST_DIMENSIONS) else {
            return Ok(None);
        };
        // Apart, because a statement that reads a shard cannot read the coordinator's catalog.
        let described = rows!(
            self,
            r#"SELECT stem AS "stem!", partition AS "partition!",
                    format('org_id = %L AND space_id = %L AND model = %L', $1::uuid, $2::uuid, $3::text) AS "condition!",
                    (SELECT extversion FROM pg_extension WHERE extname = 'vector') AS "pgvector!",
                    (SELECT indexrelid::regclass::text FROM pg_index WHERE indrelid = partition::regclass AND indisvalid
                        AND strpos(indexrelid::regclass::text, stem) > 0 ORDER BY indexrelid DESC LIMIT 1) AS built
             FROM (SELECT $4 || left(encode(sha256(convert_to($3, 'UTF8')), 'hex'), 16) || '_' AS stem, 'vectors_' || part AS partition
                   FROM generate_series(0, 15) AS part WHERE satisfies_hash_partition('vectors'::regclass, 16, part, $1::uuid, $2::uuid)) own"#,
            model,
            name_prefix(self.space())
        );
        Ok(described.await?.pop().map(|row| VectorIndex {
            built: row.built.as_deref().map(Method::of_name),
            wanted: Method::for_space(&row.pgvector, held.passages),
            stem: row.stem,
            partition: row.partition,
            dimensions: held.dimensions,
            condition: row.condition,
        }))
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
        let reach = match index.built {
            Some(Method::IvfFlat { lists }) => format!("ivfflat.probes = {}", probes(lists)),
            _ => format!("hnsw.ef_search = {count}"),
        };
        // Without sorting, the index is the only way to this order, whatever the statistics say.
        let prefer_index = format!("SET LOCAL {reach}; SET LOCAL enable_sort = off");
        self.connection().execute(sqlx::raw_sql(AssertSqlSafe(prefer_index))).await?;
        let search = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT coalesce(array_agg(passage_id::bigint), '{{}}') AS ids, coalesce(array_agg(-distance::real), '{{}}') AS products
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
        let kept = wanted.map(VectorIndex::wanted_name);
        let (finished, unfinished): (Vec<_>, Vec<_>) = indexes_of(&mut owner, space)
            .await?
            .into_iter()
            .partition(|(_, is_finished)| *is_finished);
        let removal = |(name, _)| format!("DROP INDEX CONCURRENTLY {name}");
        statements.extend(unfinished.into_iter().map(removal));
        statements.extend(wanted.into_iter().flat_map(VectorIndex::creation));
        statements.extend(
            finished.into_iter().filter(|(name, _)| Some(name) != kept.as_ref()).map(removal),
        );
        for statement in statements {
            owner.execute(sqlx::raw_sql(AssertSqlSafe(statement))).await?;
        }
        owner.close().await?;
        Ok(true)
    }
}

/// Each one's quoted name, and whether its build was finished.
async fn indexes_of(
    connection: impl PgExecutor<'_>,
    space: SpaceId,
) -> Result<Vec<(String, bool)>> {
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
