//! A terminal asks for a token, and a person who is signed in lets it have one.

use std::time::Duration;

use cairn_core::{
    Acting, Caller, Error, Result,
    audit::NewEvent,
    device::{DeviceCodes, DeviceDecided, DeviceDecision, DeviceRequest},
    directory::{CredentialKind, IssuedCredential},
    input, limits,
};
use cairn_keys::random_bytes;
use cairn_policy::Action;
use cairn_store::CredentialRow;
use serde_json::json;

use super::{service::SignIn, standing::in_good_standing};
use crate::{
    directory::{check_room, issue},
    token::Token,
};

const TIME_TO_DECIDE: Duration = Duration::from_mins(10);
const IDLE_LIFETIME: Duration = Duration::from_hours(30 * 24);
/// Without vowels, a code spells no word.
const LETTERS: &[u8; 16] = b"BCDFGHJKLMNPQRST";

impl SignIn {
    pub async fn start_device_login(&self, request: DeviceRequest) -> Result<DeviceCodes> {
        let name = input::line("name", &request.name, limits::KEY_CHARS)?;
        let organization = self
            .organizations
            .by_slug(&input::name("organization", &request.organization)?)
            .await?;
        let organization = organization.ok_or(Error::NotFound("organization"))?;
        let secret = Token::generate(organization.id)?;
        let code: String = random_bytes::<8>()?
            .iter()
            .map(|byte| char::from(LETTERS[usize::from(byte % 16)]))
            .collect();
        self.organizations
            .as_visitor(organization.id, async |tx| {
                tx.insert_device_login(&secret.hash(), &code, &name, TIME_TO_DECIDE).await
            })
            .await?;
        Ok(DeviceCodes {
            device_code: secret.reveal(),
            user_code: format!("{}-{}", &code[..4], &code[4..]),
            // The code is not in the link, so that sending someone a link is not enough.
            verification_uri: self
                .settings
                .url(&format!("/device?organization={}", organization.slug)),
            expires_in: TIME_TO_DECIDE.as_secs(),
            interval: 2,
        })
    }

    pub async fn decide_device_login(
        &self,
        caller: &Caller,
        decision: DeviceDecision,
    ) -> Result<DeviceDecided> {
        self.organizations
            .change(caller, Action::Write, async |tx| {
                let code: String = decision
                    .user_code
                    .to_ascii_uppercase()
                    .chars()
                    .filter(char::is_ascii_alphabetic)
                    .collect();
                let name = tx
                    .decide_device_login(&code, decision.approve)
                    .await?
                    .ok_or(Error::NotFound("code; it may have expired"))?;
                tx.record(
                    NewEvent::new("device.decide").with(json!({ "approved": decision.approve })),
                );
                Ok(DeviceDecided { name, approved: decision.approve })
            })
            .await
    }

    /// Gives the member's own token, once. Until they decide, it is 409 `authorization_pending`.
    pub async fn finish_device_login(&self, device_code: &str) -> Result<IssuedCredential> {
        let expired =
            || Error::forbidden("expired_token", "this sign-in has expired, or has been used");
        let secret = Token::parse(device_code).ok_or_else(expired)?;
        self.organizations
            .as_visitor(secret.org, async |tx| {
                let login = tx.take_device_login(&secret.hash()).await?.ok_or_else(expired)?;
                let member = match login.decided_by.zip(login.approved) {
                    None => {
                        return Err(Error::conflict(
                            "authorization_pending",
                            "nobody has decided yet",
                        ));
                    }
                    Some((_, false)) => {
                        return Err(Error::forbidden("access_denied", "the sign-in was refused"));
                    }
                    Some((member, true)) => tx.member(member).await?.ok_or_else(expired)?,
                };
                tx.signed_in_as(in_good_standing(Acting::new(&member, None))?).await?;
                check_room(tx, member.id).await?;
                let row = CredentialRow {
                    name: Some(login.name),
                    renews: true,
                    makers: tx.makers(login.decided_with).await?,
                    ..CredentialRow::personal(CredentialKind::Token, member.id, IDLE_LIFETIME)
                };
                issue(tx, &row, "credential.issue").await
            })
            .await
    }
}
