use cairn_core::{
    Caller, Result,
    directory::ToolGroup,
    memory::{Filter, Relative, Relatives},
    recall::{self, RecallItem, RecallRequest},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Effect, Space, Tool, bounds, shown, taken};
use crate::App;

/// For the relatives of all the items together.
const RELATIVES_BYTES: usize = 8000;

/// Search the user's memory by meaning and by exact words. Use it before starting a task, before
/// storing anything, and whenever the user refers to an earlier session.
#[derive(Deserialize, JsonSchema)]
pub struct Recall {
    #[serde(flatten)]
    request: Asked,
    /// Only memories of this kind, such as decision or fix.
    kind: Option<String>,
    /// Only memories with this tag, or with one that means the same in any language.
    about: Option<String>,
    /// Only memories whose metadata contains this.
    metadata: Option<Map<String, Value>>,
    #[serde(default)]
    space: Space,
}

taken!(Asked: RecallRequest, AllBut [filter, explain, without, reinforce],
    query: "A question or a few words, with names, identifiers and error codes as written.",
    limit: "The most memories to return, 1 to 50. Default 10.",
    token_budget: "The most tokens of context to return, up to 8000. Default 4000.",
    workspace: "The project being worked on. Its memories and the general ones are searched.",
    knowledge: "Also search the organization's documents.",
    timezone: "The user's IANA time zone, for dates in the query such as \"yesterday\".",
    as_of: "Search what was known at this RFC 3339 time.",
    valid_at: "Search what was true at this RFC 3339 time, facts that have changed since included.",
    graph_hops: "Also rank memories that are linked to the matches, up to this many links away, 0 to 3.",
    related: "List each match's ancestors and descendants, up to this many links away, 0 to 2.",
    passages: "The most passages of one document. Default 6.",
    rerank: "Search more carefully, and more slowly.",
);

#[derive(Serialize, JsonSchema)]
pub struct Recalled {
    /// What was found, as quoted reference under [n] citations.
    context: String,
    tokens_used: u32,
    tokens_saved: u64,
    items: Vec<RecalledItem>,
    /// Search channels that were unavailable, so that results may be missing.
    degraded: Vec<String>,
    /// Set if the workspace is unknown or ambiguous.
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct RecalledItem {
    #[serde(flatten)]
    item: Found,
    /// A document's headings above the passage, or an observation's date.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    heading: Vec<String>,
    score: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    related: Option<Family>,
}

shown!(Found: RecallItem, Only [id, citation, domain, title, origin, text, why, review]);

#[derive(Serialize, JsonSchema)]
pub struct Family {
    ancestors: Vec<Kin>,
    descendants: Vec<Kin>,
    /// There are more.
    truncated: bool,
}

shown!(Kin: Relative, Only [id, title, text, review, relation, distance]);

impl Family {
    pub fn within(relatives: Relatives, bytes: usize) -> Self {
        let [(ancestors, more_above), (descendants, more_below)] =
            [relatives.ancestors, relatives.descendants]
                .map(|kin| bounds::fitting(kin.iter().map(Kin::from), bytes / 2));
        Self { ancestors, descendants, truncated: relatives.truncated || more_above || more_below }
    }
}

impl From<recall::Recall> for Recalled {
    fn from(recall: recall::Recall) -> Self {
        // The best items are served first.
        let mut bytes_left = RELATIVES_BYTES;
        let mut family = |relatives| {
            let family = Family::within(relatives, bytes_left);
            bytes_left = bytes_left.saturating_sub(serde_json::json!(family).to_string().len());
            family
        };
        let item = |mut item: RecallItem| {
            item.origin
                .iter_mut()
                .chain(&mut item.why)
                .for_each(|text| *text = bounds::opening(text));
            RecalledItem {
                item: Found::from(&item),
                heading: item.heading,
                score: (f64::from(item.score) * 100.0).round() / 100.0,
                related: item.related.map(&mut family),
            }
        };
        Self {
            context: recall.context,
            tokens_used: recall.tokens_used,
            tokens_saved: recall.tokens_saved,
            items: recall.items.into_iter().map(item).collect(),
            degraded: recall.degraded,
            notice: recall.notice,
        }
    }
}

impl Recalled {
    pub fn to_text(&self) -> String {
        let mut text = self.context.clone();
        if self.items.is_empty() {
            text.push_str("Nothing relevant was found.\n");
        } else {
            let cited = |Found(item): &Found| {
                format!("[{}] {}", item["citation"], item["id"].as_str().unwrap_or_default())
            };
            let ids = Vec::from_iter(self.items.iter().map(|found| cited(&found.item)));
            text.extend(["\nIds: ", &ids.join(", "), "\n"]);
        }
        for item in &self.items {
            if let Some(family) = item
                .related
                .as_ref()
                .filter(|it| it.truncated || it.ancestors.len() + it.descendants.len() > 0)
            {
                let quoted = serde_json::json!(family).to_string().replace("</", "<\\/");
                text.push_str(&format!("Related to [{}]: {quoted}\n", item.item.0["citation"]));
            }
        }
        text.extend(self.notice.iter().map(|notice| notice.replace("</", "<\\/") + "\n"));
        if !self.degraded.is_empty() {
            text.extend(["Results may be missing. Unavailable: ", &self.degraded.join(", "), "\n"]);
        }
        text
    }
}

impl Tool for Recall {
    const NAME: &str = "recall";
    const GROUP: ToolGroup = ToolGroup::Memory;
    const EFFECT: Effect = Effect::Reads;
    type Output = Recalled;

    async fn run(self, app: &App, caller: &Caller) -> Result<Recalled> {
        let filter = Filter {
            kind: Vec::from_iter(self.kind),
            about: Vec::from_iter(self.about),
            metadata: self.metadata,
            ..Filter::default()
        };
        let request =
            RecallRequest { filter: Some(filter), ..bounds::recall(self.request.read()?) };
        Ok(app.features.briefings.recall(caller, &self.space.0, request).await?.into())
    }

    fn text(output: &Recalled) -> String {
        output.to_text()
    }
}
