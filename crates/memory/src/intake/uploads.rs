//! Files that are brought once. What they give is the uploader's to edit.

use std::{collections::HashSet, sync::Arc};

use cairn_connectors::files::{self, Converter};
use cairn_core::{
    Caller, Error, MemberId, OrgId, Result,
    domain::fields,
    file::{FileKind, Upload, Uploaded},
    input, limits,
    memory::Memory,
    space::{Locator, SpaceName},
    turns::Turns,
};
use cairn_policy::Action;

use super::drafts::{Destination, Draft};
use crate::space::{Access, Contents, Spaces, Writing, update_names};

/// Reads files into memories or documents.
pub struct Uploads {
    spaces: Spaces,
    converter: Arc<Converter>,
    /// Reading a file takes a core, so a member's go one at a time.
    reading: Turns<(OrgId, Option<MemberId>)>,
}

impl Uploads {
    pub(crate) fn new(spaces: Spaces, converter: Arc<Converter>) -> Self {
        Self { spaces, converter, reading: Turns::new("this member", 1) }
    }

    /// Stores all that can be used, and none of it twice. A file of which nothing can be is refused.
    pub async fn upload(&self, caller: &Caller, file: Upload, bytes: Vec<u8>) -> Result<Uploaded> {
        let at = Locator::either(&SpaceName::Usual, file.domain.as_deref());
        let workspace = input::optional_line("workspace", file.workspace, limits::KEY_CHARS)?;
        // Asked first, so that no file is read for someone who may not store it.
        let destination = self
            .spaces
            .read(caller, Access::new(at, Action::Write), async |tx| {
                Destination::new(tx, workspace)
            })
            .await?;
        let name = input::line("name", &file.name, limits::ORIGIN_CHARS)?;
        let _turn = self.reading.wait((caller.org, caller.member())).await?;
        let checked = destination
            .check(&name, files::read(&self.converter, &name, bytes, file.dates).await)
            .await?;
        let Some(mut drafts) = checked.usable.filter(|drafts| !drafts.is_empty()) else {
            let first = checked.skipped.into_iter().next().unwrap_or_default();
            return Err(Error::invalid(
                first.line.map_or("file".into(), |line| format!("file, line {line}")),
                first.detail,
            ));
        };
        let mut uploaded = Uploaded::default();
        checked.skipped.into_iter().for_each(|skipped| uploaded.skipped.add(&name, skipped));

        if file.dry_run {
            return Ok(uploaded);
        }

        self.spaces
            .write(caller, Access::new(at, Action::Write), async |space| {
                update_names(space.tx, drafts.iter_mut().map(|draft| &mut draft.memory.workspace))
                    .await?;
                let present = space
                    .tx
                    .with_texts(
                        &drafts.iter().map(|draft| draft.memory.text.as_str()).collect::<Vec<_>>(),
                    )
                    .await?;
                let present: HashSet<_> = present
                    .iter()
                    .flat_map(|memory| [identity(memory, true), identity(memory, false)])
                    .collect();
                // Rows are memories like any other, and not documents.
                let has_rows = FileKind::of(&name).is_some_and(FileKind::has_rows);
                if (file.replace || file.only_if_new)
                    && !has_rows
                    && let Some(before) = namesake(space, &drafts[0].memory).await?
                    && identity(&before, drafts[0].dated)
                        != identity(&drafts[0].memory, drafts[0].dated)
                {
                    if !file.replace {
                        return Err(Error::conflict(
                            "name_taken",
                            format!("another version of {name} is here already"),
                        ));
                    }
                    let after = replace(space, &before, drafts.swap_remove(0).memory).await?;
                    let redacted = after.redacted.len().min(1);
                    return Ok(Uploaded {
                        stored: vec![after.id],
                        replaced: true,
                        redacted,
                        ..uploaded
                    });
                }
                let (old, new): (Vec<Draft>, Vec<Draft>) = drafts
                    .into_iter()
                    .partition(|draft| present.contains(&identity(&draft.memory, draft.dated)));
                let new: Vec<Memory> = new
                    .into_iter()
                    .map(|Draft { memory, .. }| Memory {
                        origin: memory.origin.filter(|_| !has_rows),
                        ..memory
                    })
                    .collect();
                (uploaded.present, uploaded.stored) =
                    (old.len(), new.iter().map(|memory| memory.id).collect());
                uploaded.redacted = new.iter().filter(|memory| !memory.redacted.is_empty()).count();
                space.add_drafts(new).await?;
                Ok(uploaded)
            })
            .await
    }
}

/// The newest upload of this name. In a domain an editor may have given it a workspace since.
async fn namesake(space: &mut Writing<'_>, new: &Memory) -> Result<Option<Memory>> {
    let found = space.tx.with_origins(new.origin.as_slice()).await?;
    let is_beside = |old: &Memory| {
        old.workspace == new.workspace
            || (space.contents == Contents::Documents && new.workspace.is_none())
    };
    Ok(found.into_iter().find(|old| old.connection_id.is_none() && is_beside(old)))
}

/// What an editor has said of the document stays, unless the file says otherwise.
async fn replace(space: &mut Writing<'_>, before: &Memory, mut new: Memory) -> Result<Memory> {
    for name in [fields::OWNER, fields::REVIEW_BY] {
        if new.metadata[name].is_null() && !before.metadata[name].is_null() {
            new.metadata[name] = before.metadata[name].clone();
        }
    }
    let (workspace, redacted) = (before.workspace.clone(), new.redacted.clone());
    let after = match before.following(Memory { workspace, ..new }, space.author) {
        Some(after) => space.revise(before, Memory { reason: None, ..after }).await?,
        None => before.clone(),
    };
    Ok(Memory { redacted, ..after })
}

/// What a copy that is here already must share with a draft.
fn identity(memory: &Memory, dated: bool) -> String {
    let Memory { title, text, kind, tags, metadata, workspace, review, observed_at, .. } = memory;
    serde_json::json!([
        title,
        text,
        kind,
        tags,
        metadata,
        workspace,
        review,
        dated.then_some(observed_at)
    ])
    .to_string()
}
