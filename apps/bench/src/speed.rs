//! Write rates, and recall latency when idle, under many clients, and during an import.

use std::{path::PathBuf, sync::Arc, time::Instant};

use anyhow::{Result, ensure};
use cairn_client::{
    Client,
    model::{memory::NewMemory, recall::RecallRequest},
};
use clap::Args;
use tokio::task::JoinSet;

use crate::{
    bare::Installation,
    datasets::{self, Conversation},
    latency::{Latencies, rate},
    process::peak_megabytes,
    tenant::Server,
};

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
    /// The server's process, to print its peak memory
    #[arg(long)]
    server_pid: Option<u32>,
    #[command(flatten)]
    installation: Installation,
}

pub async fn run(server: &Server, options: &Options) -> Result<()> {
    let conversations = datasets::read(&options.data)?;
    let memories = |count| turns(&conversations, count);
    let questions = datasets::questions(&conversations);

    let member = server.new_organization()?.new_member()?;
    let started = Instant::now();
    member.store(&memories(options.memories)).await?;
    member.wait_until_indexed().await?;
    let embedded = rate(options.memories, started);
    println!("{} memories stored and embedded at {embedded:.0}/s", options.memories);
    let idle = ask(member.client.clone(), questions.clone(), 0, questions.len()).await?;
    println!("idle: {idle}");
    if let Some(bare) = options.installation.load().await? {
        bare.compare_queries(&questions, &idle).await?;
        let texts = memories(options.memories).into_iter().map(|memory| memory.text);
        let best = bare.rate(texts.collect()).await?;
        let share = 100.0 * embedded / best;
        println!("the bare model on the memories: {best:.0}/s; the server reached {share:.0}%");
    }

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

    if options.import == 0 {
        return Ok(());
    }
    let (importer, import) = (server.new_organization()?.new_member()?, memories(options.import));
    let (alone, started) = (&import[..import.len() / 5], Instant::now());
    importer.store(alone).await?;
    println!(
        "{} written with no recall going on: {:.0}/s",
        alone.len(),
        rate(alone.len(), started)
    );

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
    if let Some(pid) = options.server_pid {
        println!("the server's peak memory: {} MB", peak_megabytes(pid)?);
    }
    Ok(())
}

/// The conversations' turns, over and over, with each conversation in threads of its own.
pub fn turns(conversations: &[Conversation], count: usize) -> Vec<NewMemory> {
    let turns = conversations.iter().enumerate().flat_map(|(number, conversation)| {
        conversation.memories.iter().map(move |turn| NewMemory {
            thread: turn.thread.as_ref().map(|thread| format!("{number}/{thread}")),
            ..turn.clone()
        })
    });
    turns.cycle().take(count).collect()
}

pub async fn ask(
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
