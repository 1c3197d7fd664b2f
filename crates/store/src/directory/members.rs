use cairn_core::{MemberId, Result, SpaceId, directory::Member};

use super::unless_taken;
use crate::Tx;

impl Tx {
    /// Adds a member with an empty private space, unless their email address or external id is taken.
    pub async fn insert_member(&mut self, member: &Member) -> Result<Option<Member>> {
        let insert = self.query_as(
            "WITH member AS (
                 INSERT INTO members (org_id, id, email, name, role, status, service_account, external_id, joined, deprovisioned)
                 VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $6 = 'active', $6 = 'suspended') ON CONFLICT DO NOTHING RETURNING *
             ), space AS (
                 INSERT INTO spaces (org_id, id, kind, member_id) SELECT org_id, $9, 'private', id FROM member
             )
             SELECT * FROM member",
        );
        let insert = insert
            .bind(member.id)
            .bind(&member.email)
            .bind(&member.name)
            .bind(member.role)
            .bind(member.status);
        let insert =
            insert.bind(member.service_account).bind(&member.external_id).bind(SpaceId::generate());
        Ok(insert.fetch_optional(self.connection()).await?)
    }

    /// `None` if the email address or the external id is taken.
    pub async fn update_member(&mut self, member: &Member) -> Result<Option<Member>> {
        let update = self.query_as(
            "UPDATE members SET name = $3, role = $4, external_id = $6, email = $7,
                                status = CASE WHEN $5 = 'active' AND NOT joined THEN 'invited' ELSE $5 END,
                                deprovisioned = $5 = 'suspended'
                                    AND CASE status WHEN 'suspended' THEN deprovisioned ELSE caller_actor() = 'provisioner' END,
                                removed_at = CASE WHEN $5 = 'removed' THEN now() END
             WHERE org_id = $1 AND id = $2 RETURNING *",
        );
        let update = update
            .bind(member.id)
            .bind(&member.name)
            .bind(member.role)
            .bind(member.status)
            .bind(&member.external_id)
            .bind(&member.email);
        unless_taken(update.fetch_one(self.connection()).await)
    }

    /// Makes an invited member active, and returns them as they then are.
    pub async fn activate_member(&mut self, id: MemberId) -> Result<Option<Member>> {
        let activate = self.query("UPDATE members SET status = 'active', joined = true WHERE org_id = $1 AND id = $2 AND status = 'invited'");
        activate.bind(id).execute(self.connection()).await?;
        self.member(id).await
    }

    /// Locks a member together with the active owners, so that two changes cannot each leave the
    /// other's owner as the last. Returns those owners.
    pub async fn lock_member_and_owners(&mut self, id: MemberId) -> Result<Vec<MemberId>> {
        let lock = self.query_as(
            "SELECT id, role = 'owner' AND status = 'active' FROM members
             WHERE org_id = $1 AND (id = $2 OR (role = 'owner' AND status = 'active'))
             ORDER BY id FOR NO KEY UPDATE",
        );
        let locked: Vec<(MemberId, bool)> = lock.bind(id).fetch_all(self.connection()).await?;
        Ok(locked.into_iter().filter_map(|(id, owner)| owner.then_some(id)).collect())
    }

    pub async fn member(&mut self, id: MemberId) -> Result<Option<Member>> {
        let one = self.query_as("SELECT * FROM members WHERE org_id = $1 AND id = $2");
        Ok(one.bind(id).fetch_optional(self.connection()).await?)
    }

    pub async fn member_by_email(&mut self, email: &str) -> Result<Option<Member>> {
        let one = self.query_as(
            "SELECT * FROM members WHERE org_id = $1 AND email = $2 AND status <> 'removed'",
        );
        Ok(one.bind(email).fetch_optional(self.connection()).await?)
    }

    pub async fn member_by_external_id(&mut self, external_id: &str) -> Result<Option<Member>> {
        let one = self.query_as(
            "SELECT * FROM members WHERE org_id = $1 AND external_id = $2 AND status <> 'removed'",
        );
        Ok(one.bind(external_id).fetch_optional(self.connection()).await?)
    }

    /// In the order of joining.
    pub async fn members(
        &mut self,
        removed: bool,
        after: Option<MemberId>,
        limit: u32,
    ) -> Result<Vec<Member>> {
        let page = self.query_as(
            "SELECT * FROM members WHERE org_id = $1 AND (status = 'removed') = $2 AND id > $3 ORDER BY id LIMIT $4",
        );
        let page = page
            .bind(removed)
            .bind(after.map(|id| id.0).unwrap_or_default())
            .bind(i64::from(limit));
        Ok(page.fetch_all(self.connection()).await?)
    }
}
