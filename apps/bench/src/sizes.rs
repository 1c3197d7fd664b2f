//! What a memory and a recall's audit event take on disk, with their indexes.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use clap::Args;
use sqlx::{Connection, PgConnection};

use crate::{datasets, speed, tenant::Server};

/// After each, Postgres reclaims dead rows, as autovacuum does from time to time.
const ROUNDS: usize = 10;
/// For the last events to be signed.
const SIGNING: Duration = Duration::from_secs(2);

#[derive(Args)]
pub struct Options {
    /// A benchmark's file or folder, as for `recall`. Its turns are the memories, over and over
    data: PathBuf,
    #[arg(long, default_value_t = 10_000)]
    memories: usize,
    #[arg(long, default_value_t = 3000)]
    recalls: usize,
}

pub async fn run(server: &Server, options: &Options) -> Result<()> {
    let conversations = datasets::read(&options.data)?;
    let memories = speed::turns(&conversations, options.memories);
    let mut database = PgConnection::connect(&server.admin(&["database-url"])?).await?;
    let member = server.new_organization()?.new_member()?;

    let before = bytes_in(&mut database, "%").await?;
    let mut after = before;
    for round in memories.chunks(memories.len().div_ceil(ROUNDS)) {
        member.store(round).await?;
        member.wait_until_indexed().await?;
        after = bytes_in(&mut database, "%").await?;
    }
    let characters: usize = memories.iter().map(|memory| memory.text.chars().count()).sum();
    let (length, each) = (characters / memories.len(), (after - before) / memories.len());
    println!("a memory of {length} characters takes {each} bytes");

    let (questions, per_round) = (datasets::questions(&conversations), options.recalls / ROUNDS);
    let before = bytes_in(&mut database, "events").await?;
    for round in 0..ROUNDS {
        speed::ask(member.client.clone(), questions.clone(), round * per_round, per_round).await?;
        tokio::time::sleep(SIGNING).await;
        after = bytes_in(&mut database, "events").await?;
    }
    println!("a recall's event takes {} bytes", (after - before) / (ROUNDS * per_round).max(1));
    Ok(())
}

/// Of the tables whose names are like this.
async fn bytes_in(database: &mut PgConnection, tables: &str) -> Result<usize> {
    sqlx::raw_sql("VACUUM").execute(&mut *database).await?;
    let sum = sqlx::query_scalar::<_, i64>(
        "SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class
         WHERE relkind = 'r' AND relnamespace = current_schema::regnamespace AND relname LIKE $1",
    );
    Ok(sum.bind(tables).fetch_one(database).await?.try_into()?)
}
