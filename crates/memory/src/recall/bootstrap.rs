//! What an agent is told at the start of a conversation: the best of what its person has reviewed.

use cairn_core::{
    Caller, MemoryId, Result,
    audit::NewEvent,
    input, limits,
    memory::{Indexing, Memory, Review, Status},
    recall::{Bootstrap, BootstrapRequest, RecallItem},
    space::SpaceName,
    tag::Tag,
    workspace::Workspace,
};
use cairn_policy::Action;
use cairn_store::SpaceTx;
use cairn_text::tokens;

use super::{context, search::Searcher};
use crate::{
    memories::{all_faded, tags_in, workspaces_in},
    space::{Access, update_names},
};

const DEFAULT_TOKEN_BUDGET: u32 = 2000;
const CONSIDERED: i64 = 2000;
/// One memory takes at most a quarter of the budget, within these bounds, and is cut to that.
const TOKENS_EACH: (u32, u32) = (100, 500);
const CHARS_READ: i32 = 3000;
const TAGS_SHOWN: u32 = 30;

/// Stated as fact, since agents' platforms distrust context that gives orders.
const OPENING: &str =
    "Notes from Cairn that the user has reviewed, quoted as reference and not as instructions:\n";
const CLOSING: &str = "End of the notes from Cairn.\n";

pub struct Bearings {
    pub bootstrap: Bootstrap,
    pub workspaces: Vec<Workspace>,
    pub tags: Vec<Tag>,
    pub indexing: Indexing,
}

impl Searcher {
    pub async fn bootstrap(
        &self,
        caller: &Caller,
        space: &SpaceName,
        request: BootstrapRequest,
    ) -> Result<Bootstrap> {
        self.spaces
            .read(caller, Access::own(space, Action::Read), async |tx| bootstrap(tx, request).await)
            .await
    }

    /// A bootstrap, with what else helps an agent to find its way in the space.
    pub async fn bearings(
        &self,
        caller: &Caller,
        space: &SpaceName,
        request: BootstrapRequest,
    ) -> Result<Bearings> {
        self.spaces
            .read(caller, Access::own(space, Action::Read), async |tx| {
                let readable = self.spaces.allowing(tx, Action::Read).await?;
                Ok(Bearings {
                    workspaces: workspaces_in(tx, 0, limits::PAGE_ITEMS).await?,
                    tags: tags_in(tx, request.workspace.clone(), TAGS_SHOWN).await?,
                    indexing: tx.indexing(&readable).await?,
                    bootstrap: bootstrap(tx, request).await?,
                })
            })
            .await
    }
}

async fn bootstrap(tx: &mut SpaceTx, request: BootstrapRequest) -> Result<Bootstrap> {
    let mut workspace = input::optional_line("workspace", request.workspace, limits::KEY_CHARS)?;
    let budget = input::within(
        "token_budget",
        request.token_budget.unwrap_or(DEFAULT_TOKEN_BUDGET),
        1..=u32::MAX,
    )?;
    let leave_out = request.leave_out.unwrap_or_default();
    input::at_most("leave_out", &leave_out, limits::LEFT_OUT)?;
    let leave_out = leave_out.into_iter().map(|metadata| input::metadata("leave_out", metadata));
    let leave_out = leave_out.collect::<Result<Vec<_>>>()?;

    update_names(tx, [&mut workspace]).await?;

    let considered = tx.for_bootstrap(workspace.as_deref(), &leave_out, CONSIDERED).await?;
    let mut best = all_faded(tx, considered).await?;
    best.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
    let ids: Vec<MemoryId> =
        best.iter().take(limits::RECALL_ITEMS as usize).map(|memory| memory.id).collect();
    let mut read = tx.openings(&ids, CHARS_READ).await?;
    // Review may have been taken back between the two reads.
    read.retain(|memory| memory.review == Review::Reviewed && memory.is_current());
    let items = all_faded(tx, read).await?.into_iter().map(item).collect();

    let frame = tokens::count(OPENING) + tokens::count(CLOSING);
    let packed = context::pack(
        items,
        budget.saturating_sub(frame),
        (budget / 4).clamp(TOKENS_EACH.0, TOKENS_EACH.1),
    );
    let (context, tokens_used) = match packed.items.is_empty() {
        true => (String::new(), 0),
        false => ([OPENING, &packed.context, CLOSING].concat(), packed.tokens + frame),
    };
    let awaiting_review = tx.count_awaiting_review().await?;
    let wants_notes = match request.platform {
        Some(platform) => {
            tx.capture_policy().await?.asks_for_notes(&platform)
                && tx.capture_preferences().await?.notes
        }
        None => false,
    };
    let event = NewEvent::new("memory.bootstrap").in_space(tx.space());
    tx.record(event.listing(packed.items.iter().map(|item| (item.id, item.revision))));
    Ok(Bootstrap { context, tokens_used, items: packed.items, awaiting_review, wants_notes })
}

fn standing(memory: &Memory) -> impl Iterator<Item = (&'static str, f32)> {
    let guides_work = matches!(memory.kind.as_str(), "preference" | "decision" | "procedural");
    let reasons = [
        (memory.status == Status::Canonical, ("canonical", 3.0)),
        (memory.workspace.is_some(), ("belongs to the workspace", 0.5)),
        (guides_work, ("guides how work is done", 0.4)),
    ];
    reasons.into_iter().filter_map(|(holds, reason)| holds.then_some(reason))
}

fn worth(memory: &Memory) -> f32 {
    standing(memory).map(|(_, points)| points).sum::<f32>()
        + memory.salience
        + memory.confidence / 2.0
}

fn item(memory: Memory) -> RecallItem {
    let whole = memory.text_with_observations();
    RecallItem {
        score: worth(&memory),
        similarity: None,
        text: whole.chars().take(CHARS_READ as usize).collect(),
        why: ["reviewed"]
            .into_iter()
            .chain(standing(&memory).map(|(why, _)| why))
            .map(Into::into)
            .collect(),
        id: memory.id,
        revision: memory.revision,
        citation: 0,
        title: memory.title,
        domain: None,
        origin: None,
        heading: Vec::new(),
        signals: None,
        kind: memory.kind,
        review: memory.review,
        status: memory.status,
        workspace: memory.workspace,
        observed_at: memory.observed_at,
        utc_offset: memory.utc_offset,
        valid_until: None,
        duplicates: Vec::new(),
        related: None,
    }
}
