//! Write rates, and recall latency when idle, under many clients, and during an import.

use std::{path::PathBuf, sync::Arc, time::Instant};

use anyhow::{Result, ensure};
use cairn_client::{
    Client,
    model::{memory::NewMemory, recall::RecallRequest},
};
use clap::Args;
use tokio::task::JoinSet;

use crate::{datasets, latency::Latencies, tenant::Server};

#[derive(Args)]
pub struct Options {
    /// A benchmark's file or folder, as for `recall`. Its turns are the memories, over and over
    data: PathBuf,
    /// Memories in the space that is searched
    #[arg(long, default_value_t = 2000)]
    memories: usize,
    /// Memories that another organization imports. They are left to be embedded after this ends
    #[arg(long, default_value_t = 50_000)]
    import: usize,
    #[arg(long, default_value_t = 32)]
    clients: usize,
}

pub async fn run(server: &Server, options: &Options) -> Result<()> {
    let conversations = datasets::read(&options.data)?;
    let turns = conversations.iter().enumerate().flat_map(|(number, conversation)| {
        let in_own_thread = move |turn: &NewMemory| NewMemory {
            thread: turn.thread.as_ref().map(|thread| format!("{number}/{thread}")),
            ..turn.clone()
        };
        conversation.memories.iter().map(in_own_thread)
    });
    let memories = |count| turns.clone().cycle().take(count).collect::<Vec<_>>();
    let questions: Arc<[String]> = conversations
        .iter()
        .flat_map(|c| &c.questions)
        .map(|question| question.text.clone())
        .collect();

    let member = server.new_organization()?.new_member()?;
    let started = Instant::now();
    member.store(&memories(options.memories)).await?;
    member.wait_until_indexed().await?;
    println!(
        "{} memories stored and embedded at {:.0}/s",
        options.memories,
        rate(options.memories, started)
    );
    println!("idle: {}", ask(member.client.clone(), questions.clone(), 0, questions.len()).await?);

    const EACH: usize = 50;
    let started = Instant::now();
    let clients: JoinSet<_> = (0..options.clients)
        .map(|n| ask(member.client.clone(), questions.clone(), n * EACH, EACH))
        .collect();
    let mut all = Latencies::default();
    for latencies in clients.join_all().await {
        all.merge(latencies?);
    }
    println!(
        "{} clients: {:.0} recalls/s, {all}",
        options.clients,
        rate(options.clients * EACH, started)
    );

    let (importer, import) = (server.new_organization()?.new_member()?, memories(options.import));
    let started = Instant::now();
    let writing =
        tokio::spawn(
            async move { importer.store(&import).await.map(|ids| rate(ids.len(), started)) },
        );
    let mut meanwhile = Latencies::default();
    for first in (0..).step_by(10) {
        meanwhile.merge(ask(member.client.clone(), questions.clone(), first, 10).await?);
        if writing.is_finished() {
            break;
        }
    }
    println!("while {} are imported, at {:.0}/s: {meanwhile}", options.import, writing.await??);
    println!(
        "while they are embedded: {}",
        ask(member.client, questions.clone(), 0, questions.len()).await?
    );
    Ok(())
}

async fn ask(
    client: Client,
    questions: Arc<[String]>,
    first: usize,
    count: usize,
) -> Result<Latencies> {
    let mut latencies = Latencies::default();
    for number in first..first + count {
        let recall = latencies
            .time(client.recall(&RecallRequest::new(&questions[number % questions.len()])))
            .await?;
        ensure!(recall.degraded.is_empty(), "recall is degraded: {}", recall.degraded.join(", "));
    }
    Ok(latencies)
}

fn rate(count: usize, since: Instant) -> f64 {
    count as f64 / since.elapsed().as_secs_f64()
}
