//! One application with many subjects.
//!
//! The first hundred store real turns through the API. The others are copies of those, with their words
//! and vectors, made straight in the database.

use std::{path::PathBuf, time::Duration};

use anyhow::{Result, ensure};
use cairn_client::{
    Client,
    model::{
        OrgId,
        directory::{NewAgent, NewRun},
        hosting::NewHostCredential,
        memory::NewMemory,
        recall::RecallRequest,
    },
};
use clap::Args;
use indicatif::ProgressIterator;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use uuid::Uuid;

use crate::{
    datasets,
    latency::Latencies,
    tenant::{Member, Server},
};

const ORIGINALS: usize = 100;
const MEMORIES_EACH: usize = 20;
const COPIED_AT_ONCE: usize = 1000;
const RECALLS: usize = 1000;
const WRITES: usize = 200;
const EMPTY_SUBJECTS: usize = 5000;
/// What a recall reads, in two halves that are copied side by side.
const TABLES: [&[&str]; 2] = [
    &["postings", "passages", "space_totals", "storage_usage"],
    &["terms", "memories", "vectors", "centroids"],
];

#[derive(Args)]
pub struct Options {
    /// LoCoMo's JSON file
    data: PathBuf,
    #[arg(long, default_value_t = 100_000)]
    subjects: usize,
}

pub async fn run(server: &Server, options: &Options) -> Result<()> {
    let conversations = datasets::read(&options.data)?;
    let questions = datasets::questions(&conversations);
    let turns = Vec::from_iter(conversations.into_iter().flat_map(|one| one.memories));
    ensure!(turns.len() >= ORIGINALS * MEMORIES_EACH, "the data has too few turns");

    let organization = server.new_organization()?;
    let owner = organization.owner()?.client;
    let hosted = NewAgent { name: "bot".into(), hosted: Some(true), ..NewAgent::default() };
    let agent = owner.register_agent(&hosted).await?;
    let app = owner.with_token(
        owner.issue_agent_credential(agent.id, &NewHostCredential::default()).await?.token,
    );
    let (org, url) = (owner.me().await?.organization.id, server.admin(&["database-url"])?);
    let mut databases = [PgConnection::connect(&url).await?, PgConnection::connect(&url).await?];

    weigh_empty_subjects(&app, &mut databases[0]).await?;
    for (number, turns) in turns.chunks(MEMORIES_EACH).take(ORIGINALS).enumerate() {
        app.for_subject(number.to_string()).store_batch(turns).await?;
    }
    let plain = organization.new_member()?;
    settle(&mut databases[0]).await?;
    let among_few = time_recalls(&app, ORIGINALS, &questions).await?;
    println!("recall among {ORIGINALS} subjects: {among_few}");

    for first in
        Vec::from_iter((ORIGINALS..options.subjects).step_by(COPIED_AT_ONCE)).into_iter().progress()
    {
        copy_subjects(&mut databases, org, first, options.subjects.min(first + COPIED_AT_ONCE))
            .await?;
    }
    settle(&mut databases[0]).await?;
    let among_many = time_recalls(&app, options.subjects, &questions).await?;
    let ratio = among_many.percentile(95) / among_few.percentile(95);
    println!(
        "recall among {} subjects: {among_many}; p95 is {ratio:.2} times that",
        options.subjects
    );
    time_first_writes(&app, &plain, &turns, &mut databases[0]).await
}

/// With their runs' audit events, and all indexes.
async fn weigh_empty_subjects(app: &Client, database: &mut PgConnection) -> Result<()> {
    let before = bytes_stored(database).await?;
    for number in (0..EMPTY_SUBJECTS).progress() {
        app.start_run(&NewRun {
            subject: Some(format!("visitor-{number:08}")),
            ..NewRun::default()
        })
        .await?;
    }
    let jobs: i64 =
        sqlx::query_scalar("SELECT count(*) FROM jobs").fetch_one(&mut *database).await?;
    let each = |now: i64| (now - before) / EMPTY_SUBJECTS as i64;
    settle(database).await?;
    let grown = each(bytes_stored(database).await?);
    sqlx::raw_sql("VACUUM FULL spaces, events").execute(&mut *database).await?;
    let kept = each(bytes_stored(database).await?);
    println!(
        "a subject with no memories: {kept} bytes, or {grown} with room that vacuuming has freed; {jobs} jobs"
    );
    Ok(())
}

async fn time_recalls(app: &Client, subjects: usize, questions: &[String]) -> Result<Latencies> {
    let (mut random, mut latencies) = (SmallRng::seed_from_u64(1), Latencies::default());
    for question in questions.iter().cycle().take(RECALLS) {
        let subject = app.for_subject(random.random_range(0..subjects).to_string());
        subject.run().await?;
        let recall = latencies.time(subject.recall(&RecallRequest::new(question))).await?;
        ensure!(
            recall.tokens_saved > 0 && recall.degraded.is_empty(),
            "a subject has no memories, or no vectors"
        );
    }
    Ok(latencies)
}

/// In turns, each once the last one's background work is done.
async fn time_first_writes(
    app: &Client,
    plain: &Member,
    turns: &[NewMemory],
    database: &mut PgConnection,
) -> Result<()> {
    let (mut writes, mut first_writes) = (Latencies::default(), Latencies::default());
    for (number, turn) in turns.iter().take(WRITES).enumerate() {
        writes.time(plain.client.store(turn)).await?;
        wait_for_jobs(database).await?;
        first_writes.time(app.for_subject(format!("newcomer-{number}")).store(turn)).await?;
        wait_for_jobs(database).await?;
    }
    let ratio = first_writes.percentile(50) / writes.percentile(50);
    println!("a plain write: {writes}");
    println!(
        "a run for a new subject and its first write: {first_writes}; p50 is {ratio:.2} times that"
    );
    Ok(())
}

async fn copy_subjects(
    [one, other]: &mut [PgConnection; 2],
    org: OrgId,
    first: usize,
    end: usize,
) -> Result<()> {
    let subjects = sqlx::query_as(
        "WITH copies AS MATERIALIZED (
             SELECT number, uuidv7() AS id, original.id AS original, agent_id FROM generate_series($2::int, $3::int - 1) AS number
             JOIN spaces original ON org_id = $1 AND subject = (number % $4::int)::text
         ), made AS (
             INSERT INTO spaces (org_id, id, kind, agent_id, subject) SELECT $1, id, 'subject', agent_id, number FROM copies
         )
         SELECT array_agg(id ORDER BY id), array_agg(original ORDER BY id) FROM copies",
    );
    let subjects = subjects.bind(org.0).bind(first as i32).bind(end as i32).bind(ORIGINALS as i32);
    let (copies, originals): (Vec<Uuid>, Vec<Uuid>) = subjects.fetch_one(&mut *one).await?;
    let copy = async |database: &mut PgConnection, tables: &[&str]| -> Result<()> {
        // The copies are whole, so their foreign keys need no checking.
        sqlx::raw_sql("SET session_replication_role = replica; SET jit = off")
            .execute(&mut *database)
            .await?;
        for table in tables {
            let statement = sqlx::query_scalar(
                "SELECT format('INSERT INTO %1$I SELECT %2$s FROM unnest($2::uuid[], $3::uuid[]) AS pair (copy, original),
                                LATERAL (SELECT * FROM %1$I WHERE org_id = $1 AND space_id = original OFFSET 0) t', $1::text,
                               string_agg(CASE attname WHEN 'space_id' THEN 'copy' ELSE format('t.%I', attname) END, ', ' ORDER BY attnum))
                 FROM pg_attribute WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped",
            );
            let statement: String = statement.bind(table).fetch_one(&mut *database).await?;
            sqlx::query(AssertSqlSafe(statement))
                .bind(org.0)
                .bind(&copies)
                .bind(&originals)
                .execute(&mut *database)
                .await?;
        }
        Ok(())
    };
    tokio::try_join!(copy(one, TABLES[0]), copy(other, TABLES[1])).map(drop)
}

/// Leaves no background work to be timed with the requests.
async fn settle(database: &mut PgConnection) -> Result<()> {
    wait_for_jobs(database).await?;
    wait_while(database, "SELECT EXISTS (SELECT FROM events WHERE position IS NULL)").await?;
    for statement in ["VACUUM (ANALYZE)", "CHECKPOINT"] {
        sqlx::raw_sql(statement).execute(&mut *database).await?;
    }
    Ok(())
}

async fn wait_for_jobs(database: &mut PgConnection) -> Result<()> {
    wait_while(database, "SELECT EXISTS (SELECT FROM jobs WHERE size > 0 AND failed_at IS NULL)")
        .await
}

async fn wait_while(database: &mut PgConnection, holds: &'static str) -> Result<()> {
    while sqlx::query_scalar(holds).fetch_one(&mut *database).await? {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    Ok(())
}

async fn bytes_stored(database: &mut PgConnection) -> Result<i64> {
    let sum = sqlx::query_scalar(
        "SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace",
    );
    Ok(sum.fetch_one(database).await?)
}
