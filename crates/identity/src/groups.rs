use cairn_core::{
    Caller, Error, GroupId, MemberId, Result,
    audit::NewEvent,
    directory::{Group, GroupName},
    input, limits,
};
use cairn_policy::Action;
use cairn_store::Tx;
use serde_json::json;

use crate::{Identity, members};

impl Identity {
    pub async fn groups(&self, caller: &Caller) -> Result<Vec<Group>> {
        self.begin(caller, Action::Read).await?.groups(None).await
    }

    pub async fn create_group(&self, caller: &Caller, new: GroupName) -> Result<Group> {
        let mut tx = self.begin(caller, Action::Manage).await?;
        let id = GroupId::generate();
        name(&mut tx, id, &new.name, "group.create").await?;
        commit(tx, id).await
    }

    pub async fn rename_group(
        &self,
        caller: &Caller,
        id: GroupId,
        new: GroupName,
    ) -> Result<Group> {
        let mut tx = self.begin(caller, Action::Manage).await?;
        find(&mut tx, id).await?;
        name(&mut tx, id, &new.name, "group.rename").await?;
        commit(tx, id).await
    }

    pub async fn delete_group(&self, caller: &Caller, id: GroupId) -> Result<()> {
        let mut tx = self.begin(caller, Action::Manage).await?;
        delete(&mut tx, id).await?;
        tx.commit().await
    }

    pub async fn set_group_member(
        &self,
        caller: &Caller,
        id: GroupId,
        member: MemberId,
        belongs: bool,
    ) -> Result<Group> {
        let mut tx = self.begin(caller, Action::Manage).await?;
        find(&mut tx, id).await?;
        members::present(&mut tx, member).await?;
        set_member(&mut tx, id, member, belongs).await?;
        commit(tx, id).await
    }
}

pub(crate) async fn set_member(
    tx: &mut Tx,
    group: GroupId,
    member: MemberId,
    belongs: bool,
) -> Result<()> {
    if !tx.set_group_member(group, member, belongs).await? {
        return Ok(());
    }
    let action = if belongs { "group.add_member" } else { "group.remove_member" };
    record(tx, group, NewEvent::new(action).with(json!({ "member": member }))).await
}

pub(crate) async fn name(tx: &mut Tx, id: GroupId, name: &str, action: &'static str) -> Result<()> {
    let name = input::line("name", name, limits::KEY_CHARS)?;
    if !tx.save_group(id, &name).await? {
        return Err(Error::conflict("name_taken", format!("a group named {name} exists")));
    }
    record(tx, id, NewEvent::new(action)).await
}

pub(crate) async fn delete(tx: &mut Tx, id: GroupId) -> Result<()> {
    find(tx, id).await?;
    record(tx, id, NewEvent::new("group.delete")).await?;
    tx.delete_group(id).await
}

async fn commit(mut tx: Tx, id: GroupId) -> Result<Group> {
    let group = find(&mut tx, id).await?;
    tx.commit().await?;
    Ok(group)
}

async fn find(tx: &mut Tx, id: GroupId) -> Result<Group> {
    tx.groups(Some(id)).await?.pop().ok_or(Error::NotFound("group"))
}

/// A change to a group changes who reaches the domains granted to it, so it is also recorded in
/// each of those, where their owners see it.
async fn record(tx: &mut Tx, group: GroupId, event: NewEvent) -> Result<()> {
    let event = event.on(group.0);
    for (domain, _) in tx.grants_to(group.0).await? {
        tx.record(event.clone().in_space(domain)).await?;
    }
    tx.record(event).await
}
