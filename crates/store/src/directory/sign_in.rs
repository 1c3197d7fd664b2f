//! Passwords, providers and the identities that providers vouch for.

use std::time::Duration;

use cairn_core::{MemberId, Result, journal::Withdrawal, sign_in::Provider};
use sqlx::types::Json;

use crate::{
    kernel::Tx,
    sql::{
        in_org::{execute, rows, values},
        only,
    },
};

pub struct StoredProvider {
    pub settings: Provider,
    /// Encrypted.
    pub client_secret: Option<Vec<u8>>,
}

impl Tx {
    pub async fn password_hash(&mut self, member: MemberId) -> Result<Option<String>> {
        Ok(values!(
            self,
            "SELECT hash FROM passwords WHERE org_id = $1 AND member_id = $2",
            member.0
        )
        .await?
        .pop())
    }

    pub async fn set_password_hash(&mut self, member: MemberId, hash: &str) -> Result<()> {
        self.delete_password(member).await?;
        execute!(
            self,
            "INSERT INTO passwords (org_id, member_id, hash) VALUES ($1, $2, $3)
             ON CONFLICT (org_id, member_id) DO UPDATE SET hash = $3",
            member.0,
            hash
        )
        .await?;
        Ok(())
    }

    /// Returns whether there was one.
    pub async fn delete_password(&mut self, member: MemberId) -> Result<bool> {
        let deleted =
            execute!(self, "DELETE FROM passwords WHERE org_id = $1 AND member_id = $2", member.0);
        let was_there = deleted.await?.rows_affected() > 0;
        if was_there {
            self.note_withdrawal(Withdrawal::Password { member });
        }
        Ok(was_there)
    }

    pub async fn note_sign_in(&mut self, member: MemberId) -> Result<()> {
        execute!(self, "INSERT INTO sign_ins (org_id, member_id) VALUES ($1, $2) ON CONFLICT (org_id, member_id) DO UPDATE SET signed_in_at = excluded.signed_in_at", member.0).await?;
        Ok(())
    }

    pub async fn sign_in_is_due(&mut self, member: MemberId) -> Result<bool> {
        let is_due = self.query_as(composed!("SELECT ", sign_in_is_due!("$2"))).bind(member);
        only(self.column(is_due).await?)
    }

    /// Whether they have an identity at the organization's present provider.
    pub async fn is_linked(&mut self, member: MemberId) -> Result<bool> {
        let found = values!(self,
            "SELECT member_id FROM identities WHERE org_id = $1 AND member_id = $2
                AND issuer = (SELECT settings ->> 'issuer' FROM identity_providers WHERE org_id = $1)", member.0);
        Ok(!found.await?.is_empty())
    }

    /// Counts an attempt. Returns how many this window has seen, and how long it still lasts.
    pub async fn count_password_attempt(
        &mut self,
        email_hash: &[u8],
        window: Duration,
    ) -> Result<(i32, Duration)> {
        execute!(self, "DELETE FROM password_attempts WHERE org_id = $1 AND ends_at <= now()")
            .await?;
        let counted = rows!(
            self,
            r#"WITH counted AS (
             INSERT INTO password_attempts AS seen (org_id, email_hash, attempts, ends_at) VALUES ($1, $2, 1, now() + $3)
               ON CONFLICT (org_id, email_hash) DO UPDATE SET attempts = seen.attempts + 1
               RETURNING attempts, ends_at)
             SELECT attempts AS "attempts!", extract(epoch FROM ends_at - now())::int AS "seconds!" FROM counted"#,
            email_hash,
            window as _
        );
        let counted = only(counted.await?)?;
        Ok((counted.attempts, Duration::from_secs(counted.seconds.unsigned_abs().into())))
    }

    pub async fn clear_password_attempts(&mut self, email_hash: &[u8]) -> Result<()> {
        execute!(
            self,
            "DELETE FROM password_attempts WHERE org_id = $1 AND email_hash = $2",
            email_hash
        )
        .await?;
        Ok(())
    }

    pub async fn provider(&mut self) -> Result<Option<StoredProvider>> {
        let mut found = rows!(self, r#"SELECT settings AS "settings: Json<Provider>", client_secret FROM identity_providers WHERE org_id = $1"#).await?;
        Ok(found.pop().map(|row| StoredProvider {
            settings: row.settings.0,
            client_secret: row.client_secret,
        }))
    }

    pub async fn save_provider(&mut self, provider: &StoredProvider) -> Result<()> {
        self.note_end_of_issuer(Some(&provider.settings.issuer)).await?;
        if !provider.settings.allow_passwords {
            self.note_withdrawal(Withdrawal::Passwords);
        }
        execute!(
            self,
            "INSERT INTO identity_providers (org_id, settings, client_secret) VALUES ($1, $2, $3)
             ON CONFLICT (org_id) DO UPDATE SET settings = $2, client_secret = $3",
            Json(&provider.settings) as _,
            provider.client_secret
        )
        .await?;
        Ok(())
    }

    /// Swaps a ciphertext for another of the same secret, unless the secret has changed meanwhile.
    pub async fn replace_provider_secret(&mut self, old: &[u8], new: &[u8]) -> Result<()> {
        execute!(self, "UPDATE identity_providers SET client_secret = $3 WHERE org_id = $1 AND client_secret = $2", old, new).await?;
        Ok(())
    }

    pub async fn drop_provider_secret(&mut self) -> Result<()> {
        execute!(self, "UPDATE identity_providers SET client_secret = NULL WHERE org_id = $1")
            .await?;
        Ok(())
    }

    pub async fn delete_provider(&mut self) -> Result<()> {
        self.note_end_of_issuer(None).await?;
        execute!(self, "DELETE FROM identity_providers WHERE org_id = $1").await?;
        Ok(())
    }

    async fn note_end_of_issuer(&mut self, next: Option<&str>) -> Result<()> {
        let present = self.provider().await?.map(|provider| provider.settings.issuer);
        if let Some(issuer) = present.filter(|issuer| Some(issuer.as_str()) != next) {
            self.note_withdrawal(Withdrawal::Issuer { issuer });
        }
        Ok(())
    }

    /// Gives a member this identity in place of any they had at its issuer. Returns false if
    /// another member has it.
    pub async fn bind_identity(
        &mut self,
        member: MemberId,
        issuer: &str,
        subject: &str,
    ) -> Result<bool> {
        execute!(self,
            "DELETE FROM identities i WHERE org_id = $1 AND issuer = $2 AND (member_id = $4 OR (subject = $3
                 AND (SELECT status FROM members WHERE org_id = $1 AND id = i.member_id) = 'removed'))",
            issuer, subject, member.0).await?;
        let bound = execute!(
            self,
            "INSERT INTO identities (org_id, issuer, subject, member_id) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            issuer,
            subject,
            member.0
        );
        Ok(bound.await?.rows_affected() > 0)
    }

    /// Returns whether they had one.
    pub async fn unbind_identities(&mut self, member: MemberId) -> Result<bool> {
        let unbound =
            execute!(self, "DELETE FROM identities WHERE org_id = $1 AND member_id = $2", member.0);
        Ok(unbound.await?.rows_affected() > 0)
    }
}
