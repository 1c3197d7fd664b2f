use cairn_core::{
    Caller, Error, MemberId, Page, PageRequest, Result,
    audit::NewEvent,
    directory::{Member, MemberPatch, MemberStatus, NewServiceAccount, Role},
    input, limits,
};
use cairn_policy::Action;
use cairn_store::Tx;
use chrono::Utc;
use serde_json::json;

use super::{groups, service::Directory};

impl Directory {
    /// For the operator: adds a member who needs no invitation.
    pub async fn add_member(&self, operator: &Caller, email: &str, role: Role) -> Result<Member> {
        self.add(operator, active(email, role)?).await
    }

    pub async fn add_service_account(
        &self,
        caller: &Caller,
        new: NewServiceAccount,
    ) -> Result<Member> {
        let name = input::name("name", &new.name)?;
        let account = active(&format!("{name}@service.invalid"), Role::Member)?;
        self.add(caller, Member { name: Some(name), service_account: true, ..account }).await
    }

    async fn add(&self, caller: &Caller, member: Member) -> Result<Member> {
        self.organizations
            .change(caller, Action::Manage, async |tx| {
                let member = insert(tx, &member).await?;
                Ok(member)
            })
            .await
    }

    pub async fn members(
        &self,
        caller: &Caller,
        removed: bool,
        page: &PageRequest,
    ) -> Result<Page<Member>> {
        self.organizations
            .read(caller, if removed { Action::Inspect } else { Action::Read }, async |tx| {
                let members = tx.members(removed, page.cursor()?, page.limit()? + 1).await?;
                Ok(Page::new(members, page.limit()?, |member| member.id.to_string()))
            })
            .await
    }

    pub async fn member_by_email(&self, caller: &Caller, email: &str) -> Result<Member> {
        self.organizations
            .read(caller, Action::Read, async |tx| {
                tx.member_by_email(&input::email("email", email)?)
                    .await?
                    .ok_or(Error::NotFound("member"))
            })
            .await
    }

    pub async fn update_member(
        &self,
        caller: &Caller,
        id: MemberId,
        patch: MemberPatch,
    ) -> Result<Member> {
        self.change_member(caller, id, "member.update", |member| {
            use MemberStatus::{Active, Suspended};
            if let Some(name) = patch.name {
                member.name = input::optional_line("name", name, limits::KEY_CHARS)?;
            }
            member.role = patch.role.unwrap_or(member.role);
            if member.service_account && member.role != Role::Member {
                return Err(Error::invalid("role", "must be member for a service account"));
            }
            member.status = match (member.status, patch.status) {
                (status, None) | (Active | Suspended, Some(status @ (Active | Suspended))) => {
                    status
                }
                _ => {
                    return Err(Error::invalid(
                        "status",
                        "can only go between active and suspended",
                    ));
                }
            };
            Ok(())
        })
        .await
    }

    /// Ends all access for good. Their domain grants stay, with no effect, until handed on.
    pub async fn remove_member(&self, caller: &Caller, id: MemberId) -> Result<Member> {
        self.change_member(caller, id, "member.remove", |member| {
            member.status = MemberStatus::Removed;
            Ok(())
        })
        .await
    }

    async fn change_member(
        &self,
        caller: &Caller,
        id: MemberId,
        action: &'static str,
        change: impl FnOnce(&mut Member) -> Result<()>,
    ) -> Result<Member> {
        self.organizations
            .change(caller, Action::Manage, async |tx| {
                let owners = tx.lock_member_and_owners(id).await?;
                let before = tx.present_member(id).await?;
                let mut after = before.clone();
                change(&mut after)?;

                self.require_power_over(caller, [before.role, after.role])?;
                let after = save_change(tx, &owners, &after, action).await?;
                Ok(after)
            })
            .await
    }
}

pub(crate) fn active(email: &str, role: Role) -> Result<Member> {
    Ok(Member {
        id: MemberId::generate(),
        email: input::email("email", email)?,
        name: None,
        role,
        status: MemberStatus::Active,
        service_account: false,
        external_id: None,
        created_at: Utc::now(),
    })
}

pub(crate) async fn insert(tx: &mut Tx, member: &Member) -> Result<Member> {
    let member = tx.insert_member(member).await?.ok_or_else(|| taken(member))?;
    tx.record(event("member.add", &member));
    Ok(member)
}

/// Saves a member who was locked together with `owners`. One who is removed leaves every group.
pub(crate) async fn save_change(
    tx: &mut Tx,
    owners: &[MemberId],
    member: &Member,
    action: &'static str,
) -> Result<Member> {
    if owners == [member.id] && (member.role, member.status) != (Role::Owner, MemberStatus::Active)
    {
        return Err(Error::conflict(
            "last_owner",
            "the last owner must stay; make another owner first",
        ));
    }
    if member.status == MemberStatus::Removed {
        for group in tx.groups_of(member.id).await? {
            groups::set_member(tx, group, member.id, false).await?;
        }
    }
    save(tx, member, action).await
}

pub(crate) async fn save(tx: &mut Tx, member: &Member, action: &'static str) -> Result<Member> {
    let member = tx.update_member(member).await?.ok_or_else(|| taken(member))?;
    tx.record(event(action, &member));
    Ok(member)
}

pub(crate) fn taken(member: &Member) -> Error {
    let or_id =
        if member.external_id.is_some() { ", or someone with that external_id," } else { "" };
    Error::conflict("member_exists", format!("{}{or_id} is a member already", member.email))
}

fn event(action: &'static str, member: &Member) -> NewEvent {
    let detail = json!({ "role": member.role, "status": member.status, "service_account": member.service_account });
    NewEvent::new(action).on(member.id.0).with(detail)
}
