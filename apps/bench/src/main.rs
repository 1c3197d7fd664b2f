//! `cairn-bench`: recall quality and latency, measured through the public API.

mod bare;
mod capture;
mod context;
mod datasets;
mod domains;
mod faults;
mod flood;
mod graph;
mod held_out;
mod hooks;
mod intake;
mod knowledge;
mod laptop;
mod latency;
mod load;
mod mcp;
mod mem0;
mod plot;
mod process;
mod quality;
mod scale;
mod shards;
mod sizes;
mod soak;
mod speed;
mod subjects;
mod tenant;
mod upkeep;

use anyhow::Result;
use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(flatten)]
    server: tenant::Server,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Store conversations, ask their questions, and print evidence recall@10 and latency
    Recall(quality::Options),
    /// Store documents in a domain, ask their questions and others', and print nDCG@10 and how many are declined
    Knowledge(knowledge::Options),
    /// Fill one space, and print write rates and recall latency: idle, under load and during an import
    Speed(speed::Options),
    /// Print one organization's recall latency while a member of another floods with reranks, and with uploads
    Flood(flood::Options),
    /// Fill many small domains, and print how much longer it takes to search all than one
    Domains(domains::Options),
    /// Fill one large space in bulk, and print recall latency and how well its index matches an exact scan
    Scale(scale::Options),
    /// Serve many subjects through one hosted agent, and print what a subject costs and how recall keeps up
    Subjects(subjects::Options),
    /// Fill one space's graph, and print how long searches of three hops take
    Graph(graph::Options),
    /// Replay labelled conversations through the hooks, and print the precision and recall of what is kept
    Capture(capture::Options),
    /// Send first prompts through the hook, and print how often it gives what is needed, how much, and how fast
    Context(context::Options),
    /// Store labelled pairs and real facts, and print what is folded and asked, and recall's latency meanwhile
    Upkeep(upkeep::Options),
    /// Run the `cairn` program's hooks, and print how long each takes
    Hooks(hooks::Options),
    /// Sync a folder and migrate from claude-mem, twice each and at two sizes, and print the times
    Intake(intake::Options),
    /// Start a cluster of its own, break its parts under load, and check that no write is lost
    Faults(faults::Options),
    /// On Citus, move an organization under load and kill a worker, and check that no write is lost
    Shards(shards::Options),
    /// Keep a steady load on the server, and print its memory and the size of each table over time
    Soak(soak::Options),
    /// Measure what a memory and a recall's event take on disk
    Sizes(sizes::Options),
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let Cli { server, command } = Cli::parse();
    match command {
        Command::Knowledge(options) => knowledge::run(&server, &options).await,
        Command::Speed(options) => speed::run(&server, &options).await,
        Command::Flood(options) => flood::run(&server, &options).await,
        Command::Domains(options) => domains::run(&server, &options).await,
        Command::Scale(options) => scale::run(&server, &options).await,
        Command::Subjects(options) => subjects::run(&server, &options).await,
        Command::Graph(options) => graph::run(&server, &options).await,
        Command::Capture(options) => capture::run(&server, &options).await,
        Command::Context(options) => context::run(&server, &options).await,
        Command::Upkeep(options) => upkeep::run(&server, &options).await,
        Command::Hooks(options) => hooks::run(&server, &options).await,
        Command::Intake(options) => intake::run(&server, &options),
        Command::Faults(options) => faults::run(&server, &options).await,
        Command::Shards(options) => shards::run(&server, &options).await,
        Command::Soak(options) => soak::run(&server, &options).await,
        Command::Sizes(options) => sizes::run(&server, &options).await,
        Command::Recall(options) => quality::run(&server, &options).await,
    }
}
