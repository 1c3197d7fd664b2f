//! The tools over the organization's knowledge. Their doc comments are what the model reads.

use cairn_core::{Caller, Result, recall::RecallRequest};
use cairn_memory::Among;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    memory::Recalled,
    tool::{Effect, Tool},
};
use crate::App;

/// List the organization's knowledge domains that you may read for this user.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListDomains {}

#[derive(Serialize, JsonSchema)]
pub struct Domains {
    domains: Vec<Listed>,
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    slug: String,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    labels: Vec<String>,
}

impl Tool for ListDomains {
    const NAME: &str = "list_domains";
    const EFFECT: Effect = Effect::Reads;
    type Output = Domains;

    async fn run(self, app: &App, caller: &Caller) -> Result<Domains> {
        let domains = app.memories.domains(caller, None).await?.into_iter().map(|view| view.domain);
        let listed = domains.map(|d| Listed {
            slug: d.slug,
            name: d.name,
            description: d.description,
            labels: d.labels,
        });
        Ok(Domains { domains: listed.collect() })
    }
}

/// Search the organization's documents, such as policies, runbooks and conventions. Results cite
/// their document and heading. Without a domain or a selection, all that you may read are searched.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchKnowledge {
    /// A question or a few words.
    query: String,
    /// A slug from list_domains.
    domain: Option<String>,
    /// The selection that this run was given, in place of a domain.
    selection: Option<String>,
    /// The most documents to return, 1 to 200. Default 10.
    limit: Option<u32>,
    /// The most tokens of context to return. Default 4000.
    token_budget: Option<u32>,
}

impl Tool for SearchKnowledge {
    const NAME: &str = "search_knowledge";
    const EFFECT: Effect = Effect::Reads;
    type Output = Recalled;

    async fn run(self, app: &App, caller: &Caller) -> Result<Recalled> {
        let among = Among::new(self.domain.as_deref(), self.selection.as_deref())?;
        let request = RecallRequest {
            limit: self.limit,
            token_budget: self.token_budget,
            ..RecallRequest::new(self.query)
        };
        Ok(app.memories.search_knowledge(caller, among, request).await?.into())
    }

    fn text(output: &Recalled) -> String {
        output.to_text()
    }
}
