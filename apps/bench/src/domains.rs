//! What a search of many small domains costs, beside that of one.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use cairn_client::model::{
    domain::{NewDomain, Visibility},
    recall::RecallRequest,
};
use clap::Args;

use crate::{
    datasets::beir::{self, Collection},
    latency::Latencies,
    tenant::{Member, Server},
};

const DOMAINS: usize = 50;
const RERANKED_DOMAINS: usize = 20;
/// More than the reranker reads, so that it has the same work in one domain as in all.
const DOCUMENTS_EACH: usize = 30;
const QUESTIONS: usize = 60;

#[derive(Args)]
pub struct Options {
    /// A folder in BEIR's layout. Its documents are dealt out to the domains, over and over
    collection: PathBuf,
}

pub async fn run(server: &Server, options: &Options) -> Result<()> {
    let Collection { documents, .. } = beir::read(&options.collection, 1)?;
    // The start of a document of the first domain, so that neither search is declined.
    let opening = |text: &str| Vec::from_iter(text.split_whitespace().take(12)).join(" ");
    let questions =
        documents.iter().take(DOCUMENTS_EACH).map(|(_, document)| opening(&document.text));
    let questions = Vec::from_iter(questions.cycle().take(QUESTIONS));

    let (owner, mut documents) = (server.new_organization()?.owner()?, documents.iter().cycle());
    for count in 1..=DOMAINS {
        let (slug, visibility) = (format!("part-{count}"), Visibility::Restricted);
        let domain =
            NewDomain { name: slug.clone(), slug, visibility, description: None, labels: None };
        owner.client.create_domain(&domain).await?;
        for (_, document) in documents.by_ref().take(DOCUMENTS_EACH) {
            owner.client.add_document(&domain.slug, document).await?;
        }
        if [RERANKED_DOMAINS, DOMAINS].contains(&count) {
            owner.wait_until_indexed().await?;
            compare(&owner, &questions, count).await?;
        }
    }
    Ok(())
}

async fn compare(owner: &Member, questions: &[String], domains: usize) -> Result<()> {
    let rerank = domains == RERANKED_DOMAINS;
    let (mut one, mut all) = (Latencies::default(), Latencies::default());
    for question in questions {
        let request = RecallRequest { rerank: Some(rerank), ..RecallRequest::new(question) };
        for (times, domain) in [(&mut one, Some("part-1")), (&mut all, None)] {
            let recall = times.time(owner.client.search_knowledge(domain, &request)).await?;
            ensure!(
                recall.degraded.is_empty(),
                "search is degraded: {}",
                recall.degraded.join(", ")
            );
        }
    }
    let (ratio, how) =
        (all.percentile(50) / one.percentile(50), if rerank { "with" } else { "without" });
    println!(
        "{how} rerank, one domain: {one}; {domains} domains: {all}; p50 is {ratio:.2} times that"
    );
    Ok(())
}
