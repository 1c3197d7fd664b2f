//! Export.

use std::{collections::VecDeque, sync::Arc};

use cairn_core::{
    Caller, Error, MemberId, MemoryId, Result, SourceId, TraceId,
    audit::NewEvent,
    export::{ExportPage, ExportedDomain, ExportedMember, ExportedMemory, SCHEMA_VERSION},
    hosting::Subject,
    input, limits,
    memory::Memory,
    space::{Locator, SpaceName},
};
use cairn_keys::Keyring;
use cairn_policy::Action;
use cairn_store::{SpaceTx, Tx};
use chrono::Utc;
use serde::Serialize;
use serde_json::json;

use crate::{
    intake::unseal,
    space::{Access, Contents, Spaces},
};

const DEFAULT_LIMIT: u32 = 200;
const REVISIONS_PER_READ: u32 = 8;

/// Where a page begins. It travels as one number, with the revision in its upper half.
#[derive(Clone, Copy)]
struct Offset {
    /// Of the last item that has been given.
    position: i64,
    /// If not 0, that item is a memory whose revisions below this one are still to come.
    revision: i32,
}

impl Offset {
    fn read(offset: i64) -> Self {
        Self { position: offset & i64::from(u32::MAX), revision: (offset >> 32) as i32 }
    }

    fn number(self) -> i64 {
        i64::from(self.revision) << 32 | self.position
    }
}

/// Writes a member's memory or a domain out in pages, and reads such pages back.
pub struct Exports {
    pub(super) spaces: Spaces,
    pub(super) keyring: Arc<Keyring>,
}

impl Exports {
    pub(crate) fn new(spaces: Spaces, keyring: Arc<Keyring>) -> Self {
        Self { spaces, keyring }
    }

    pub async fn export_subject(
        &self,
        caller: &Caller,
        name: &str,
        offset: Option<i64>,
        limit: Option<u32>,
    ) -> Result<ExportPage> {
        self.spaces.require_of_organization(caller, Action::Host)?;
        self.export(caller, Locator::Subject(&Subject::checked_name(name)?), offset, limit).await
    }

    /// Oldest first. Writes made meanwhile cause neither gaps nor repeats in later pages.
    pub async fn export(
        &self,
        caller: &Caller,
        at: Locator<'_>,
        offset: Option<i64>,
        limit: Option<u32>,
    ) -> Result<ExportPage> {
        let offset = Offset::read(input::within("offset", offset.unwrap_or(0), 0..=i64::MAX)?);
        let limit = input::within("limit", limit.unwrap_or(DEFAULT_LIMIT), 1..=limits::PAGE_ITEMS)?;
        self.spaces
            .read(caller, Access::to_oversee(at), async |tx| {
                let mut page = self.empty_page(tx, at, offset.number() == 0).await?;
                let next = match offset.revision {
                    0 => self.add_items(tx, &mut page, offset.position, limit).await?,
                    _ => Some(add_earlier_revisions(tx, &mut page, offset).await?),
                };
                let event =
                    NewEvent::new(Contents::of(tx).either("memory.export", "document.export"));
                let counts =
                    json!({ "memories": page.memories.len(), "sources": page.sources.len() });
                let event = event.in_space(tx.space()).with(counts);
                tx.record(event);
                Ok(ExportPage { next_offset: next.map(Offset::number), ..page })
            })
            .await
    }

    async fn empty_page(
        &self,
        tx: &mut SpaceTx,
        at: Locator<'_>,
        is_first: bool,
    ) -> Result<ExportPage> {
        let (id, caller) = (tx.space(), tx.caller().clone());
        let mut page = ExportPage {
            schema_version: SCHEMA_VERSION,
            generated_at: Utc::now(),
            member: match at {
                Locator::Subject(_) => ExportedMember { id: MemberId(id.0), email: String::new() },
                _ => own_member(tx).await?,
            },
            subject: None,
            space: None,
            domain: None,
            memories: Vec::new(),
            sources: Vec::new(),
            traces: Vec::new(),
            earlier_revisions: Vec::new(),
            other_spaces: Vec::new(),
            connections: Vec::new(),
            former_workspaces: Vec::new(),
            tag_corrections: Vec::new(),
            next_offset: None,
        };
        if let Locator::Own(name) = at {
            page.space = Some(name.as_meant_by(&caller));
        } else if let Locator::Subject(name) = at {
            // A member can take it into what the same agent keeps about them.
            let agent = tx.as_runtime_memory().await?.agent;
            (page.subject, page.space) = (Some(name.into()), Some(SpaceName::Runtime(Some(agent))));
        } else {
            let domain = tx
                .domains(caller.require_member()?, Some(id))
                .await?
                .pop()
                .ok_or(at.not_found())?
                .domain;
            let shows_grants = is_first && self.spaces.allows_here(tx, Action::Inspect)?;
            let grants = if shows_grants { tx.grants(id).await? } else { Vec::new() };
            page.domain = Some(ExportedDomain { domain, grants });
        }
        if is_first {
            page.connections = tx.connections(None).await?;
            page.former_workspaces = tx.former_workspaces().await?;
            page.tag_corrections = tx.tag_corrections().await?;
        }
        if is_first && page.space == Some(SpaceName::Private) {
            let agents = tx.agents_with_memory().await?;
            page.other_spaces =
                agents.into_iter().map(|agent| SpaceName::Runtime(Some(agent))).collect();
        }
        Ok(page)
    }

    /// Fills the page with what follows a position, and returns where the next one begins.
    async fn add_items(
        &self,
        tx: &mut SpaceTx,
        page: &mut ExportPage,
        after: i64,
        limit: u32,
    ) -> Result<Option<Offset>> {
        let open = tx.every_open_proposal().await?;
        let (mut last, mut bytes) = (Offset { position: after, revision: 0 }, size_of_json(page));
        for (count, placed) in tx.placed_after(after, limit + 1).await?.into_iter().enumerate() {
            if count == limit as usize || last.revision > 0 {
                return Ok(Some(last));
            }
            // However large an item is, a page takes one.
            let mut fits = |size: usize| {
                bytes += size;
                count == 0 || bytes <= limits::EXPORT_PAGE_BYTES
            };
            if placed.kind == "traces"
                && let Some(trace) = tx.trace(TraceId(placed.id)).await?
            {
                if !fits(size_of_json(&trace)) {
                    return Ok(Some(last));
                }
                page.traces.push(trace);
            } else if placed.kind == "sources"
                && let Some(mut source) = tx.source(SourceId(placed.id)).await?
            {
                if source.retained {
                    source.messages = unseal(&self.keyring, tx, source.id).await?;
                }
                if !fits(size_of_json(&source)) {
                    return Ok(Some(last));
                }
                page.sources.push(source);
            } else if let Some(memory) = tx.memory(MemoryId(placed.id)).await? {
                let (revisions, left_below) = history(tx, memory.id, memory.revision).await?;
                let about_it = open
                    .iter()
                    .filter(|one| one.memory_id == memory.id || one.rival_id == Some(memory.id));
                let exported = ExportedMemory {
                    proposals: about_it.cloned().collect(),
                    corrections: tx.corrections(memory.id).await?,
                    links: tx.links_to_earlier(memory.id, placed.position).await?,
                    memory,
                    revisions,
                };
                if !fits(size_of_json(&exported)) {
                    return Ok(Some(last));
                }
                page.memories.push(exported);
                last.revision = left_below;
            }
            last.position = placed.position;
        }
        Ok((last.revision > 0).then_some(last))
    }
}

async fn add_earlier_revisions(
    tx: &mut SpaceTx,
    page: &mut ExportPage,
    from: Offset,
) -> Result<Offset> {
    let mut next = Offset { revision: 0, ..from };
    // It may have been erased since the page before.
    if let Some(placed) = tx.placed_after(from.position - 1, 1).await?.pop()
        && placed.position == from.position
    {
        (page.earlier_revisions, next.revision) =
            history(tx, MemoryId(placed.id), from.revision).await?;
    }
    Ok(next)
}

fn size_of_json(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

pub(super) async fn own_member(tx: &mut Tx) -> Result<ExportedMember> {
    let id = tx.caller().require_member()?.member;
    Ok(ExportedMember { id, email: tx.member(id).await?.ok_or(Error::NotFound("member"))?.email })
}

/// As many of the latest revisions below one as a page has room for, oldest first. With them comes
/// the revision below which more are left, or 0.
async fn history(tx: &mut SpaceTx, id: MemoryId, mut below: i32) -> Result<(Vec<Memory>, i32)> {
    let (mut revisions, mut bytes) = (VecDeque::new(), 0);
    while below > 1 {
        let earlier = tx.revisions(id, below, REVISIONS_PER_READ, true).await?;
        if earlier.is_empty() {
            break;
        }
        for revision in earlier {
            bytes += size_of_json(&revision);
            if bytes > limits::EXPORT_PAGE_BYTES && !revisions.is_empty() {
                return Ok((revisions.into(), below));
            }
            below = revision.revision;
            revisions.push_front(revision);
        }
    }
    Ok((revisions.into(), 0))
}
