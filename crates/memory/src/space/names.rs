//! Agents go on sending the name that they know, so a workspace's former name leads to its present one.

use cairn_core::{Result, workspace::WorkspaceMove};
use cairn_store::SpaceTx;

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

pub(crate) fn present_name<'a>(former: &'a [WorkspaceMove], name: &'a str) -> &'a str {
    let next = |name: &&str| former.iter().find(|one| one.from == *name).map(|one| one.to.as_str());
    // An import could close a circle.
    std::iter::successors(Some(name), next).take(former.len() + 1).last().unwrap_or(name)
}
