use cairn_core::{
    Caller, MemoryId, PageRequest, Result, directory::ToolGroup, domain::Document,
    recall::RecallRequest,
};
use cairn_memory::Among;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Tool, bounds, recall::Recalled};
use crate::App;

/// List the organization's knowledge domains that you may read for this user.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListDomains {}

#[derive(Serialize, JsonSchema)]
pub struct Domains {
    domains: Vec<Listed>,
    /// There are more than fit here.
    truncated: bool,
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
    const GROUP: ToolGroup = ToolGroup::Knowledge;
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
        let (domains, truncated) = bounds::fitting(listed, bounds::RESULT_BYTES);
        Ok(Domains { domains, truncated })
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
    /// The most documents to return, 1 to 50. Default 10.
    limit: Option<u32>,
    /// The most tokens of context to return, up to 8000. Default 4000.
    token_budget: Option<u32>,
}

impl Tool for SearchKnowledge {
    const NAME: &str = "search_knowledge";
    const GROUP: ToolGroup = ToolGroup::Knowledge;
    const EFFECT: Effect = Effect::Reads;
    type Output = Recalled;

    async fn run(self, app: &App, caller: &Caller) -> Result<Recalled> {
        let among = Among::new(self.domain.as_deref(), self.selection.as_deref())?;
        let request = RecallRequest {
            limit: Some(bounds::limit(self.limit, 10)),
            token_budget: bounds::token_budget(self.token_budget),
            ..RecallRequest::new(self.query)
        };
        Ok(app.memories.search_knowledge(caller, among, request).await?.into())
    }

    fn text(output: &Recalled) -> String {
        output.to_text()
    }
}

/// Read a whole document that search_knowledge found. Without an id, list a domain's documents.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadDocument {
    /// A slug from list_domains.
    domain: String,
    #[schemars(with = "Option<String>")]
    id: Option<MemoryId>,
    /// The next_offset of the call before, to read on in a long document.
    #[serde(default)]
    offset: usize,
    /// The next_cursor of the call before, to list more.
    cursor: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Read {
    /// The one that was read, or those listed, newest first.
    documents: Vec<Titled>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Titled {
    id: String,
    title: String,
    updated_at: String,
}

impl Tool for ReadDocument {
    const NAME: &str = "read_document";
    const GROUP: ToolGroup = ToolGroup::Knowledge;
    const EFFECT: Effect = Effect::Reads;
    type Output = Read;

    async fn run(self, app: &App, caller: &Caller) -> Result<Read> {
        let titled = |it: Document| Titled {
            id: it.id.to_string(),
            title: bounds::opening(&it.title),
            updated_at: it.updated_at.to_rfc3339(),
        };
        let Some(id) = self.id else {
            let page = PageRequest { limit: None, cursor: self.cursor };
            let page =
                app.memories.documents(caller, &self.domain, false, &page).await?.map(titled);
            return Ok(Read {
                documents: page.items,
                next_cursor: page.next_cursor,
                ..Read::default()
            });
        };
        let mut document = app.memories.document(caller, &self.domain, id).await?;
        let (text, next_offset) =
            bounds::part(&document.text.take().unwrap_or_default(), self.offset)?;
        Ok(Read {
            documents: vec![titled(document)],
            text: Some(text),
            next_offset,
            next_cursor: None,
        })
    }
}
