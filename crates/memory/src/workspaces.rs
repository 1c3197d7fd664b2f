//! Listing, renaming and merging workspaces.
//!
//! Agents go on sending the name that they know, so a former name keeps leading to its memories.

use cairn_core::{
    Caller, Error, Result, input, limits,
    space::{Locator, SpaceName},
    workspace::{Workspace, WorkspaceMove, WorkspaceMoved},
};
use cairn_policy::Action;
use cairn_store::SpaceTx;
use serde_json::json;

use crate::Memories;

impl Memories {
    /// The most recently used first.
    pub async fn workspaces(&self, caller: &Caller, space: &SpaceName) -> Result<Vec<Workspace>> {
        let mut tx = self.open(caller, Locator::Own(space), Action::Read).await?;
        let (mut workspaces, former) =
            (tx.workspaces(limits::PAGE_ITEMS).await?, tx.former_workspaces().await?);
        for one in &former {
            let now = present_name(&former, &one.from);
            workspaces
                .iter_mut()
                .filter(|it| it.name == now)
                .for_each(|it| it.former_names.push(one.from.clone()));
        }
        Ok(workspaces)
    }

    /// Moves a workspace's memories: to a name that is free or, if `merging`, to one that is not.
    pub async fn move_workspace(
        &self,
        caller: &Caller,
        space: &SpaceName,
        asked: WorkspaceMove,
        merging: bool,
    ) -> Result<WorkspaceMoved> {
        let mut space = self.lock(caller, Locator::Own(space), Action::Review).await?;
        let (tx, author) = (&mut space.tx, space.author);
        let former = tx.former_workspaces().await?;
        let from =
            present_name(&former, &input::line("from", &asked.from, limits::KEY_CHARS)?).to_owned();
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
        let moved = WorkspaceMove { from, to };
        let ids = tx.move_workspace(&moved, author).await?;
        tx.charge(&ids, 0).await?;
        tx.drop_former_workspace(author.change_id, Some(&moved.to)).await?;
        tx.note_former_workspace(&moved, author.change_id).await?;
        let event = space.event([if merging { "workspace.merge" } else { "workspace.rename" }; 2]);
        space.tx.record(event.with(json!({ "count": ids.len() }))).await?;
        self.commit(space).await?;
        Ok(WorkspaceMoved {
            workspace: moved.to,
            memories: ids.len() as u64,
            change_id: author.change_id,
        })
    }
}

/// Replaces each former name with the present one.
pub(crate) async fn update_names<'a>(
    tx: &mut SpaceTx,
    names: impl IntoIterator<Item = &'a mut Option<String>>,
) -> Result<()> {
    let names: Vec<&mut String> = names.into_iter().flatten().collect();
    if !names.is_empty() {
        let former = tx.former_workspaces().await?;
        names.into_iter().for_each(|name| *name = present_name(&former, name.trim()).to_owned());
    }
    Ok(())
}

fn present_name<'a>(former: &'a [WorkspaceMove], name: &'a str) -> &'a str {
    let next = |name: &&str| former.iter().find(|one| one.from == *name).map(|one| one.to.as_str());
    // An import could close a circle.
    std::iter::successors(Some(name), next).take(former.len() + 1).last().unwrap_or(name)
}
