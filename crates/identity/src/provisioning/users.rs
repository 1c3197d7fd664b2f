//! A user is a member. They stay invited until they first sign in.

use cairn_core::{
    Error, MemberId,
    directory::{Member, MemberStatus, Role},
    input, limits,
};
use cairn_scim::{Kind, Object, Result, items};
use cairn_store::{Person, Who};
use serde_json::{Value, json};

use super::resource::{Change, Found, Resources, text};
use crate::directory::{active_member, insert_member, save_member};

const SCAN_PAGE: usize = 2000;

impl Resources<'_> {
    pub(super) async fn user(&mut self, id: MemberId) -> Result<Value> {
        let person = self.person(id).await?;
        Ok(self.present_user(person))
    }

    pub(super) async fn search_users(&mut self, found: &mut Found<'_>) -> Result<()> {
        let Some(filter) = &found.search.filter else {
            let page = self.tx.people(found.search.skip, found.search.count).await?;
            found.page = page.into_iter().map(|person| self.present_user(person)).collect();
            found.total = self.tx.count_people().await?;
            return Ok(());
        };
        // Providers look up each user this way before they write.
        let by_name =
            filter.equality("userName").filter(|name| !name.contains('\0')).map(Who::UserName);
        let by_id =
            filter.equality("externalId").filter(|id| !id.contains('\0')).map(Who::ExternalId);
        if let Some(who) = by_name.or(by_id) {
            if let Some(person) = self.tx.person(who).await? {
                found.offer(self.present_user(person));
            }
            return Ok(());
        }
        for skip in (0..self.tx.count_people().await?).step_by(SCAN_PAGE) {
            for person in self.tx.people(skip, SCAN_PAGE).await? {
                found.offer(self.present_user(person));
            }
        }
        Ok(())
    }

    pub(super) async fn create_user(&mut self, mut attributes: Object) -> Result<MemberId> {
        let nameless =
            active_member(&format!("{}@scim.invalid", MemberId::generate()), Role::Member)?;
        attributes.entry("active").or_insert(true.into());
        let member = described(Member { status: MemberStatus::Invited, ..nameless }, &attributes);
        insert_member(self.tx, &member).await?;
        self.keep(member.id, &attributes).await?;
        Ok(member.id)
    }

    pub(super) async fn change_user(&mut self, id: MemberId, change: Change) -> Result<()> {
        let owners = self.tx.lock_member_and_owners(id).await?;
        let person = self.person(id).await?;
        let (before, deprovisioned) = (person.member.clone(), person.deprovisioned);
        // The change is to the provider's own view, in which an admin's suspension has no part.
        let mut resource = self.present_user(person);
        resource["active"] = (!deprovisioned).into();
        let replaces = matches!(change, Change::Replace(_));
        let mut attributes = change.applied_to(Kind::User, resource).await?;
        if replaces {
            attributes.entry("active").or_insert((!deprovisioned).into());
        }
        let mut member = described(before, &attributes);
        match attributes.get("active").and_then(Value::as_bool) {
            // Revoked, so that none works again if they return.
            Some(false) => self.tx.revoke_every_credential(id).await?,
            Some(true) if deprovisioned => member.status = MemberStatus::Active,
            _ => {}
        }
        self.keep(id, &attributes).await?;
        save_member(self.tx, &owners, &member, "member.update").await?;
        Ok(())
    }

    pub(super) async fn remove_user(&mut self, id: MemberId) -> Result<()> {
        let owners = self.tx.lock_member_and_owners(id).await?;
        let removed = Member { status: MemberStatus::Removed, ..self.person(id).await?.member };
        save_member(self.tx, &owners, &removed, "member.remove").await?;
        Ok(self.tx.revoke_every_credential(id).await?)
    }

    async fn keep(&mut self, id: MemberId, attributes: &Object) -> Result<()> {
        match self.tx.set_scim_attributes(id, attributes).await? {
            true => Ok(()),
            false => Err(Error::conflict("member_exists", "another user has that userName").into()),
        }
    }

    async fn person(&mut self, id: MemberId) -> Result<Person> {
        Ok(self.tx.person(Who::Id(id)).await?.ok_or(Error::NotFound("user"))?)
    }

    /// Someone who was invited by hand goes by their email address, so that a provider finds them.
    fn present_user(&self, Person { member, scim, .. }: Person) -> Value {
        let mut user = scim.map(Value::Object).unwrap_or_else(|| {
            let email = json!({ "value": member.email, "type": "work", "primary": true });
            json!({ "userName": member.email, "displayName": member.name, "emails": [email], "active": true })
        });
        user["externalId"] = json!(member.external_id);
        if let Some(active) = user.get_mut("active") {
            *active = (member.status != MemberStatus::Suspended).into();
        }
        self.present(Kind::User, member.id.0, member.created_at, user)
    }
}

/// The member, as the attributes describe them.
fn described(member: Member, attributes: &Object) -> Member {
    let emails = attributes.get("emails").map_or(&[][..], items);
    let primary_first = emails.iter().filter(|email| email["primary"] == true).chain(emails);
    let mut addresses = primary_first
        .filter_map(|email| email["value"].as_str())
        .chain(text(attributes, "userName"));
    let email = addresses.find_map(|address| input::email("emails", address).ok());

    let part = |name: &str| attributes.get("name")?[name].as_str();
    let in_parts =
        Vec::from_iter(part("givenName").into_iter().chain(part("familyName"))).join(" ");
    let name = text(attributes, "displayName").or(part("formatted")).unwrap_or(&in_parts);

    Member {
        email: email.unwrap_or(member.email),
        name: input::line("name", name, limits::KEY_CHARS).ok(),
        external_id: text(attributes, "externalId").map(Into::into),
        status: if attributes.get("active") == Some(&false.into()) {
            MemberStatus::Suspended
        } else {
            member.status
        },
        ..member
    }
}
