//! Evidence recall@10: the mean share of a question's evidence among the ten items returned.

use std::{collections::BTreeMap, path::PathBuf, time::Instant};

use anyhow::{Result, ensure};
use cairn_client::model::{MemoryId, recall::RecallRequest};
use clap::Args;
use indicatif::ProgressIterator;

use crate::{
    datasets::{self, Question},
    latency::Latencies,
    mcp::Mcp,
    tenant::Server,
};

#[derive(Args)]
pub struct Options {
    /// LoCoMo's JSON file, or a folder of BEAM chats, as their authors publish them
    data: PathBuf,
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

    fn overall(&self) -> f64 {
        mean(&self.shares.values().flatten().copied().collect::<Vec<_>>())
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

    let (mut rest, mut over_mcp) = (Tally::default(), Tally::default());
    for (conversation, (member, stored)) in conversations.iter().zip(&members).progress() {
        let mcp = Mcp::new(&server.url, &organization.slug, &member.token);
        for question in &conversation.questions {
            let request = RecallRequest {
                limit: Some(10),
                token_budget: Some(100_000),
                ..RecallRequest::new(&question.text)
            };
            let recall = rest.latencies.time(member.client.recall(&request)).await?;
            ensure!(
                recall.degraded.is_empty(),
                "recall is degraded: {}",
                recall.degraded.join(", ")
            );
            rest.add(
                question,
                stored,
                &recall.items.iter().map(|item| item.id).collect::<Vec<_>>(),
            );

            let returned = over_mcp.latencies.time(mcp.recall(&request)).await?;
            over_mcp.add(question, stored, &returned);
        }
    }

    for (category, shares) in &rest.shares {
        println!("  {category:26} {:.3} ({} questions)", mean(shares), shares.len());
    }
    for (interface, tally) in [("REST", &rest), ("MCP ", &over_mcp)] {
        println!("{interface} evidence recall@10 {:.3}, {}", tally.overall(), tally.latencies);
    }
    Ok(())
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
