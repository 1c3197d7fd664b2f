//! Export, and the import that restores one.

use std::collections::HashSet;

use cairn_core::{
    Caller, ChangeId, Error, MemoryId, Result, SourceId, TraceId,
    audit::NewEvent,
    export::{ExportPage, ExportedMember, ExportedMemory, Imported, SCHEMA_VERSION},
    input, limits,
    memory::{Memory, Review},
    source::SourceState,
    space::{Locator, SpaceName},
};
use cairn_policy::Action;
use cairn_store::{SourceContext, SpaceTx, Tx};
use chrono::Utc;
use serde_json::json;
use uuid::Uuid;

use crate::{Memories, graph, index, off_thread, quota, revising::Revising, tags};

const DEFAULT_LIMIT: u32 = 200;
const REVISIONS_PER_READ: u32 = 8;

impl Memories {
    /// Oldest first. Writes made meanwhile cause neither gaps nor repeats in later pages.
    pub async fn export(
        &self,
        caller: &Caller,
        space: &SpaceName,
        offset: Option<i64>,
        limit: Option<u32>,
    ) -> Result<ExportPage> {
        let offset = input::within("offset", offset.unwrap_or(0), 0..=i64::MAX)?;
        let limit = input::within("limit", limit.unwrap_or(DEFAULT_LIMIT), 1..=limits::PAGE_ITEMS)?;
        let mut tx = self.open(caller, Locator::Own(space), Action::Inspect).await?;
        let mut page = ExportPage {
            schema_version: SCHEMA_VERSION,
            generated_at: Utc::now(),
            member: own_member(&mut tx).await?,
            memories: Vec::new(),
            sources: Vec::new(),
            traces: Vec::new(),
            former_workspaces: if offset == 0 { tx.former_workspaces().await? } else { Vec::new() },
            tag_corrections: if offset == 0 { tx.tag_corrections().await? } else { Vec::new() },
            next_offset: None,
        };
        let open = tx.open_proposals().await?;
        let (mut last, mut bytes) = (offset, 0);
        for (count, placed) in tx.placed_after(offset, limit + 1).await?.into_iter().enumerate() {
            if count == limit as usize || bytes > limits::EXPORT_PAGE_BYTES {
                page.next_offset = Some(last);
                break;
            }
            last = placed.position;
            if placed.kind == "traces"
                && let Some(trace) = tx.trace(TraceId(placed.id)).await?
            {
                bytes += json!(trace).to_string().len();
                page.traces.push(trace);
            } else if placed.kind == "sources"
                && let Some(mut source) = tx.source(SourceId(placed.id)).await?
            {
                if source.retained {
                    source.messages = self.unseal(&mut tx, source.id).await?;
                }
                bytes += json!(source).to_string().len();
                page.sources.push(source);
            } else if let Some(memory) = tx.memory(MemoryId(placed.id)).await? {
                let revisions = history(&mut tx, &memory).await?;
                let links = tx.links_to_earlier(memory.id, placed.position).await?;
                let about_it = open
                    .iter()
                    .filter(|one| one.memory_id == memory.id || one.rival_id == Some(memory.id));
                let exported = ExportedMemory {
                    proposals: about_it.cloned().collect(),
                    corrections: tx.corrections(memory.id).await?,
                    memory,
                    revisions,
                    links,
                };
                bytes += json!(exported).to_string().len();
                page.memories.push(exported);
            }
        }
        let event = NewEvent::new("memory.export").in_space(tx.space());
        tx.record(
            event.with(json!({ "memories": page.memories.len(), "sources": page.sources.len() })),
        )
        .await?;
        tx.commit().await?;
        Ok(page)
    }

    /// Restores a page, all of it or none. Ids are kept, so importing it again adds nothing.
    pub async fn import(
        &self,
        caller: &Caller,
        space: &SpaceName,
        page: ExportPage,
    ) -> Result<Imported> {
        let mut space = self.lock(caller, Locator::Own(space), Action::Review).await?;
        let email = own_member(&mut space.tx).await?.email;
        let mut page = page.checked(&email, space.author.at)?;
        let imported = keep_what_is_new(&mut space.tx, &mut page).await?;
        let ExportPage { memories, sources, traces, former_workspaces, tag_corrections, .. } = page;
        for trace in traces {
            space.tx.insert_trace(&trace).await?;
            quota::enforce(space.tx.charge(&[], trace.bytes()).await?)?;
        }
        for former in former_workspaces {
            if !space.tx.has_workspace(&former.from).await? {
                space.tx.note_former_workspace(&former, ChangeId::generate()).await?;
            }
        }
        for correction in tag_corrections {
            tags::correct(&mut space.tx, correction)
                .await
                .map_err(|error| error.within("tag_corrections"))?;
        }
        for mut source in sources {
            let messages = source.messages.take();
            source.retained = messages.is_some();
            if source.state == SourceState::Pending && !source.retained {
                source.state = SourceState::Withdrawn;
            }
            self.add_source(&mut space, &source, messages.as_deref(), &SourceContext::default())
                .await?;
        }
        restore(&mut space, memories).await?;
        let event = space.event(["memory.import"; 2]).with(json!(imported));
        space.tx.record(event).await?;
        self.commit(space).await?;
        Ok(imported)
    }
}

/// Drops from a page what is here already or was erased here, and counts each.
async fn keep_what_is_new(tx: &mut SpaceTx, page: &mut ExportPage) -> Result<Imported> {
    let linked = |item: &ExportedMemory| -> Vec<Uuid> {
        let ends = item.links.iter().flat_map(|link| [link.from_id, link.to_id]);
        ends.filter(|end| *end != item.memory.id).map(|end| end.0).collect()
    };
    // What came from an erased source or memory is as erased as that is.
    let origins = |item: &ExportedMemory| -> Vec<Uuid> {
        let derived_from =
            item.links.iter().filter(|link| link.is_provenance()).map(|link| link.to_id.0);
        derived_from.chain(item.memory.source_id.map(|id| id.0)).chain([item.memory.id.0]).collect()
    };
    let named = page.memories.iter().flat_map(|item| [linked(item), origins(item)].concat());
    let named = named.chain(page.traces.iter().map(|trace| trace.id.0));
    let ids: Vec<Uuid> = named.chain(page.sources.iter().map(|source| source.id.0)).collect();
    let mut erased: HashSet<Uuid> = tx.erased_among(&ids).await?.into_iter().collect();
    let mut present: HashSet<Uuid> = tx.present_among(&ids).await?.into_iter().collect();

    let (mut imported, mut passed_over, mut in_order) = (Imported::default(), Vec::new(), true);
    let mut is_new = |id: Uuid, origins: &[Uuid], linked: &[Uuid]| {
        if present.contains(&id) {
            imported.present += 1;
            return false;
        }
        if origins.iter().any(|origin| erased.contains(origin)) {
            passed_over.push(id);
            erased.insert(id);
            return false;
        }
        in_order &= linked.iter().all(|end| present.contains(end) || erased.contains(end));
        present.insert(id)
    };
    page.sources.retain(|source| is_new(source.id.0, &[source.id.0], &[]));
    page.traces.retain(|trace| is_new(trace.id.0, &[trace.id.0], &[]));
    page.memories.retain(|item| is_new(item.memory.id.0, &origins(item), &linked(item)));
    if !in_order {
        let message = "this page links to memories of an earlier one; import the pages in order";
        return Err(Error::conflict("page_out_of_order", message));
    }
    if !passed_over.is_empty() {
        tx.bury(&passed_over).await?;
    }
    Ok(Imported {
        memories: page.memories.len(),
        sources: page.sources.len(),
        traces: page.traces.len(),
        erased: passed_over.len(),
        ..imported
    })
}

async fn own_member(tx: &mut Tx) -> Result<ExportedMember> {
    let id = tx.caller().require_member()?.member;
    Ok(ExportedMember { id, email: tx.member(id).await?.ok_or(Error::NotFound("member"))?.email })
}

/// The earlier revisions, oldest first: as many of the latest as a page has room for.
async fn history(tx: &mut SpaceTx, memory: &Memory) -> Result<Vec<Memory>> {
    let (mut revisions, mut bytes): (Vec<Memory>, usize) = (Vec::new(), 0);
    let mut before = memory.revision;
    while before > 1 {
        let earlier = tx.revisions(memory.id, before, REVISIONS_PER_READ, true).await?;
        before = earlier.last().map_or(1, |oldest| oldest.revision);
        for revision in earlier {
            bytes += json!(revision).to_string().len();
            if bytes > limits::EXPORT_PAGE_BYTES {
                before = 1;
                break;
            }
            revisions.push(revision);
        }
    }
    revisions.reverse();
    Ok(revisions)
}

/// Goes through each memory's revisions in order, so that its past is searchable as it was.
async fn restore(space: &mut Revising, items: Vec<ExportedMemory>) -> Result<()> {
    let oldest: Vec<Memory> =
        items.iter().map(|item| item.revisions.first().unwrap_or(&item.memory).clone()).collect();
    let (oldest, passages) = off_thread(move || {
        let passages: Vec<_> = oldest.iter().flat_map(index::analyse).collect();
        Ok((oldest, passages))
    })
    .await?;
    space.insert(&oldest, &passages).await?;

    let (mut links, mut proposals) = (Vec::new(), Vec::new());
    for item in items {
        let later = item.revisions.iter().skip(1).chain([&item.memory]);
        for (before, after) in item.revisions.iter().zip(later) {
            space.replace(before, after).await?;
        }
        if item.memory.review == Review::Rejected {
            space.note_rejection(&item.memory).await?;
        }
        if !item.corrections.is_empty() {
            graph::restore_corrections(&mut space.tx, item.memory.id, item.corrections).await?;
        }
        links.extend(item.links);
        proposals.extend(item.proposals);
    }
    for proposal in proposals {
        let ends: Vec<Uuid> =
            [proposal.memory_id].iter().chain(&proposal.rival_id).map(|id| id.0).collect();
        if space.tx.present_among(&ends).await?.len() == ends.len() {
            space.tx.propose(&proposal).await?;
        }
    }
    space.tx.insert_links(&links).await
}
