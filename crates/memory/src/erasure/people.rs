//! Erasing members and organizations, the legal hold, and replaying receipts.

use std::sync::Arc;

use cairn_core::{
    Caller, Error, MemberId, OrgId, Page, PageRequest, Result, SpaceId,
    audit::NewEvent,
    directory::MemberStatus,
    erasure::{Erased, Erasure, LegalHold},
    input,
};
use cairn_policy::{Action, Policy, Resource};
use cairn_store::{Store, Tx};
use serde_json::json;

use super::{carry_out, erase_again, erase_domain, held};
use crate::revising::Revising;

/// It needs no model, so that operator commands can use it too.
pub struct Eraser {
    store: Store,
    policy: Arc<Policy>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replayed {
    Erased,
    /// This database never had its organization or space, or no longer has.
    Absent,
    Held,
}

impl Eraser {
    pub fn new(store: Store, policy: Arc<Policy>) -> Self {
        Self { store, policy }
    }

    pub async fn legal_hold(&self, caller: &Caller) -> Result<LegalHold> {
        self.begin(caller, Action::Inspect).await?.legal_hold().await
    }

    pub async fn set_legal_hold(&self, caller: &Caller, mut hold: LegalHold) -> Result<LegalHold> {
        let mut tx = self.begin(caller, Action::Manage).await?;
        hold.members = input::list("members", hold.members, Ok)?;
        for &id in &hold.members {
            tx.member(id)
                .await?
                .ok_or_else(|| Error::invalid("members", format!("{id} is not a member")))?;
        }
        tx.set_legal_hold(&hold).await?;
        // Whom it covers stays out of the log, which is exported more widely than this is read.
        let detail = json!({ "organization": hold.organization, "members": hold.members.len() });
        tx.record(NewEvent::new("legal_hold.set").with(detail)).await?;
        tx.commit().await?;
        Ok(hold)
    }

    /// The organization's receipts, oldest first.
    pub async fn erasures(&self, caller: &Caller, page: &PageRequest) -> Result<Page<Erasure>> {
        let mut tx = self.begin(caller, Action::Inspect).await?;
        let receipts = tx.erasures(page.cursor()?, page.limit()? + 1).await?;
        Ok(Page::new(receipts, page.limit()?, |receipt| receipt.id.to_string()))
    }

    /// Erases a removed member's memory, name, address and credentials.
    pub async fn erase_member(&self, caller: &Caller, id: MemberId) -> Result<Erasure> {
        let mut tx = self.begin(caller, Action::Manage).await?;
        if tx.member(id).await?.ok_or(Error::NotFound("member"))?.status != MemberStatus::Removed {
            return Err(Error::conflict("member_present", "remove the member before erasing them"));
        }
        self.erase_people(tx, Erasure::new(caller.org, Erased::Member, id.0, None)).await
    }

    /// Erases all but the audit log and the receipts. `confirmed` must be its slug.
    pub async fn erase_organization(&self, caller: &Caller, confirmed: &str) -> Result<Erasure> {
        let mut tx = self.begin(caller, Action::Appoint).await?;
        if tx.organization().await?.slug != confirmed {
            return Err(Error::invalid("confirm", "must be the organization's slug"));
        }
        self.erase_people(tx, Erasure::new(caller.org, Erased::Organization, caller.org.0, None))
            .await
    }

    /// Erases those whose time since leaving is up, unless they are held.
    pub(crate) async fn erase_leavers(&self, org: OrgId) -> Result<()> {
        let mut tx = self.store.begin_system(org).await?;
        let Some(days) = tx.lifecycle_settings().await?.leaver_days else { return Ok(()) };
        let (leavers, hold) = (tx.leavers(days).await?, tx.legal_hold().await?);
        tx.commit().await?;
        for id in leavers.into_iter().filter(|id| !hold.covers(Some(*id))) {
            let receipt = Erasure::new(org, Erased::Member, id.0, None);
            self.erase_people(self.store.begin_system(org).await?, receipt).await?;
        }
        Ok(())
    }

    /// For the operator, after a restore from backup: erases again what a receipt was for.
    pub async fn replay(&self, receipt: Erasure) -> Result<Replayed> {
        let org = receipt.organization;
        if !self.store.organizations().await?.iter().any(|known| known.id == org) {
            return Ok(Replayed::Absent);
        }
        let erased = match (receipt.kind, receipt.space) {
            (Erased::Member | Erased::Organization, _) => {
                self.erase_people(self.store.begin_system(org).await?, receipt).await.map(|_| true)
            }
            (Erased::Unknown, _) | (_, None) => {
                return Err(Error::Malformed(format!(
                    "receipt {} has an unknown kind, or lacks its space",
                    receipt.id
                )));
            }
            (_, Some(space)) => self.replay_in(space, receipt).await,
        };
        match erased {
            Err(Error::Conflict { code: "legal_hold", .. }) => Ok(Replayed::Held),
            erased => Ok(if erased? { Replayed::Erased } else { Replayed::Absent }),
        }
    }

    async fn replay_in(&self, space: SpaceId, receipt: Erasure) -> Result<bool> {
        let mut tx = self.store.begin_in_space(receipt.organization, space).await?;
        let Some(owner) = tx.owner().await? else { return Ok(false) };
        let mut space = Revising::lock(tx, owner.is_none()).await?;
        space.tx.allow_erasure().await?;
        match receipt.kind {
            Erased::Domain => erase_domain(&mut space, &receipt).await?,
            Erased::Pruned => carry_out(&mut space, &receipt).await?,
            _ => drop(erase_again(&mut space, receipt).await?),
        }
        space.tx.commit().await.map(|()| true)
    }

    /// The request is recorded in `asker`'s name, and Cairn itself does the rest. Every step can
    /// be repeated, and the receipt comes last.
    async fn erase_people(&self, mut asker: Tx, receipt: Erasure) -> Result<Erasure> {
        let (org, hold) = (receipt.organization, asker.legal_hold().await?);
        let member = (receipt.kind == Erased::Member).then_some(MemberId(receipt.target));
        if hold.covers(member) || (member.is_none() && !hold.members.is_empty()) {
            return Err(held());
        }
        let event = NewEvent::new(member.map_or("organization.erase", |_| "member.erase"));
        asker.record(event.on(receipt.target).with(json!({ "erasure": receipt.id }))).await?;
        asker.commit().await?;

        self.store.erase_people(org, member).await?;
        let spaces = self.store.begin_system(org).await?.space_ids(member).await?;
        for space in spaces {
            let mut tx = self.store.begin_in_space(org, space).await?;
            tx.lock().await?;
            tx.erase_space().await?;
            tx.commit().await?;
        }
        let mut tx = self.store.begin_system(org).await?;
        tx.allow_erasure().await?;
        tx.mark_erased(member).await?;
        if member.is_none() {
            tx.erase_directory().await?;
        }
        tx.keep_erasure(&receipt).await?;
        tx.commit().await?;
        Ok(receipt)
    }

    async fn begin(&self, caller: &Caller, action: Action) -> Result<Tx> {
        self.policy.require(caller, action, Resource::Organization)?;
        self.store.begin(caller).await
    }
}
