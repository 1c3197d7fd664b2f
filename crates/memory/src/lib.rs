//! Memory and knowledge: a kernel, `space`, and a service for each feature around it.
//!
//! Each module here imports only from those listed before it.

mod space;

mod models;

mod memories;

mod graph;
mod lifecycle;

mod recall;
mod review;

mod domains;
mod oversight;

mod briefing;
mod intake;
mod working;

mod retention;

mod health;
mod worker;

use std::sync::Arc;

use cairn_connectors::{files::Converter, remote::Remotes};
use cairn_keys::Keyring;
use cairn_policy::Policy;
use cairn_store::{Organizations, Store};

use crate::{
    graph::Evidence,
    lifecycle::{Conflicts, Expiry},
    memories::Keys,
    models::Inference,
    recall::Index,
    space::{Derivation, Spaces},
    working::Conclusions,
};

pub use briefing::{Bearings, Briefings};
pub use domains::{Among, Domains, Knowledge};
pub use graph::Graph;
pub use health::Health;
pub use intake::{Connections, Conversations, Migrations, Received, Uploads};
pub use lifecycle::{Lifecycle, Uses};
pub use memories::{Amendment, Between, Memories, Outcome, Span, Stored};
pub use models::{LanguageModel, Models};
pub use oversight::{Courier, Oversight, Webhooks};
pub use recall::{Embedding, LargeSpaces, Searcher};
pub use retention::{Eraser, Exports, Lost, Reapplied, Replayed};
pub use review::Reviews;
pub use worker::{Backlogs, Duty, Worker};
pub use working::{Move, Scratchpads, Traces};

/// What follows every change to a memory, in this order: conflicts are found by the words that the
/// index is about to retire.
const DERIVATIONS: &[&dyn Derivation] =
    &[&Keys, &Conflicts, &Index, &Evidence, &Conclusions, &Expiry];

/// The ways in for knowledge that is kept elsewhere.
pub struct Intake {
    pub remotes: Remotes,
    pub converter: Converter,
}

/// The services, each of which holds only what it uses.
pub struct Features {
    pub memories: Memories,
    pub searcher: Arc<Searcher>,
    pub briefings: Briefings,
    pub embedding: Arc<Embedding>,
    pub reviews: Reviews,
    pub lifecycle: Arc<Lifecycle>,
    pub uses: Arc<Uses>,
    pub graph: Arc<Graph>,
    pub domains: Arc<Domains>,
    pub knowledge: Knowledge,
    pub oversight: Arc<Oversight>,
    pub webhooks: Arc<Webhooks>,
    pub conversations: Arc<Conversations>,
    pub uploads: Uploads,
    pub connections: Arc<Connections>,
    pub migrations: Migrations,
    pub scratchpads: Scratchpads,
    pub traces: Traces,
    pub exports: Exports,
    pub eraser: Arc<Eraser>,
    pub backlogs: Backlogs,
    pub health: Health,
    pub worker: Arc<Worker>,
}

/// The services that operator commands use, which load no model.
pub fn for_operators(store: Store, policy: Arc<Policy>) -> (Eraser, Backlogs) {
    let (spaces, organizations) = kernel(store, policy);
    (Eraser::new(spaces.clone(), organizations.clone()), Backlogs::new(spaces, organizations))
}

fn kernel(store: Store, policy: Arc<Policy>) -> (Spaces, Organizations) {
    (Spaces::new(store.clone(), policy.clone(), DERIVATIONS), Organizations::new(store, policy))
}

impl Features {
    pub fn new(
        store: Store,
        policy: Arc<Policy>,
        keyring: Arc<Keyring>,
        models: Models,
        large_spaces: LargeSpaces,
        intake: Intake,
        courier: Courier,
    ) -> Self {
        cairn_text::tokens::warm_up();
        let (spaces, organizations) = kernel(store.clone(), policy);
        let (spaces, organizations) = (|| spaces.clone(), || organizations.clone());
        let models = Arc::new(Inference::new(models, organizations()));
        let (large_spaces, converter) = (Arc::new(large_spaces), Arc::new(intake.converter));

        let uses = Arc::new(Uses::new(spaces()));
        let searcher = Arc::new(Searcher::new(spaces(), models.clone(), large_spaces.clone()));
        let domains = Arc::new(Domains::new(spaces(), organizations()));
        let worker = Worker {
            spaces: spaces(),
            organizations: organizations(),
            models: models.clone(),
            embedding: Embedding::new(spaces(), organizations(), models.clone(), large_spaces)
                .into(),
            lifecycle: Lifecycle::new(spaces(), organizations(), models.clone()).into(),
            graph: Graph::new(spaces(), organizations(), models.clone()).into(),
            conversations: Conversations::new(
                spaces(),
                organizations(),
                keyring.clone(),
                models.clone(),
            )
            .into(),
            connections: Connections::new(
                spaces(),
                keyring.clone(),
                intake.remotes,
                converter.clone(),
            )
            .into(),
            oversight: Oversight::new(spaces(), organizations()).into(),
            webhooks: Webhooks::new(spaces(), keyring.clone(), courier).into(),
            eraser: Eraser::new(spaces(), organizations()).into(),
        };
        Self {
            memories: Memories::new(spaces()),
            briefings: Briefings {
                spaces: spaces(),
                searcher: searcher.clone(),
                domains: domains.clone(),
                models: models.clone(),
                uses: uses.clone(),
            },
            reviews: Reviews::new(spaces(), uses.clone()),
            knowledge: Knowledge::new(domains.clone(), searcher.clone(), keyring.clone()),
            uploads: Uploads::new(spaces(), converter),
            migrations: Migrations::new(spaces(), models.clone()),
            scratchpads: Scratchpads::new(spaces()),
            traces: Traces::new(spaces()),
            exports: Exports::new(spaces(), keyring),
            backlogs: Backlogs::new(spaces(), organizations()),
            health: Health::new(store, spaces(), models),
            embedding: worker.embedding.clone(),
            lifecycle: worker.lifecycle.clone(),
            graph: worker.graph.clone(),
            conversations: worker.conversations.clone(),
            connections: worker.connections.clone(),
            oversight: worker.oversight.clone(),
            webhooks: worker.webhooks.clone(),
            eraser: worker.eraser.clone(),
            worker: worker.into(),
            searcher,
            uses,
            domains,
        }
    }
}
