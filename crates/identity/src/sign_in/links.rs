//! Using a one-time link.

use cairn_core::{
    Error, Result,
    audit::NewEvent,
    directory::{CredentialKind, Member, MemberStatus},
    sign_in::{LinkOffer, LinkRedemption},
};
use cairn_store::{Holder, Tx};

use super::{
    SignedIn, no_passwords,
    passwords::{attempt_key, set_password},
    takes_passwords,
};
use crate::Identity;

pub(super) const LINKS: [CredentialKind; 2] =
    [CredentialKind::Invitation, CredentialKind::Recovery];

impl Identity {
    /// Says what a link is for, without using it up.
    pub async fn inspect_link(&self, token: &str) -> Result<LinkOffer> {
        let (mut tx, link) = self.look_up(token, &LINKS).await?;
        check_member(&link)?;
        Ok(LinkOffer {
            organization: tx.organization().await?,
            email: link.member.email,
            password: takes_passwords(&mut tx).await?,
            single_sign_on: tx.provider().await?.is_some(),
            recovery: link.kind == CredentialKind::Recovery,
        })
    }

    pub async fn redeem_link(&self, redemption: LinkRedemption) -> Result<SignedIn> {
        let offer = self.inspect_link(&redemption.token).await?;
        let hash = match redemption.password {
            Some(password) if offer.password => Some(self.hash_new_password(password).await?),
            None if offer.password => return Err(Error::invalid("password", "is required")),
            None if offer.recovery => None,
            _ => return Err(no_passwords()),
        };
        let (mut tx, link) = self.look_up(&redemption.token, &LINKS).await?;
        let member = use_up(&mut tx, &link).await?;
        if let Some(hash) = hash {
            set_password(&mut tx, member.id, &hash, None).await?;
            tx.clear_password_attempts(&attempt_key(&member.email)).await?;
        }
        self.open_session(tx, &member, link.kind.as_str()).await
    }
}

/// Spends the link, and returns its member, active.
pub(super) async fn use_up(tx: &mut Tx, link: &Holder) -> Result<Member> {
    check_member(link)?;
    if !tx.revoke_credential(link.id).await? {
        return Err(spent());
    }
    join(tx, &link.member).await
}

pub(super) async fn join(tx: &mut Tx, member: &Member) -> Result<Member> {
    if member.status == MemberStatus::Invited {
        tx.record(NewEvent::new("member.join").on(member.id.0)).await?;
    }
    tx.activate_member(member.id).await?.ok_or_else(spent)
}

/// An invitation dies when its member gets in by any way, since an admin has a copy of it.
fn check_member(link: &Holder) -> Result<()> {
    match (link.kind, link.member.status) {
        (_, MemberStatus::Invited) | (CredentialKind::Recovery, MemberStatus::Active) => Ok(()),
        _ => Err(spent()),
    }
}

fn spent() -> Error {
    Error::unauthenticated("the link has been used or replaced")
}
