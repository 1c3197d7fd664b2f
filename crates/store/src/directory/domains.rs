//! Domains and their grants.

use cairn_core::{
    Result, SpaceId,
    domain::{Domain, DomainRole, Grant, Grantees},
};
use uuid::Uuid;

use super::unless_taken;
use crate::Tx;

impl Tx {
    /// `None` if the slug is taken.
    pub async fn insert_domain(&mut self, domain: &Domain) -> Result<Option<Domain>> {
        let sql = "WITH space AS (INSERT INTO spaces (org_id, id, kind) VALUES ($1, $2, 'domain'))
                   INSERT INTO domains (org_id, id, slug, name, description, visibility, labels)
                   VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING *";
        self.write_domain(sql, domain).await
    }

    /// `None` if the slug is taken.
    pub async fn update_domain(&mut self, domain: &Domain) -> Result<Option<Domain>> {
        let sql = "UPDATE domains SET slug = $3, name = $4, description = $5, visibility = $6, labels = $7
                   WHERE org_id = $1 AND id = $2 RETURNING *";
        self.write_domain(sql, domain).await
    }

    async fn write_domain(&mut self, sql: &'static str, domain: &Domain) -> Result<Option<Domain>> {
        let write = self
            .query_as(sql)
            .bind(domain.id)
            .bind(&domain.slug)
            .bind(&domain.name)
            .bind(&domain.description);
        unless_taken(
            write.bind(domain.visibility).bind(&domain.labels).fetch_one(self.connection()).await,
        )
    }

    pub async fn domain_for_update(&mut self, id: SpaceId) -> Result<Option<Domain>> {
        let one =
            self.query_as("SELECT * FROM domains WHERE org_id = $1 AND id = $2 FOR NO KEY UPDATE");
        Ok(one.bind(id).fetch_optional(self.connection()).await?)
    }

    /// A removed member's grants are left out: they wait only to be handed on.
    pub async fn grants(&mut self, domain: SpaceId) -> Result<Vec<Grant>> {
        let all = self.query_as(
            "SELECT * FROM (
                 SELECT CASE grantee_id WHEN member_id THEN 'members' WHEN group_id THEN 'groups' ELSE 'agents' END AS kind,
                        grantee_id AS id, role,
                        coalesce((SELECT email FROM members WHERE org_id = $1 AND id = g.member_id AND status <> 'removed'),
                                 (SELECT name FROM groups WHERE org_id = $1 AND id = g.group_id),
                                 (SELECT name FROM agents WHERE org_id = $1 AND id = g.agent_id)) AS name
                 FROM grants g WHERE org_id = $1 AND domain_id = $2
             ) named WHERE name IS NOT NULL ORDER BY kind DESC, name",
        );
        Ok(all.bind(domain).fetch_all(self.connection()).await?)
    }

    /// The domains on which a member, group or agent holds a grant of its own.
    pub async fn grants_to(&mut self, grantee: Uuid) -> Result<Vec<(SpaceId, DomainRole)>> {
        let all = self
            .query_as("SELECT domain_id, role FROM grants WHERE org_id = $1 AND grantee_id = $2");
        Ok(all.bind(grantee).fetch_all(self.connection()).await?)
    }

    pub async fn save_grant(
        &mut self,
        domain: SpaceId,
        kind: Grantees,
        grantee: Uuid,
        role: DomainRole,
    ) -> Result<()> {
        let save = self.query(
            "INSERT INTO grants (org_id, domain_id, member_id, group_id, agent_id, role) VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (org_id, domain_id, grantee_id) DO UPDATE SET role = $6",
        );
        let if_one_of = |column| (kind == column).then_some(grantee);
        let save =
            save.bind(domain).bind(if_one_of(Grantees::Members)).bind(if_one_of(Grantees::Groups));
        save.bind(if_one_of(Grantees::Agents)).bind(role).execute(self.connection()).await?;
        Ok(())
    }

    /// Returns whether there was one.
    pub async fn delete_grant(&mut self, domain: SpaceId, grantee: Uuid) -> Result<bool> {
        let delete = self
            .query("DELETE FROM grants WHERE org_id = $1 AND domain_id = $2 AND grantee_id = $3");
        Ok(delete.bind(domain).bind(grantee).execute(self.connection()).await?.rows_affected() > 0)
    }
}
