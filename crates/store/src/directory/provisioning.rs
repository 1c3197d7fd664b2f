//! SCIM tokens, and what an identity provider keeps beside members and groups.

use cairn_core::{
    CredentialId, GroupId, MemberId, Result,
    directory::{Member, ScimToken},
};
use serde_json::{Map, Value};
use sqlx::types::Json;

use super::unless_taken;
use crate::Tx;

macro_rules! from_people {
    () => {
        " FROM members WHERE org_id = $1 AND status <> 'removed' AND NOT service_account"
    };
}

/// A member who is no service account, and has not been removed.
#[derive(sqlx::FromRow)]
pub struct Person {
    #[sqlx(flatten)]
    pub member: Member,
    /// They are suspended, and by the provider.
    pub deprovisioned: bool,
    #[sqlx(json(nullable))]
    pub scim: Option<Map<String, Value>>,
}

pub enum Who<'a> {
    Id(MemberId),
    UserName(&'a str),
    ExternalId(&'a str),
}

impl Tx {
    pub async fn scim_tokens(&mut self) -> Result<Vec<ScimToken>> {
        let all = self.query_as("SELECT * FROM scim_tokens WHERE org_id = $1 ORDER BY id");
        Ok(all.fetch_all(self.connection()).await?)
    }

    pub async fn insert_scim_token(&mut self, name: &str, secret_hash: &[u8]) -> Result<ScimToken> {
        let insert = self.query_as("INSERT INTO scim_tokens (org_id, id, name, secret_hash) VALUES ($1, $2, $3, $4) RETURNING *");
        Ok(insert
            .bind(CredentialId::generate())
            .bind(name)
            .bind(secret_hash)
            .fetch_one(self.connection())
            .await?)
    }

    /// Returns whether there was one.
    pub async fn delete_scim_token(&mut self, id: CredentialId) -> Result<bool> {
        let delete = self.query("DELETE FROM scim_tokens WHERE org_id = $1 AND id = $2");
        Ok(delete.bind(id).execute(self.connection()).await?.rows_affected() > 0)
    }

    pub async fn use_scim_token(&mut self, secret_hash: &[u8]) -> Result<Option<CredentialId>> {
        let mark = self.query_as("UPDATE scim_tokens SET last_used_at = now() WHERE org_id = $1 AND secret_hash = $2 RETURNING id");
        Ok(self.column(mark.bind(secret_hash)).await?.pop())
    }

    pub async fn person(&mut self, who: Who<'_>) -> Result<Option<Person>> {
        let one = match who {
            Who::Id(id) => {
                self.query_as(concat!("SELECT *", from_people!(), " AND id = $2")).bind(id)
            }
            Who::UserName(name) => self
                .query_as(concat!(
                    "SELECT *",
                    from_people!(),
                    " AND user_name = (SELECT lower($2))"
                ))
                .bind(name),
            Who::ExternalId(id) => {
                self.query_as(concat!("SELECT *", from_people!(), " AND external_id = $2")).bind(id)
            }
        };
        Ok(one.fetch_optional(self.connection()).await?)
    }

    /// In the order of joining.
    pub async fn people(&mut self, skip: usize, limit: usize) -> Result<Vec<Person>> {
        let page =
            self.query_as(concat!("SELECT *", from_people!(), " ORDER BY id OFFSET $2 LIMIT $3"));
        Ok(page.bind(skip as i64).bind(limit as i64).fetch_all(self.connection()).await?)
    }

    pub async fn count_people(&mut self) -> Result<usize> {
        let count = self.query_as(concat!("SELECT count(*)", from_people!()));
        Ok(self.column::<i64>(count).await?.pop().unwrap_or_default() as usize)
    }

    pub async fn service_account_ids(&mut self) -> Result<Vec<MemberId>> {
        self.column(self.query_as("SELECT id FROM members WHERE org_id = $1 AND service_account"))
            .await
    }

    /// Returns false if the user name is taken.
    pub async fn set_scim_attributes(
        &mut self,
        id: MemberId,
        attributes: &Map<String, Value>,
    ) -> Result<bool> {
        let set = self.query("UPDATE members SET scim = $3 WHERE org_id = $1 AND id = $2");
        Ok(unless_taken(set.bind(id).bind(Json(attributes)).execute(self.connection()).await)?
            .is_some())
    }

    pub async fn lock_group(&mut self, id: GroupId) -> Result<()> {
        let lock = self.query("SELECT FROM groups WHERE org_id = $1 AND id = $2 FOR NO KEY UPDATE");
        lock.bind(id).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn set_group_external_id(
        &mut self,
        id: GroupId,
        external_id: Option<&str>,
    ) -> Result<()> {
        let set = self.query("UPDATE groups SET external_id = $3 WHERE org_id = $1 AND id = $2");
        set.bind(id).bind(external_id).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn revoke_every_credential(&mut self, member: MemberId) -> Result<()> {
        let revoke = self.query("UPDATE credentials SET revoked_at = now() WHERE org_id = $1 AND member_id = $2 AND revoked_at IS NULL");
        revoke.bind(member).execute(self.connection()).await?;
        Ok(())
    }
}
