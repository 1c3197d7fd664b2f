//! A steady load that erases as much as it writes, so that whatever still grows stands out.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use anyhow::Result;
use clap::Args;
use futures::future::try_join_all;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tokio::time::{sleep, sleep_until};

use crate::{load::Writer, process::resident_megabytes, tenant::Server};

const SAMPLES: u32 = 10;

#[derive(Args)]
pub struct Options {
    /// The server's process
    #[arg(long)]
    server_pid: u32,
    #[arg(long, default_value_t = 30)]
    minutes: u64,
    #[arg(long, default_value_t = 20)]
    organizations: usize,
    /// The memories that each organization keeps
    #[arg(long, default_value_t = 100)]
    kept: usize,
    /// The most memories a second, from all organizations together
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    rate: u32,
}

pub async fn run(server: &Server, options: &Options) -> Result<()> {
    let new_writer = |number| {
        let member = server.new_organization()?.owner()?;
        Writer::new(number, &member.token, std::slice::from_ref(&server.url), 1)
    };
    let mut writers: Vec<Writer> =
        (0..options.organizations).map(new_writer).collect::<Result<_>>()?;
    let mut database = PgConnection::connect(&server.admin(&["database-url"])?).await?;
    let (length, started) = (Duration::from_mins(options.minutes), Instant::now());
    let per_memory = Duration::from_secs(options.organizations as u64) / options.rate;

    let load = try_join_all(writers.iter_mut().map(async |writer| {
        while started.elapsed() < length {
            let began = tokio::time::Instant::now();
            let count = writer.step().await?;
            while writer.kept.len() > options.kept.max(1) {
                writer.erase_oldest().await?;
            }
            sleep_until(began + per_memory * count as u32).await;
        }
        writer.audit().await
    }));
    let watch = async {
        let mut counts = Vec::new();
        for _ in 0..SAMPLES {
            sleep(length / SAMPLES).await;
            println!(
                "after {} s: {} MB",
                started.elapsed().as_secs(),
                resident_megabytes(options.server_pid)?
            );
            counts.push(rows(&mut database).await?);
        }
        Ok(counts)
    };
    let (_, counts) = tokio::try_join!(load, watch)?;

    let sum = |count: fn(&Writer) -> usize| writers.iter().map(count).sum::<usize>();
    println!(
        "{} memories, {} requests, {} retries",
        sum(|one| one.written),
        sum(|one| one.requests),
        sum(|one| one.retries)
    );
    println!("rows at half time and at the end, where they differ:");
    for ((table, half), end) in
        counts[counts.len() / 2 - 1].iter().zip(counts[counts.len() - 1].values())
    {
        if half != end {
            println!("  {table}: {half}, {end}");
        }
    }
    Ok(())
}

async fn rows(database: &mut PgConnection) -> Result<BTreeMap<String, i64>> {
    let count_all: String = sqlx::query_scalar(
        "SELECT string_agg(format('SELECT %L, count(*) FROM %1$I', relname), ' UNION ALL ') FROM pg_class
         WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition",
    )
    .fetch_one(&mut *database)
    .await?;
    Ok(sqlx::query_as(AssertSqlSafe(count_all)).fetch_all(database).await?.into_iter().collect())
}
