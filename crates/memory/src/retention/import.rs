//! The import that restores an export.

use std::collections::HashSet;

use cairn_core::{
    Caller, ChangeId, Error, Result,
    export::{ExportPage, ExportedMemory, Imported},
    memory::Memory,
    source::SourceState,
    space::SpaceName,
};
use cairn_policy::Action;
use cairn_store::{SourceContext, SpaceTx};
use serde_json::json;
use uuid::Uuid;

use super::export::{Exports, own_member};
use crate::{
    graph::restore_corrections,
    intake::seal,
    memories::correct_tag,
    space::{Access, Prepared, Writing, off_thread},
};

impl Exports {
    /// Restores a page, all of it or none. Ids are kept, so importing it again adds nothing.
    pub async fn import(
        &self,
        caller: &Caller,
        space: &SpaceName,
        page: ExportPage,
    ) -> Result<Imported> {
        self.spaces
            .write(caller, Access::own(space, Action::Review), async |space| {
                space.tx.work_in_bulk();
                let email = own_member(space.tx).await?.email;
                let mut page = page.checked(&email, space.author.at)?;
                let imported = keep_what_is_new(space.tx, &mut page).await?;
                let ExportPage {
                    memories,
                    sources,
                    traces,
                    former_workspaces,
                    tag_corrections,
                    ..
                } = page;
                for trace in traces {
                    space.tx.insert_trace(&trace).await?;
                    space.charge(trace.bytes()).await?;
                }
                for former in former_workspaces {
                    if !space.tx.has_workspace(&former.from).await? {
                        space.tx.note_former_workspace(&former, ChangeId::generate()).await?;
                    }
                }
                for correction in tag_corrections {
                    correct_tag(space.tx, correction)
                        .await
                        .map_err(|error| error.within("tag_corrections"))?;
                }
                for mut source in sources {
                    let messages = source.messages.take();
                    source.retained = messages.is_some();
                    if source.state == SourceState::Pending && !source.retained {
                        source.state = SourceState::Withdrawn;
                    }
                    seal(
                        &self.keyring,
                        space,
                        &source,
                        messages.as_deref(),
                        &SourceContext::default(),
                    )
                    .await?;
                }
                restore(space, memories).await?;
                let event = space.event("memory.import").with(json!(imported));
                space.tx.record(event);
                Ok(imported)
            })
            .await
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

/// Goes through each memory's revisions in order, so that its past is searchable as it was.
async fn restore(space: &mut Writing<'_>, items: Vec<ExportedMemory>) -> Result<()> {
    let oldest: Vec<Memory> =
        items.iter().map(|item| item.revisions.first().unwrap_or(&item.memory).clone()).collect();
    space.import(off_thread(move || Ok(Prepared::as_they_are(oldest))).await?).await?;
    for item in &items {
        for (place, before) in item.revisions.iter().enumerate() {
            space
                .import_revision(before, item.revisions.get(place + 1).unwrap_or(&item.memory))
                .await?;
        }
    }
    space.settle().await?;

    let (mut links, mut proposals) = (Vec::new(), Vec::new());
    for item in items {
        if !item.corrections.is_empty() {
            restore_corrections(space.tx, item.memory.id, item.corrections).await?;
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
