use std::time::Duration;

use cairn_core::{
    AgentId, CredentialId, MemberId, Result,
    directory::{Credential, MemberStatus, Role},
};

use crate::Tx;

/// The columns of a [`Credential`], from `credentials`.
macro_rules! credential {
    () => {
        "*, (SELECT a.name FROM agents a WHERE a.org_id = $1 AND a.id = agent_id) AS agent"
    };
}

pub struct CredentialRow<'a> {
    pub member: MemberId,
    pub agent: Option<AgentId>,
    pub secret_hash: &'a [u8],
    pub name: Option<&'a str>,
    pub read_only: bool,
    pub lifetime: Duration,
}

/// A credential together with the present standing of its member and agent.
#[derive(sqlx::FromRow)]
pub struct Holder {
    pub id: CredentialId,
    pub member_id: MemberId,
    pub agent_id: Option<AgentId>,
    pub read_only: bool,
    pub expired: bool,
    pub revoked: bool,
    pub recently_used: bool,
    pub role: Role,
    pub status: MemberStatus,
    pub agent_disabled: bool,
}

impl Tx {
    pub async fn insert_credential(&mut self, row: CredentialRow<'_>) -> Result<Credential> {
        let insert = self.query_as(concat!(
            "INSERT INTO credentials (org_id, id, member_id, agent_id, secret_hash, name, read_only, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, now() + $8) RETURNING ", credential!()
        ));
        let insert = insert.bind(CredentialId::generate()).bind(row.member).bind(row.agent);
        let insert =
            insert.bind(row.secret_hash).bind(row.name).bind(row.read_only).bind(row.lifetime);
        Ok(insert.fetch_one(self.connection()).await?)
    }

    pub async fn holder(&mut self, secret_hash: &[u8]) -> Result<Option<Holder>> {
        let one = self.query_as(
            "SELECT c.id, c.member_id, c.agent_id, c.read_only, c.expires_at <= now() AS expired,
                    c.revoked_at IS NOT NULL AS revoked,
                    coalesce(c.last_used_at > now() - interval '1 minute', false) AS recently_used,
                    m.role, m.status, coalesce(a.disabled, false) AS agent_disabled
             FROM credentials c
             JOIN members m ON m.org_id = $1 AND m.id = c.member_id
             LEFT JOIN agents a ON a.org_id = $1 AND a.id = c.agent_id
             WHERE c.org_id = $1 AND c.secret_hash = $2",
        );
        Ok(one.bind(secret_hash).fetch_optional(self.connection()).await?)
    }

    pub async fn mark_credential_used(&mut self, id: CredentialId) -> Result<()> {
        let mark =
            self.query("UPDATE credentials SET last_used_at = now() WHERE org_id = $1 AND id = $2");
        mark.bind(id).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn credentials_of(&mut self, member: MemberId) -> Result<Vec<Credential>> {
        let all = self.query_as(concat!(
            "SELECT ",
            credential!(),
            " FROM credentials WHERE org_id = $1 AND member_id = $2 ORDER BY id"
        ));
        Ok(all.bind(member).fetch_all(self.connection()).await?)
    }

    pub async fn revoke_credential(&mut self, id: CredentialId) -> Result<Option<Credential>> {
        let revoke = self.query_as(concat!(
            "UPDATE credentials SET revoked_at = coalesce(revoked_at, now())
             WHERE org_id = $1 AND id = $2 RETURNING ",
            credential!()
        ));
        Ok(revoke.bind(id).fetch_optional(self.connection()).await?)
    }
}
