//! Export.

use std::sync::Arc;

use cairn_core::{
    Caller, Error, MemoryId, Result, SourceId, TraceId,
    audit::NewEvent,
    export::{ExportPage, ExportedMember, ExportedMemory, SCHEMA_VERSION},
    input, limits,
    memory::Memory,
    space::SpaceName,
};
use cairn_keys::Keyring;
use cairn_policy::Action;
use cairn_store::{SpaceTx, Tx};
use chrono::Utc;
use serde_json::json;

use crate::{
    intake::unseal,
    space::{Access, Spaces},
};

const DEFAULT_LIMIT: u32 = 200;
const REVISIONS_PER_READ: u32 = 8;

/// Writes a member's memory out in pages, and reads such pages back.
pub struct Exports {
    pub(super) spaces: Spaces,
    pub(super) keyring: Arc<Keyring>,
}

impl Exports {
    pub(crate) fn new(spaces: Spaces, keyring: Arc<Keyring>) -> Self {
        Self { spaces, keyring }
    }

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
        self.spaces
            .read(caller, Access::own(space, Action::Inspect), async |tx| {
                let mut page = ExportPage {
                    schema_version: SCHEMA_VERSION,
                    generated_at: Utc::now(),
                    member: own_member(tx).await?,
                    memories: Vec::new(),
                    sources: Vec::new(),
                    traces: Vec::new(),
                    former_workspaces: if offset == 0 {
                        tx.former_workspaces().await?
                    } else {
                        Vec::new()
                    },
                    tag_corrections: if offset == 0 {
                        tx.tag_corrections().await?
                    } else {
                        Vec::new()
                    },
                    next_offset: None,
                };
                let open = tx.open_proposals(i64::MAX).await?;
                let (mut last, mut bytes) = (offset, 0);
                for (count, placed) in
                    tx.placed_after(offset, limit + 1).await?.into_iter().enumerate()
                {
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
                            source.messages = unseal(&self.keyring, tx, source.id).await?;
                        }
                        bytes += json!(source).to_string().len();
                        page.sources.push(source);
                    } else if let Some(memory) = tx.memory(MemoryId(placed.id)).await? {
                        let revisions = history(tx, &memory).await?;
                        let links = tx.links_to_earlier(memory.id, placed.position).await?;
                        let about_it = open.iter().filter(|one| {
                            one.memory_id == memory.id || one.rival_id == Some(memory.id)
                        });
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
                tx.record(event.with(
                    json!({ "memories": page.memories.len(), "sources": page.sources.len() }),
                ));
                Ok(page)
            })
            .await
    }
}

pub(super) async fn own_member(tx: &mut Tx) -> Result<ExportedMember> {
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
