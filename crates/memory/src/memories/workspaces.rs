//! Listing, renaming and merging workspaces.

use cairn_core::{
    Caller, Error, Page, PageRequest, Result, input, limits,
    space::SpaceName,
    workspace::{Workspace, WorkspaceMove, WorkspaceMoved},
};
use cairn_policy::Action;
use cairn_store::SpaceTx;
use serde_json::json;

use super::{keys::key_taken, service::Memories};
use crate::space::{Access, present_name};

impl Memories {
    /// The most recently used first. The cursor is a count.
    pub async fn workspaces(
        &self,
        caller: &Caller,
        space: &SpaceName,
        page: &PageRequest,
    ) -> Result<Page<Workspace>> {
        let limit = input::within(
            "limit",
            page.limit.unwrap_or(limits::PAGE_ITEMS),
            1..=limits::PAGE_ITEMS,
        )?;
        let skip: u32 = page.cursor()?.unwrap_or(0);
        let found = self.spaces.read(caller, Access::own(space, Action::Read), async |tx| {
            workspaces_in(tx, skip, limit + 1).await
        });
        Ok(Page::new(found.await?, limit, |_| skip.saturating_add(limit).to_string()))
    }

    /// Moves a workspace's memories: to a name that is free or, if `merging`, to one that is not.
    pub async fn move_workspace(
        &self,
        caller: &Caller,
        space: &SpaceName,
        asked: WorkspaceMove,
        merging: bool,
    ) -> Result<WorkspaceMoved> {
        self.spaces
            .write(caller, Access::own(space, Action::Review), async |space| {
                let (tx, author) = (&mut *space.tx, space.author);
                let former = tx.former_workspaces().await?;
                let from =
                    present_name(&former, &input::line("from", &asked.from, limits::KEY_CHARS)?)
                        .to_owned();
                let mut to = input::line("to", &asked.to, limits::KEY_CHARS)?;
                // A workspace may take back a name that it had.
                if merging || present_name(&former, &to) != from {
                    to = present_name(&former, &to).to_owned();
                }
                if from == to {
                    return Err(Error::invalid("to", "must be another workspace"));
                }
                match (tx.has_workspace(&from).await?, tx.has_workspace(&to).await?, merging) {
                    (false, ..) | (_, false, true) => return Err(Error::NotFound("workspace")),
                    (_, true, false) => {
                        return Err(Error::conflict(
                            "name_taken",
                            "a workspace has that name; merge the two instead",
                        ));
                    }
                    _ => {}
                }
                if let Some(key) = tx.key_in_both(&from, &to).await? {
                    return Err(key_taken(&key));
                }
                let moved = WorkspaceMove { from, to };
                let ids = tx.move_workspace(&moved, author).await?;
                tx.charge(&ids, 0).await?;
                tx.drop_former_workspace(author.change_id, Some(&moved.to)).await?;
                tx.note_former_workspace(&moved, author.change_id).await?;
                let event =
                    space.event(if merging { "workspace.merge" } else { "workspace.rename" });
                space.tx.record(event.with(json!({ "count": ids.len() })));
                Ok(WorkspaceMoved {
                    workspace: moved.to,
                    memories: ids.len() as u64,
                    change_id: author.change_id,
                })
            })
            .await
    }
}

pub(crate) async fn workspaces_in(
    tx: &mut SpaceTx,
    skip: u32,
    limit: u32,
) -> Result<Vec<Workspace>> {
    let (mut workspaces, former) =
        (tx.workspaces(skip, limit).await?, tx.former_workspaces().await?);
    for one in &former {
        let now = present_name(&former, &one.from);
        workspaces
            .iter_mut()
            .filter(|it| it.name == now)
            .for_each(|it| it.former_names.push(one.from.clone()));
    }
    Ok(workspaces)
}
