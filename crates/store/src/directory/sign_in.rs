//! Passwords, providers and the identities that providers vouch for.

use std::time::Duration;

use cairn_core::{MemberId, Result, directory::Member, sign_in::Provider};
use sqlx::types::Json;

use crate::Tx;

#[derive(sqlx::FromRow)]
pub struct StoredProvider {
    #[sqlx(json)]
    pub settings: Provider,
    /// Encrypted.
    pub client_secret: Option<Vec<u8>>,
}

impl Tx {
    pub async fn password_hash(&mut self, member: MemberId) -> Result<Option<String>> {
        let one = self.query_as("SELECT hash FROM passwords WHERE org_id = $1 AND member_id = $2");
        Ok(one.bind(member).fetch_optional(self.connection()).await?.map(|(hash,)| hash))
    }

    pub async fn set_password_hash(&mut self, member: MemberId, hash: &str) -> Result<()> {
        let set = self.query(
            "INSERT INTO passwords (org_id, member_id, hash) VALUES ($1, $2, $3)
             ON CONFLICT (org_id, member_id) DO UPDATE SET hash = $3",
        );
        set.bind(member).bind(hash).execute(self.connection()).await?;
        Ok(())
    }

    /// Counts an attempt. Returns how many this window has seen, and how long it still lasts.
    pub async fn count_password_attempt(
        &mut self,
        email_hash: &[u8],
        window: Duration,
    ) -> Result<(i32, Duration)> {
        self.query("DELETE FROM password_attempts WHERE org_id = $1 AND ends_at <= now()")
            .execute(self.connection())
            .await?;
        let count = self.query_as(
            "INSERT INTO password_attempts AS seen (org_id, email_hash, attempts, ends_at) VALUES ($1, $2, 1, now() + $3)
             ON CONFLICT (org_id, email_hash) DO UPDATE SET attempts = seen.attempts + 1
             RETURNING attempts, extract(epoch FROM ends_at - now())::int",
        );
        let (attempts, seconds): (i32, i32) =
            count.bind(email_hash).bind(window).fetch_one(self.connection()).await?;
        Ok((attempts, Duration::from_secs(seconds.unsigned_abs().into())))
    }

    pub async fn clear_password_attempts(&mut self, email_hash: &[u8]) -> Result<()> {
        let clear =
            self.query("DELETE FROM password_attempts WHERE org_id = $1 AND email_hash = $2");
        clear.bind(email_hash).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn provider(&mut self) -> Result<Option<StoredProvider>> {
        Ok(self
            .query_as("SELECT * FROM identity_providers WHERE org_id = $1")
            .fetch_optional(self.connection())
            .await?)
    }

    pub async fn save_provider(&mut self, provider: &StoredProvider) -> Result<()> {
        let save = self.query(
            "INSERT INTO identity_providers (org_id, settings, client_secret) VALUES ($1, $2, $3)
             ON CONFLICT (org_id) DO UPDATE SET settings = $2, client_secret = $3",
        );
        save.bind(Json(&provider.settings))
            .bind(&provider.client_secret)
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// Swaps a ciphertext for another of the same secret, unless the secret has changed meanwhile.
    pub async fn replace_provider_secret(&mut self, old: &[u8], new: &[u8]) -> Result<()> {
        let swap = self.query("UPDATE identity_providers SET client_secret = $3 WHERE org_id = $1 AND client_secret = $2");
        swap.bind(old).bind(new).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn delete_provider(&mut self) -> Result<()> {
        self.query("DELETE FROM identity_providers WHERE org_id = $1")
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub async fn member_by_identity(
        &mut self,
        issuer: &str,
        subject: &str,
    ) -> Result<Option<Member>> {
        let one = self.query_as(
            "SELECT * FROM members WHERE org_id = $1 AND status <> 'removed' AND id =
                 (SELECT member_id FROM identities WHERE org_id = $1 AND issuer = $2 AND subject = $3)",
        );
        Ok(one.bind(issuer).bind(subject).fetch_optional(self.connection()).await?)
    }

    /// Gives a member this identity in place of any they had at its issuer. Returns false if
    /// another member has it.
    pub async fn bind_identity(
        &mut self,
        member: MemberId,
        issuer: &str,
        subject: &str,
    ) -> Result<bool> {
        let release = self.query(
            "DELETE FROM identities i WHERE org_id = $1 AND issuer = $2 AND (member_id = $4 OR (subject = $3
                 AND (SELECT status FROM members WHERE org_id = $1 AND id = i.member_id) = 'removed'))",
        );
        release.bind(issuer).bind(subject).bind(member).execute(self.connection()).await?;
        let bind = self.query(
            "INSERT INTO identities (org_id, issuer, subject, member_id) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        );
        Ok(bind
            .bind(issuer)
            .bind(subject)
            .bind(member)
            .execute(self.connection())
            .await?
            .rows_affected()
            > 0)
    }
}
