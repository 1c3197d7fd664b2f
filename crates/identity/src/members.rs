use cairn_core::{
    Caller, Error, Result,
    audit::NewEvent,
    directory::{Member, MemberStatus, Role},
    input,
};
use cairn_policy::Action;
use cairn_store::Tx;
use serde_json::json;

use crate::Identity;

impl Identity {
    pub async fn add_member(&self, caller: &Caller, email: &str, role: Role) -> Result<Member> {
        let mut tx = self.begin(caller, Action::Manage).await?;
        let member = add_active_member(&mut tx, email, role).await?;
        tx.commit().await?;
        Ok(member)
    }

    pub async fn member_by_email(&self, caller: &Caller, email: &str) -> Result<Member> {
        let mut tx = self.begin(caller, Action::Read).await?;
        tx.member_by_email(&input::email("email", email)?).await?.ok_or(Error::NotFound("member"))
    }
}

pub(crate) async fn add_active_member(tx: &mut Tx, email: &str, role: Role) -> Result<Member> {
    let email = input::email("email", email)?;
    let taken = || Error::conflict("email_taken", format!("{email} is a member already"));
    let member = tx.insert_member(&email, role, MemberStatus::Active).await?.ok_or_else(taken)?;
    tx.record(NewEvent::new("member.add").on(member.id.0).with(json!({ "role": role }))).await?;
    Ok(member)
}
