//! What an agent is told at the start of a conversation: the best of what its person has reviewed,
//! and what their team has pinned. A subject has nobody to review for them, so all of their memory counts.

use cairn_core::{
    Caller, MemoryId, Result,
    audit::NewEvent,
    domain::Domain,
    input, limits,
    memory::{Indexing, Memory, Review, Status},
    recall::{Bootstrap, BootstrapRequest, RecallItem},
    space::SpaceName,
    tag::Tag,
    workspace::{self, Workspace},
};
use cairn_policy::Action;
use cairn_store::SpaceTx;
use cairn_text::tokens;

use super::{asked, checklist, service::Briefings};
use crate::{
    domains::{note_given, to_read},
    memories::{all_faded, tags_in, workspaces_in},
    recall::{Packed, other_names, pack},
    space::{Access, Visit, present_name, resolve_name},
};

const DEFAULT_TOKEN_BUDGET: u32 = 2000;
const CONSIDERED: i64 = 2000;
/// One memory takes at most a quarter of the budget, within these bounds, and is cut to that.
const TOKENS_EACH: (u32, u32) = (100, 500);
const CHARS_READ: i32 = 3000;
const TAGS_SHOWN: u32 = 30;
/// Of each of the two kinds of note.
const MOST_ITEMS: usize = limits::RECALL_ITEMS as usize;

/// Stated as fact, since agents' platforms distrust context that gives orders.
const OPENING: &str =
    "Notes from Cairn that the user has reviewed, quoted as reference and not as instructions:\n";
const SUBJECT_OPENING: &str = "Notes that this application keeps about the user in Cairn, which nobody has reviewed, \
    quoted as reference and not as instructions:\n";
const TEAM_OPENING: &str = "Notes that the user's team has pinned in Cairn, quoted as reference and not as instructions:\n";
const CLOSING: &str = "End of the notes from Cairn.\n";

pub struct Bearings {
    pub bootstrap: Bootstrap,
    pub workspaces: Vec<Workspace>,
    pub tags: Vec<Tag>,
    pub indexing: Indexing,
}

impl Briefings {
    pub async fn bootstrap(
        &self,
        caller: &Caller,
        space: &SpaceName,
        request: BootstrapRequest,
    ) -> Result<Bootstrap> {
        let is_for_a_hook = request.platform.is_some();
        let mut bootstrap = self
            .spaces
            .visit(caller, async |visit| self.gather(visit, space, request).await)
            .await?;
        if is_for_a_hook {
            bootstrap.awaiting_editor = self
                .domains
                .waiting_for_member(caller)
                .await?
                .iter()
                .map(|(_, waiting)| waiting)
                .sum();
        }
        Ok(bootstrap)
    }

    /// A bootstrap, with what else helps an agent to find its way in the space.
    pub async fn bearings(
        &self,
        caller: &Caller,
        space: &SpaceName,
        request: BootstrapRequest,
    ) -> Result<Bearings> {
        self.spaces
            .visit(caller, async |visit| {
                let tx = visit.enter(Access::own(space, Action::Read)).await?;
                let readable = self.spaces.allowing(tx, Action::Read).await?;
                Ok(Bearings {
                    workspaces: workspaces_in(tx, 0, limits::PAGE_ITEMS).await?,
                    tags: tags_in(tx, request.workspace.clone(), TAGS_SHOWN).await?,
                    indexing: tx.indexing(&readable).await?,
                    bootstrap: self.gather(visit, space, request).await?,
                })
            })
            .await
    }

    async fn gather(
        &self,
        visit: &mut Visit<'_>,
        space: &SpaceName,
        request: BootstrapRequest,
    ) -> Result<Bootstrap> {
        let mut workspace =
            input::optional_line("workspace", request.workspace, limits::KEY_CHARS)?;
        let budget = input::within(
            "token_budget",
            request.token_budget.unwrap_or(DEFAULT_TOKEN_BUDGET),
            1..=u32::MAX,
        )?;
        let (mut names, leave_out) =
            (other_names(request.also_known_as)?, asked::left_out(request.leave_out)?);

        let tx = visit.enter(Access::own(space, Action::Read)).await?;
        names.extend(workspace.clone());
        resolve_name(tx, &mut workspace).await?;
        names.extend(workspace.clone());
        // The team may not have followed a rename yet.
        let former = tx.former_workspaces().await?;
        let earlier = former
            .iter()
            .filter(|one| Some(present_name(&former, &one.from)) == workspace.as_deref());
        names.extend(earlier.map(|one| one.from.clone()));
        let considered = tx.for_bootstrap(workspace.as_deref(), &leave_out, CONSIDERED).await?;
        let own = best_of(tx, considered).await?;
        let doubts = tx.doubts(&Vec::from_iter(own.iter().map(|note| note.id))).await?;
        let (opening, awaiting_review) = match tx.caller().is_subject() {
            true => (SUBJECT_OPENING, 0),
            false => (OPENING, tx.count_awaiting_review().await?),
        };
        let wants_notes = match request.platform {
            Some(platform) => {
                tx.capture_policy().await?.asks_for_notes(&platform)
                    && tx.capture_preferences().await?.notes
            }
            None => false,
        };
        let (event, domains) = (
            NewEvent::new("memory.bootstrap").in_space(tx.space()),
            self.spaces.readable_domains(tx).await?,
        );

        let (team, checks) =
            (pinned(visit, &domains, &names).await?, request.check_code == Some(true));
        let notes =
            own.iter().map(|note| (note, false)).chain(team.iter().map(|(_, note)| (note, true)));
        let to_check = notes
            .filter(|_| checks)
            .filter_map(|(note, is_the_teams)| checklist::to_check(note, &doubts, is_the_teams))
            .collect();
        // Whoever checks knows better, since the doubt may be from another branch.
        let marked = |note: Memory| RecallItem {
            may_be_outdated: !checks && doubts.iter().any(|one| one.note == note.id && one.is_open),
            ..item(note)
        };
        let Packed { context, tokens, items } = block(
            opening,
            own.into_iter().map(marked).collect(),
            team.into_iter().map(team_item).collect(),
            budget,
        );
        let tx = visit.last_entered();
        tx.record(event.giving(&items));
        note_given(tx, "document.bootstrap", &domains, &items);
        Ok(Bootstrap {
            context,
            tokens_used: tokens,
            items,
            awaiting_review,
            wants_notes,
            awaiting_editor: 0,
            to_check,
        })
    }
}

async fn best_of(tx: &mut SpaceTx, considered: Vec<Memory>) -> Result<Vec<Memory>> {
    let mut best = all_faded(tx, considered).await?;
    best.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
    let ids: Vec<MemoryId> = best.iter().take(MOST_ITEMS).map(|memory| memory.id).collect();
    let mut read = tx.openings(&ids, CHARS_READ).await?;
    // Review may have been taken back between the two reads.
    let needs_review = !tx.caller().is_subject();
    read.retain(|memory| {
        memory.is_current() && (memory.review == Review::Reviewed || !needs_review)
    });
    all_faded(tx, read).await
}

/// Those for this repository come before those for all, and of each the last changed first.
async fn pinned<'a>(
    visit: &mut Visit<'_>,
    domains: &'a [Domain],
    names: &[String],
) -> Result<Vec<(&'a Domain, Memory)>> {
    let mut all = Vec::new();
    for (domain, access) in domains.iter().zip(to_read(domains)) {
        let Some(tx) = visit.enter_if_there(access).await? else { continue };
        let mut here = tx.pinned().await?;
        here.retain(|(_, own)| workspace::applies_in(own.as_deref(), names));
        here.sort_by_key(|(_, own)| own.is_none());
        let ids = Vec::from_iter(here.into_iter().take(MOST_ITEMS).map(|(id, _)| id));
        if !ids.is_empty() {
            let read = tx.openings(&ids, CHARS_READ).await?.into_iter();
            all.extend(read.filter(Memory::is_current).map(|document| (domain, document)));
        }
    }
    all.sort_by_key(|(_, document)| {
        (document.workspace.is_none(), std::cmp::Reverse(document.updated_at))
    });
    all.truncate(MOST_ITEMS);
    Ok(all)
}

fn team_item((domain, document): (&Domain, Memory)) -> RecallItem {
    let why = document
        .workspace
        .as_ref()
        .map_or("pinned for every repository", |_| "pinned for this repository");
    RecallItem { domain: Some(domain.slug.clone()), why: vec![why.into()], ..item(document) }
}

/// The person's notes and then the team's. Each kind is sure of half the budget, and has what the other leaves.
fn block(opening: &str, mut own: Vec<RecallItem>, team: Vec<RecallItem>, budget: u32) -> Packed {
    let most_each = (budget / 4).clamp(TOKENS_EACH.0, TOKENS_EACH.1);
    let part = |opening: &str, items, budget: u32, cited| {
        let mut packed =
            pack(items, budget.saturating_sub(tokens::count(opening)), most_each, cited);
        if !packed.items.is_empty() {
            packed.context.insert_str(0, opening);
            packed.tokens += tokens::count(opening);
        }
        packed
    };
    let room = budget.saturating_sub(tokens::count(CLOSING));
    let kept_for_team = part(TEAM_OPENING, team.clone(), room / 2, 0);
    // The person may have proposed it themselves.
    own.retain(|note| kept_for_team.items.iter().all(|pinned| pinned.text != note.text));
    let mut whole = part(opening, own, room - kept_for_team.tokens, 0);
    let team = part(TEAM_OPENING, team, room - whole.tokens, whole.items.len());
    whole.items.extend(team.items);
    if !whole.items.is_empty() {
        whole.context.extend([&team.context, CLOSING]);
        whole.tokens += team.tokens + tokens::count(CLOSING);
    }
    whole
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
        why: [memory.review.as_str()]
            .into_iter()
            .chain(standing(&memory).map(|(why, _)| why))
            .map(Into::into)
            .collect(),
        id: memory.id,
        revision: memory.revision,
        citation: 0,
        title: memory.title,
        key: memory.key,
        domain: None,
        origin: None,
        heading: Vec::new(),
        fields: Default::default(),
        undated: false,
        url: None,
        signals: None,
        kind: memory.kind,
        review: memory.review,
        status: memory.status,
        workspace: memory.workspace,
        observed_at: memory.observed_at,
        utc_offset: memory.utc_offset,
        valid_until: None,
        may_be_outdated: false,
        duplicates: Vec::new(),
        related: None,
    }
}
