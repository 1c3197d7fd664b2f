//! The ways to a browser session: a password, a one-time link, or the organization's provider.

mod bearer;
mod device;
mod discovery;
mod links;
mod passwords;
mod provider;
mod sso;

use std::time::Duration;

use cairn_core::{
    Acting, Caller, Error, MemberId, Result, Timestamp,
    audit::NewEvent,
    directory::{CredentialKind, Me, Member},
    sign_in::Session,
};
use cairn_store::{CredentialRow, Tx};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{
    Identity,
    authenticate::{describe, in_good_standing},
    token,
};

pub(crate) use discovery::Providers;
pub use sso::SsoFlow;

const SESSION_LIFETIME: Duration = Duration::from_hours(7 * 24);

pub struct SignedIn {
    /// For the cookie.
    pub token: String,
    pub expires_at: Timestamp,
    pub session: Session,
}

/// Only a page that has been told it can send it, as scripts cannot read the cookie that it is from.
pub fn csrf_token(session_token: &str) -> String {
    hex::encode(Sha256::digest(format!("csrf {session_token}")))
}

impl Identity {
    pub async fn sign_out(&self, caller: &Caller) -> Result<()> {
        let id = caller.require_member()?.credential.ok_or(Error::NotFound("session"))?;
        let mut tx = self.store.begin(caller).await?;
        let session = tx
            .credential(id)
            .await?
            .filter(|credential| credential.kind == CredentialKind::Session);
        tx.revoke_credential(session.ok_or(Error::NotFound("session"))?.id).await?;
        tx.record(NewEvent::new("session.end").on(id.0)).await?;
        tx.commit().await
    }

    pub async fn session(&self, caller: &Caller, token: &str) -> Result<Session> {
        Ok(self.session_of(token, self.me(caller).await?))
    }

    fn session_of(&self, token: &str, me: Me) -> Session {
        Session {
            csrf_token: csrf_token(token),
            me,
            may_create_organizations: self.settings.open_org_creation,
        }
    }

    /// Turns an anonymous transaction into the member's, and commits it with a new session.
    async fn open_session(&self, mut tx: Tx, member: &Member, method: &str) -> Result<SignedIn> {
        let acting = match in_good_standing(Acting::new(member, None)) {
            Ok(acting) => acting,
            Err(refusal) => return refuse(tx, Some(member.id), method, refusal).await,
        };
        tx.signed_in_as(acting).await?;
        let issued = token::mint(
            &mut tx,
            &CredentialRow::personal(CredentialKind::Session, member.id, SESSION_LIFETIME),
        )
        .await?;
        tx.record(
            NewEvent::new("session.start")
                .on(issued.credential.id.0)
                .with(json!({ "method": method })),
        )
        .await?;
        let session = self.session_of(&issued.token, describe(&mut tx).await?);
        tx.commit().await?;
        Ok(SignedIn { token: issued.token, expires_at: issued.credential.expires_at, session })
    }
}

/// Records a failed sign-in, and returns the refusal.
async fn refuse<T>(
    mut tx: Tx,
    member: Option<MemberId>,
    method: &str,
    refusal: Error,
) -> Result<T> {
    let event = NewEvent::new("session.refuse").with(json!({ "method": method }));
    tx.record(NewEvent { target: member.map(|id| id.0), ..event }).await?;
    tx.commit().await?;
    Err(refusal)
}

async fn takes_passwords(tx: &mut Tx) -> Result<bool> {
    Ok(tx.provider().await?.is_none_or(|provider| provider.settings.allow_passwords))
}

fn no_passwords() -> Error {
    Error::forbidden(
        "sso_required",
        "this organization signs in through its provider, not with passwords",
    )
}
