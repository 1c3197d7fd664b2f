//! SCIM tokens. One can suspend an owner, so only owners hand them out.

use cairn_core::{
    Actor, Caller, CredentialId, Error, Result,
    audit::NewEvent,
    directory::{IssuedScimToken, NewScimToken, ScimToken},
    input, limits,
};
use cairn_policy::Action;

use super::service::Provisioning;
use crate::token::Token;

impl Provisioning {
    pub async fn scim_tokens(&self, caller: &Caller) -> Result<Vec<ScimToken>> {
        self.organizations.read(caller, Action::Appoint, async |tx| tx.scim_tokens().await).await
    }

    pub async fn create_scim_token(
        &self,
        caller: &Caller,
        new: NewScimToken,
    ) -> Result<IssuedScimToken> {
        self.organizations
            .change(caller, Action::Appoint, async |tx| {
                let name = input::line("name", &new.name, limits::KEY_CHARS)?;
                tx.lock_allowance(caller.org.0).await?;
                if tx.scim_tokens().await?.len() >= limits::SCIM_TOKENS {
                    let message = format!(
                        "an organization has at most {} SCIM tokens; revoke one first",
                        limits::SCIM_TOKENS
                    );
                    return Err(Error::conflict("too_many_tokens", message));
                }
                let token = Token::generate(caller.org)?;
                let details = tx.insert_scim_token(&name, &token.hash()).await?;
                tx.record(NewEvent::new("scim_token.create").on(details.id.0));
                Ok(IssuedScimToken { details, token: token.reveal() })
            })
            .await
    }

    pub async fn revoke_scim_token(&self, caller: &Caller, id: CredentialId) -> Result<()> {
        self.organizations
            .change(caller, Action::Appoint, async |tx| {
                if !tx.delete_scim_token(id).await? {
                    return Err(Error::NotFound("SCIM token"));
                }
                tx.record(NewEvent::new("scim_token.revoke").on(id.0));
                Ok(())
            })
            .await
    }

    pub async fn authenticate_provisioner(&self, token: &str) -> Result<Caller> {
        let unknown =
            || Error::unauthenticated("the token is not a SCIM token, or has been revoked");
        let token = Token::parse(token).ok_or_else(unknown)?;
        let used = self
            .organizations
            .as_visitor(token.org, async |tx| tx.use_scim_token(&token.hash()).await);
        let id = used.await?.ok_or_else(unknown)?;
        Ok(Caller::new(token.org, Actor::Provisioner(id)))
    }
}
