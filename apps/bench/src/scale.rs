//! Recall in one large space.
//!
//! Embedding a million texts would take hours, so each memory joins halves of two real turns, and
//! its vector is mixed from theirs and a third's. The texts go through the API; the vectors are
//! written straight into the database.

use std::{collections::HashSet, path::PathBuf, time::Instant};

use anyhow::{Context, Result};
use cairn_client::model::{
    MemberId, MemoryId, OrgId, SpaceId, limits,
    memory::{Filter, NewMemory},
    recall::{RecallRequest, Signal},
};
use chrono::TimeDelta;
use clap::Args;
use indicatif::ProgressIterator;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use crate::{
    datasets,
    latency::{Latencies, rate},
    speed,
    tenant::{Member, Server},
};

const MEMORIES_PER_THREAD: usize = 20;
/// Each memory has the tag of one of these.
const GROUPS: usize = 1000;
/// An exact scan of a million takes a second, so it answers only this many questions.
const COMPARED: usize = 100;

#[derive(Args)]
pub struct Options {
    /// LoCoMo's JSON file
    data: PathBuf,
    #[arg(long, default_value_t = 100_000)]
    memories: usize,
    /// Measure the space that an earlier run filled, by the token that it printed
    #[arg(long)]
    reuse: Option<String>,
}

struct Space {
    database: PgConnection,
    org: OrgId,
    id: SpaceId,
}

pub async fn run(server: &Server, options: &Options) -> Result<()> {
    let conversations = datasets::read(&options.data)?;
    let member = match &options.reuse {
        Some(token) => Member::new(server, token.clone())?,
        None => server.new_organization()?.new_member()?,
    };
    let mut space = Space::of(server, member.client.me().await?.member.id).await?;
    if options.reuse.is_none() {
        println!("token: {}", member.token);
        let turns: Vec<_> = conversations.iter().flat_map(|c| c.memories.clone()).collect();
        fill(&member, &mut space, &turns, options.memories).await?;
    }

    let questions = datasets::questions(&conversations);
    let ask_all = || speed::ask(member.client.clone(), questions.clone(), 0, questions.len());
    println!("first pass: {}", ask_all().await?);
    println!("second pass: {}", ask_all().await?);
    let mut narrowed = Latencies::default();
    for (number, question) in questions.iter().enumerate().take(GROUPS) {
        let filter = Filter { tags: vec![group_of(number)], ..Filter::default() };
        let request = RecallRequest { filter: Some(filter), ..RecallRequest::new(question) };
        narrowed.time(member.client.recall(&request)).await?;
    }
    println!("each with another filter, which one in {GROUPS} pass: {narrowed}");

    let sample: Vec<_> = questions.iter().step_by(questions.len().div_ceil(COMPARED)).collect();
    let approximate = nearest(&member, &sample).await?;
    space.rename_index("near_", "idle_").await?;
    let exact = nearest(&member, &sample).await;
    space.rename_index("idle_", "near_").await?;
    let exact = exact?;
    let shared = exact.intersection(&approximate).count() as f64 / exact.len() as f64;
    println!("of an exact scan's ten nearest, the index finds {shared:.3}");
    Ok(())
}

async fn fill(member: &Member, space: &mut Space, turns: &[NewMemory], size: usize) -> Result<()> {
    member.store(turns).await?;
    member.wait_until_indexed().await?;

    let rule = format!("no_jobs_{}", space.id.0.simple());
    let no_jobs =
        format!("ON INSERT TO jobs WHERE NEW.space_id = '{}' DO INSTEAD NOTHING", space.id);
    space.execute(format!("CREATE RULE {rule} AS {no_jobs}")).await?;
    let started = Instant::now();
    let mut random = SmallRng::seed_from_u64(1);
    let numbers: Vec<usize> = (turns.len()..size.saturating_sub(1)).collect();
    for batch in numbers.chunks(limits::BATCH_ITEMS).progress() {
        let sources: Vec<[usize; 3]> =
            batch.iter().map(|_| [(); 3].map(|()| random.random_range(0..turns.len()))).collect();
        let memories: Vec<NewMemory> = (batch.iter().zip(&sources))
            .map(|(&number, &[first, second, _])| mix(number, &turns[first], &turns[second]))
            .collect();
        space.mix_vectors(&member.store(&memories).await?, &sources).await?;
    }
    println!("{} memories loaded at {:.0}/s", numbers.len(), rate(numbers.len(), started));

    space.execute(format!("DROP RULE {rule} ON jobs")).await?;

    // The last one is embedded by the server, which then sees that the space needs an index.
    let started = Instant::now();
    member.store(&turns[..1]).await?;
    member.wait_until_indexed().await?;
    println!("indexed {:.0?} later", started.elapsed());
    Ok(())
}

fn group_of(number: usize) -> String {
    format!("g{}", number % GROUPS)
}

fn mix(number: usize, first: &NewMemory, second: &NewMemory) -> NewMemory {
    let words = |turn: &NewMemory| turn.text.split(' ').map(String::from).collect::<Vec<_>>();
    let (opening, closing) = (words(first), words(second));
    let text = [&opening[..opening.len().div_ceil(2)], &closing[closing.len() / 2..]].concat();
    NewMemory {
        tags: Some(vec![group_of(number)]),
        thread: Some(format!("mixed/{}", number / MEMORIES_PER_THREAD)),
        observed_at: first.observed_at.map(|at| at + TimeDelta::milliseconds(number as i64)),
        ..NewMemory::from_text(text.join(" "))
    }
}

/// Each question's number with each of its ten best by meaning alone.
async fn nearest(member: &Member, questions: &[&String]) -> Result<HashSet<(usize, MemoryId)>> {
    let others = Signal::ALL.iter().copied().filter(|signal| *signal != Signal::Meaning);
    let mut found = HashSet::new();
    for (number, question) in questions.iter().enumerate().progress() {
        let request = RecallRequest {
            without: Some(others.clone().collect()),
            ..RecallRequest::new(*question)
        };
        found.extend(
            member.client.recall(&request).await?.items.iter().map(|item| (number, item.id)),
        );
    }
    Ok(found)
}

impl Space {
    async fn of(server: &Server, member: MemberId) -> Result<Self> {
        let mut database = PgConnection::connect(&server.admin(&["database-url"])?).await?;
        let find = sqlx::query_as(
            "SELECT org_id, id FROM spaces WHERE member_id = $1 AND kind = 'private'",
        );
        let (org, id) = find.bind(member.0).fetch_one(&mut database).await?;
        Ok(Self { database, org: OrgId(org), id: SpaceId(id) })
    }

    /// Gives memories their vectors. The turns are the space's first passages.
    async fn mix_vectors(&mut self, memories: &[MemoryId], sources: &[[usize; 3]]) -> Result<()> {
        let load = sqlx::query(
            "WITH turn AS NOT MATERIALIZED (SELECT * FROM vectors WHERE org_id = $1 AND space_id = $2)
             INSERT INTO vectors (org_id, space_id, passage_id, model, embedding)
             SELECT $1, $2, p.id, a.model,
                    l2_normalize(a.embedding + a.embedding + b.embedding + b.embedding + c.embedding)
             FROM unnest($3::uuid[], $4::int[], $5::int[], $6::int[]) AS mixed (memory, first, second, third),
                  (SELECT model FROM turn LIMIT 1) used,
                  LATERAL (SELECT id FROM passages WHERE org_id = $1 AND space_id = $2 AND memory_id = memory OFFSET 0) p,
                  LATERAL (SELECT * FROM turn WHERE model = used.model AND passage_id = first LIMIT 1) a,
                  LATERAL (SELECT * FROM turn WHERE model = used.model AND passage_id = second LIMIT 1) b,
                  LATERAL (SELECT * FROM turn WHERE model = used.model AND passage_id = third LIMIT 1) c",
        );
        let column =
            |place: usize| sources.iter().map(|turns| turns[place] as i32 + 1).collect::<Vec<_>>();
        let load = load.bind(self.org.0).bind(self.id.0);
        let load = load.bind(memories.iter().map(|id| id.0).collect::<Vec<_>>());
        load.bind(column(0)).bind(column(1)).bind(column(2)).execute(&mut self.database).await?;
        Ok(())
    }

    /// The server finds the index by its name, and scans exactly when it finds none.
    async fn rename_index(&mut self, from: &str, to: &str) -> Result<()> {
        let statement = sqlx::query_scalar(
            "SELECT format('ALTER INDEX %I RENAME TO %I', relname, replace(relname, $1, $2))
             FROM pg_class WHERE starts_with(relname::text, $1 || $3)",
        );
        let statement = statement.bind(from).bind(to).bind(self.id.0.simple().to_string());
        let statement: Option<String> = statement.fetch_optional(&mut self.database).await?;
        self.execute(statement.context("the space has no vector index")?).await
    }

    async fn execute(&mut self, statement: String) -> Result<()> {
        sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut self.database).await?;
        Ok(())
    }
}
