//! Evidence recall@10: the mean share of a question's evidence among the ten items returned.

use std::{collections::BTreeMap, path::PathBuf, time::Instant};

use anyhow::{Result, ensure};
use cairn_client::model::{
    MemoryId,
    recall::{RecallRequest, Signal},
};
use clap::Args;
use indicatif::ProgressIterator;

use crate::{
    datasets::{self, Conversation, Question},
    latency::Latencies,
    mcp::Mcp,
    tenant::{Member, Server},
};

#[derive(Args)]
pub struct Options {
    /// LoCoMo's JSON file, or a folder of BEAM chats, as their authors publish them
    data: PathBuf,
    /// Also measure with each signal switched off, and with BM25 alone
    #[arg(long)]
    ablate: bool,
    /// Also measure with the cross-encoder
    #[arg(long)]
    rerank: bool,
}

#[derive(Default)]
struct Tally {
    shares: BTreeMap<String, Vec<f64>>,
    latencies: Latencies,
}

impl Tally {
    fn add(&mut self, question: &Question, stored: &[MemoryId], returned: &[MemoryId]) {
        let found =
            question.evidence.iter().filter(|&&index| returned.contains(&stored[index])).count();
        let share = found as f64 / question.evidence.len() as f64;
        self.shares.entry(question.category.clone()).or_default().push(share);
    }

    fn print(&self, label: &str) {
        let overall = mean(&self.shares.values().flatten().copied().collect::<Vec<_>>());
        println!("{label:16} evidence recall@10 {overall:.3}, {}", self.latencies);
    }
}

pub async fn run(server: &Server, options: &Options) -> Result<()> {
    let conversations = datasets::read(&options.data)?;
    let organization = server.new_organization()?;

    let started = Instant::now();
    let mut members = Vec::new();
    for conversation in conversations.iter().progress() {
        let member = organization.new_member()?;
        let stored = member.store(&conversation.memories).await?;
        member.wait_until_indexed().await?;
        members.push((member, stored));
    }
    let memories: usize =
        conversations.iter().map(|conversation| conversation.memories.len()).sum();
    println!(
        "{} conversations: {memories} memories stored and embedded in {:.1?}",
        conversations.len(),
        started.elapsed()
    );

    let set = Set {
        server,
        organization: &organization.slug,
        conversations: &conversations,
        members: &members,
    };
    let rest = set.ask(&RecallRequest::default(), false).await?;
    for (category, shares) in &rest.shares {
        println!("  {category:26} {:.3} ({} questions)", mean(shares), shares.len());
    }
    rest.print("REST");
    set.ask(&RecallRequest::default(), true).await?.print("MCP");

    if options.ablate {
        let without = |signals: Vec<Signal>| RecallRequest {
            without: Some(signals),
            ..RecallRequest::default()
        };
        for signal in [
            Signal::Meaning,
            Signal::Words,
            Signal::Time,
            Signal::Entity,
            Signal::Thread,
            Signal::Length,
        ] {
            set.ask(&without(vec![signal]), false).await?.print(&format!("without {signal}"));
        }
        let all_but_words =
            Signal::ALL.iter().copied().filter(|signal| *signal != Signal::Words).collect();
        set.ask(&without(all_but_words), false).await?.print("BM25 alone");
    }
    if options.rerank {
        set.ask(&RecallRequest { rerank: Some(true), ..RecallRequest::default() }, false)
            .await?
            .print("with rerank");
    }
    Ok(())
}

/// Stored conversations, each with its member and the ids of its memories.
struct Set<'a> {
    server: &'a Server,
    organization: &'a str,
    conversations: &'a [Conversation],
    members: &'a [(Member, Vec<MemoryId>)],
}

impl Set<'_> {
    async fn ask(&self, settings: &RecallRequest, over_mcp: bool) -> Result<Tally> {
        let mut tally = Tally::default();
        for (conversation, (member, stored)) in
            self.conversations.iter().zip(self.members).progress()
        {
            let mcp = Mcp::new(&self.server.url, self.organization, &member.token);
            for question in &conversation.questions {
                let request = RecallRequest {
                    query: question.text.clone(),
                    limit: Some(10),
                    token_budget: Some(100_000),
                    ..settings.clone()
                };
                let returned = if over_mcp {
                    tally.latencies.time(mcp.recall(&request)).await?
                } else {
                    let recall = tally.latencies.time(member.client.recall(&request)).await?;
                    ensure!(
                        recall.degraded.is_empty(),
                        "recall is degraded: {}",
                        recall.degraded.join(", ")
                    );
                    recall.items.iter().map(|item| item.id).collect()
                };
                tally.add(question, stored, &returned);
            }
        }
        Ok(tally)
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
