//! Moves an organization to another worker of a Citus cluster under load, and then kills a worker.
//!
//! It fails if a write is lost, doubled or shown to another tenant, or if the organizations on the
//! other workers come to a stop.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use cairn_client::model::{PageRequest, memory::MemoryPatch};
use clap::Args;
use futures::future::try_join_all;
use sqlx::{Connection, PgConnection};
use tokio::{
    process::Command,
    time::{sleep, timeout},
};
use uuid::Uuid;

use crate::{
    load::Writer,
    tenant::{Member, Server},
};

const PAUSE: Duration = Duration::from_millis(500);
const PHASE: Duration = Duration::from_secs(15);
const LONGEST_JOBS: Duration = Duration::from_secs(90);

#[derive(Args)]
pub struct Options {
    /// A superuser's URL for the server's database
    coordinator: String,
    /// A shell command that kills the worker at $HOST and $PORT
    #[arg(long)]
    kill: String,
    /// One that starts it again
    #[arg(long)]
    start: String,
    #[arg(long, default_value_t = 12)]
    organizations: usize,
}

struct Tenant {
    org: Uuid,
    member: Member,
    acknowledged: Cell<usize>,
    is_resting: Cell<bool>,
    /// For a write and its recall, with every retry.
    longest_wait: Cell<Duration>,
}

#[derive(PartialEq, sqlx::FromRow)]
struct Node {
    nodename: String,
    nodeport: i32,
}

pub async fn run(server: &Server, options: &Options) -> Result<()> {
    let (mut tenants, mut writers) = (Vec::new(), Vec::new());
    for number in 0..options.organizations {
        let member = server.new_organization()?.new_member()?;
        writers.push(Writer::new(number, &member.token, std::slice::from_ref(&server.url), 1)?);
        let org = member.client.me().await?.organization.id.0;
        tenants.push(Tenant {
            org,
            member,
            acknowledged: 0.into(),
            is_resting: false.into(),
            longest_wait: Cell::default(),
        });
    }
    let over = Cell::new(false);
    let load = try_join_all(writers.iter_mut().zip(&tenants).map(async |(writer, tenant)| {
        while !over.get() {
            while tenant.is_resting.get() {
                sleep(PAUSE).await;
            }
            let began = Instant::now();
            let count = writer.step().await?;
            tenant.acknowledged.update(|before| before + count);
            tenant.longest_wait.update(|longest| longest.max(began.elapsed()));
            sleep(PAUSE * count as u32).await;
        }
        anyhow::Ok(())
    }));
    let upheaval = async {
        let mut database = PgConnection::connect(&options.coordinator).await?;
        sleep(PHASE).await;
        move_first(&mut database, &tenants).await?;
        kill_a_worker(&mut database, &tenants, options).await?;
        sleep(PHASE).await;
        over.set(true);
        anyhow::Ok(())
    };
    tokio::try_join!(load, upheaval)?;

    for (writer, tenant) in writers.iter_mut().zip(&tenants) {
        tenant.member.wait_until_indexed().await?;
        writer.audit().await?;
    }
    let all: usize = tenants.iter().map(|tenant| tenant.acknowledged.get()).sum();
    println!("{all} memories acknowledged: none lost, doubled or shown to another tenant");
    Ok(())
}

async fn node_of(database: &mut PgConnection, tenant: &Tenant) -> Result<Node> {
    let node = sqlx::query_as(
        "SELECT nodename, nodeport FROM pg_dist_shard_placement
         WHERE shardid = get_shard_id_for_distribution_column('memories', $1)",
    );
    Ok(node.bind(tenant.org).fetch_one(database).await?)
}

async fn move_first(database: &mut PgConnection, tenants: &[Tenant]) -> Result<()> {
    let (from, began) = (node_of(database, &tenants[0]).await?, Instant::now());
    longest_wait(tenants);
    let moving = sqlx::query(
        "SELECT citus_move_shard_placement(get_shard_id_for_distribution_column('memories', $1), $2, $3, nodename, nodeport)
         FROM (SELECT nodename, nodeport FROM pg_dist_node WHERE shouldhaveshards AND (nodename, nodeport) <> ($2, $3) LIMIT 1) other",
    );
    moving
        .bind(tenants[0].org)
        .bind(&from.nodename)
        .bind(from.nodeport)
        .execute(&mut *database)
        .await?;
    let took = began.elapsed();
    ensure!(node_of(database, &tenants[0]).await? != from, "there is no other worker");
    sleep(PHASE).await;
    println!("a move took {took:.1?}; nobody waited more than {:.1?}", longest_wait(tenants));
    Ok(())
}

async fn kill_a_worker(
    database: &mut PgConnection,
    tenants: &[Tenant],
    options: &Options,
) -> Result<()> {
    let (victim, mut spared) = (node_of(database, &tenants[0]).await?, Vec::new());
    for tenant in tenants {
        if node_of(database, tenant).await? != victim {
            spared.push(tenant);
        }
    }
    ensure!(!spared.is_empty(), "all organizations are on one worker; ask for more");
    shell(&options.kill, &victim).await?;
    let meanwhile = go_on(&spared).await;
    shell(&options.start, &victim).await?;
    meanwhile
}

async fn go_on(spared: &[&Tenant]) -> Result<()> {
    let before = Vec::from_iter(spared.iter().map(|tenant| tenant.acknowledged.get()));
    sleep(PHASE).await;
    for (tenant, before) in spared.iter().zip(before) {
        ensure!(
            tenant.acknowledged.get() > before,
            "an organization on another worker stood still"
        );
        tenant.is_resting.set(true);
        edit_one(&tenant.member).await.context("an edit on another worker failed")?;
    }
    let began = Instant::now();
    let jobs = try_join_all(spared.iter().map(|tenant| tenant.member.wait_until_indexed()));
    timeout(LONGEST_JOBS, jobs).await.context("jobs on another worker stood still")??;
    spared.iter().for_each(|tenant| tenant.is_resting.set(false));
    println!(
        "with a worker dead, the others' jobs were done {:.1?} after their writes",
        began.elapsed()
    );
    println!(
        "with a worker dead, the {} organizations on the others went on, and waited at most {:.1?}",
        spared.len(),
        longest_wait(spared.iter().copied())
    );
    Ok(())
}

async fn edit_one(member: &Member) -> Result<()> {
    let memory = member.client.list(&PageRequest::default()).await?.items.pop();
    let patch = MemoryPatch { tags: Some(vec!["edited".into()]), ..MemoryPatch::default() };
    member.client.update(memory.context("it has no memory")?.id, &patch).await?;
    Ok(())
}

/// Since it was last asked for.
fn longest_wait<'a>(tenants: impl IntoIterator<Item = &'a Tenant>) -> Duration {
    tenants.into_iter().map(|tenant| tenant.longest_wait.take()).max().unwrap_or_default()
}

async fn shell(script: &str, node: &Node) -> Result<()> {
    let place = [("HOST", node.nodename.clone()), ("PORT", node.nodeport.to_string())];
    let status = Command::new("sh").args(["-c", script]).envs(place).status().await?;
    ensure!(status.success(), "`{script}` failed");
    Ok(())
}
