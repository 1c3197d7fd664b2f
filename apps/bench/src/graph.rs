//! How long a search of three hops takes in a large graph with hubs and cycles.

use std::{collections::BTreeSet, time::Instant};

use anyhow::Result;
use cairn_client::{
    Client,
    model::{
        PageRequest,
        graph::{Direction, PathSearch, Step},
        limits,
        memory::NewMemory,
    },
};
use clap::Args;
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::{latency::Latencies, tenant::Server};

const SENTENCES_PER_MEMORY: usize = 100;
const TECHNOLOGIES: [&str; 12] = [
    "Postgres",
    "Kafka",
    "Redis",
    "Python",
    "Terraform",
    "Kotlin",
    "Grafana",
    "Django",
    "Svelte",
    "Bazel",
    "Haskell",
    "Flink",
];

#[derive(Args)]
pub struct Options {
    #[arg(long, default_value_t = 100_000)]
    relations: usize,
    /// Searches of each kind
    #[arg(long, default_value_t = 500)]
    searches: usize,
}

pub async fn run(server: &Server, options: &Options) -> Result<()> {
    let mut rng = StdRng::seed_from_u64(1);
    let (people, projects) = (options.relations / 20, options.relations / 40);
    let mut sentences = BTreeSet::new();
    while sentences.len() < options.relations {
        let (person, project) = (skewed(&mut rng, people), skewed(&mut rng, projects));
        let (other_person, other_project) = (skewed(&mut rng, people), skewed(&mut rng, projects));
        sentences.extend(match rng.random_range(0..10) {
            0..4 => (person != other_person).then(|| format!("@p{person} knows @p{other_person}.")),
            4..7 => Some(format!("@p{person} works on s{project}-api.")),
            7..9 => (project != other_project)
                .then(|| format!("s{project}-api depends on s{other_project}-api.")),
            _ => Some(format!(
                "s{project}-api uses {}.",
                TECHNOLOGIES[skewed(&mut rng, TECHNOLOGIES.len())]
            )),
        });
    }
    let sentences = Vec::from_iter(sentences);
    let memories: Vec<NewMemory> = sentences
        .chunks(SENTENCES_PER_MEMORY)
        .map(|some| NewMemory::from_text(some.join(" ")))
        .collect();
    let (member, started) = (server.new_organization()?.new_member()?, Instant::now());
    member.store(&memories).await?;
    member.wait_until_indexed().await?;
    let (seconds, hub) = (
        started.elapsed().as_secs(),
        member.client.entities(&PageRequest::default()).await?.items.remove(0),
    );
    println!(
        "{} relations extracted and embedded in {seconds} s; {} is in {} memories",
        count(&member.client).await?,
        hub.name,
        hub.mentions
    );

    let step = |relation: &str| Step { relations: vec![relation.into()], direction: None };
    let any = Step { relations: Vec::new(), direction: Some(Direction::Both) };
    let usual = PathSearch::default();
    for (name, search) in [
        (
            "knows, works_on, uses",
            PathSearch {
                steps: Some(["knows", "works_on", "uses"].map(step).into()),
                ..usual.clone()
            },
        ),
        (
            "any three relations, either way",
            PathSearch { steps: Some(vec![any; 3]), ..usual.clone() },
        ),
        (
            "three hops to a type that none has",
            PathSearch { hops: Some(3), to_type: Some("place".into()), ..usual },
        ),
    ] {
        let (mut latencies, mut paths) = (Latencies::default(), 0);
        for _ in 0..options.searches {
            let search =
                PathSearch { from: format!("@p{}", skewed(&mut rng, people)), ..search.clone() };
            paths += latencies.time(member.client.search_graph(&search)).await?.paths.len();
        }
        println!("{name}: {latencies}, {} paths on average", paths / options.searches.max(1));
    }
    Ok(())
}

/// Low numbers come up far more often, which makes them hubs.
fn skewed(rng: &mut StdRng, below: usize) -> usize {
    (rng.random::<f64>().powi(3) * below as f64) as usize
}

async fn count(client: &Client) -> Result<usize> {
    let (mut page, mut total) = (PageRequest { limit: Some(limits::PAGE_ITEMS), cursor: None }, 0);
    loop {
        let relations = client.relations(&page).await?;
        total += relations.items.len();
        page.cursor = relations.next_cursor;
        if page.cursor.is_none() {
            return Ok(total);
        }
    }
}
