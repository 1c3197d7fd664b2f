use std::time::Duration;

use cairn_core::{MemberId, Result};

use crate::Tx;

#[derive(sqlx::FromRow)]
pub struct DeviceLogin {
    pub name: String,
    pub decided_by: Option<MemberId>,
    pub approved: Option<bool>,
}

impl Tx {
    /// Also drops those that have expired.
    pub async fn insert_device_login(
        &mut self,
        secret_hash: &[u8],
        user_code: &str,
        name: &str,
        lifetime: Duration,
    ) -> Result<()> {
        let insert = self.query(
            "WITH dropped AS (DELETE FROM device_logins WHERE org_id = $1 AND expires_at <= now())
             INSERT INTO device_logins (org_id, secret_hash, user_code, name, expires_at) VALUES ($1, $2, $3, $4, now() + $5)",
        );
        insert
            .bind(secret_hash)
            .bind(user_code)
            .bind(name)
            .bind(lifetime)
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// Returns its name, if it was still waiting.
    pub async fn decide_device_login(
        &mut self,
        user_code: &str,
        approved: bool,
    ) -> Result<Option<String>> {
        let decide = self.query_as(
            "UPDATE device_logins SET decided_by = caller_member(), approved = $3
             WHERE org_id = $1 AND user_code = $2 AND decided_by IS NULL AND expires_at > now() RETURNING name",
        );
        Ok(self.column(decide.bind(user_code).bind(approved)).await?.pop())
    }

    /// Removes it. Rolling back leaves it waiting.
    pub async fn take_device_login(&mut self, secret_hash: &[u8]) -> Result<Option<DeviceLogin>> {
        let take = self.query_as("DELETE FROM device_logins WHERE org_id = $1 AND secret_hash = $2 AND expires_at > now() RETURNING *");
        Ok(take.bind(secret_hash).fetch_optional(self.connection()).await?)
    }
}
