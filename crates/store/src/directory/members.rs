use cairn_core::{
    MemberId, Result, SpaceId,
    directory::{Member, MemberStatus, Role},
};

use crate::Tx;

impl Tx {
    /// Adds a member with an empty private space, unless the email address is taken.
    pub async fn insert_member(
        &mut self,
        email: &str,
        role: Role,
        status: MemberStatus,
    ) -> Result<Option<Member>> {
        let insert = self.query_as(
            "WITH member AS (
                 INSERT INTO members (org_id, id, email, role, status) VALUES ($1, $2, $3, $4, $5)
                 ON CONFLICT DO NOTHING RETURNING *
             ), space AS (
                 INSERT INTO spaces (org_id, id, kind, member_id) SELECT org_id, $6, 'private', id FROM member
             )
             SELECT * FROM member",
        );
        let insert = insert.bind(MemberId::generate()).bind(email).bind(role).bind(status);
        Ok(insert.bind(SpaceId::generate()).fetch_optional(self.connection()).await?)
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
}
