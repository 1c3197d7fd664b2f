//! Receipts of erasure, and the erasure of people.

use cairn_core::{ErasureId, MemberId, Result, SpaceId, erasure::Erasure, journal::Withdrawal};
use sqlx::{Executor, types::Json};

use crate::{
    kernel::Tx,
    sql::in_org::{execute, values},
    worker::Task,
};

impl Tx {
    /// A receipt that is replayed is kept once.
    pub async fn keep_erasure(&mut self, erasure: &Erasure) -> Result<()> {
        execute!(self, "INSERT INTO erasures (org_id, id, space_id, receipt) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING", erasure.id.0, erasure.space as _, Json(erasure) as _).await?;
        self.note_withdrawal(Withdrawal::Content { receipt: erasure.clone() });
        Ok(())
    }

    /// Oldest first.
    pub async fn erasures(&mut self, after: Option<ErasureId>, limit: u32) -> Result<Vec<Erasure>> {
        let page = values!(
            self,
            r#"SELECT receipt AS "receipt: Json<Erasure>" FROM erasures WHERE org_id = $1 AND id > $2 ORDER BY id LIMIT $3"#,
            after.map(|id| id.0).unwrap_or_default(),
            i64::from(limit)
        );
        Ok(page.await?.into_iter().map(|json| json.0).collect())
    }

    /// Those removed at least this many days ago, and not yet erased.
    pub async fn leavers(&mut self, days: u32) -> Result<Vec<MemberId>> {
        let found = values!(
            self,
            r#"SELECT id AS "id: MemberId" FROM members WHERE org_id = $1 AND erased_at IS NULL AND removed_at <= now() - make_interval(days => $2)"#,
            days as i32
        );
        Ok(found.await?)
    }

    /// One member's spaces, or with `None` all of the organization's but its subjects'.
    pub async fn space_ids(&mut self, member: Option<MemberId>) -> Result<Vec<SpaceId>> {
        let found = values!(
            self,
            r#"SELECT id AS "id: SpaceId" FROM spaces WHERE org_id = $1 AND kind <> 'subject' AND ($2::uuid IS NULL OR member_id = $2)"#,
            member as _
        );
        Ok(found.await?)
    }

    pub async fn every_space(&mut self) -> Result<Vec<SpaceId>> {
        Ok(values!(self, r#"SELECT id AS "id: SpaceId" FROM spaces WHERE org_id = $1"#).await?)
    }

    /// Does for all of an organization's subjects at once what abandoning does for one space.
    pub async fn abandon_subjects(&mut self) -> Result<()> {
        self.has_queued[0] = true;
        execute!(self,
            "WITH abandoned AS (
                 UPDATE spaces SET kind = 'erased', agent_id = NULL, subject = NULL WHERE org_id = $1 AND kind = 'subject' RETURNING id
             ), undone AS (DELETE FROM jobs WHERE org_id = $1 AND space_id IN (SELECT id FROM abandoned))
             INSERT INTO jobs (org_id, space_id, kind, payload, size) SELECT $1, id, $2::jsonb ->> 'kind', $2, 1 FROM abandoned",
            Json(Task::Erase) as _).await?;
        Ok(())
    }

    /// Lets a system transaction remove personal data from outside a space.
    pub async fn allow_erasure(&mut self) -> Result<()> {
        self.connection().execute(sqlx::raw_sql("SET LOCAL cairn.access = 'erase'")).await?;
        Ok(())
    }
}

impl Tx {
    /// Leaves of one member, or with `None` of all, only an id for the audit log to name. They can
    /// do nothing from then on.
    pub async fn erase_people(&mut self, member: Option<MemberId>) -> Result<()> {
        execute!(self, "UPDATE members SET email = id || '@erased.invalid', name = NULL, external_id = NULL, scim = NULL,
                                status = 'removed', removed_at = coalesce(removed_at, (SELECT now())),
                                erased_at = coalesce(erased_at, (SELECT now()))
             WHERE org_id = $1 AND id = coalesce($2, id)", member as _).await?;
        execute!(
            self,
            "DELETE FROM credentials WHERE org_id = $1 AND member_id = coalesce($2, member_id)",
            member as _
        )
        .await?;
        execute!(
            self,
            "DELETE FROM passwords WHERE org_id = $1 AND member_id = coalesce($2, member_id)",
            member as _
        )
        .await?;
        execute!(
            self,
            "DELETE FROM hook_health WHERE org_id = $1 AND member_id = coalesce($2, member_id)",
            member as _
        )
        .await?;
        execute!(
            self,
            "DELETE FROM sign_ins WHERE org_id = $1 AND member_id = coalesce($2, member_id)",
            member as _
        )
        .await?;
        execute!(
            self,
            "DELETE FROM scim_tokens WHERE org_id = $1 AND owner_id = coalesce($2, owner_id)",
            member as _
        )
        .await?;
        execute!(self, "UPDATE connections SET sealed = NULL WHERE org_id = $1 AND owner_id = coalesce($2, owner_id)", member as _).await?;
        execute!(
            self,
            "DELETE FROM identities WHERE org_id = $1 AND member_id = coalesce($2, member_id)",
            member as _
        )
        .await?;
        execute!(self, "DELETE FROM document_feedback WHERE org_id = $1 AND member_id = coalesce($2, member_id)", member as _).await?;
        execute!(self, "DELETE FROM domain_proposals WHERE org_id = $1 AND member_id = coalesce($2, member_id)", member as _).await?;
        execute!(
            self,
            "DELETE FROM replies WHERE org_id = $1 AND asker_id = coalesce($2, asker_id)",
            member as _
        )
        .await?;
        Ok(())
    }

    /// With its spaces abandoned, leaves of an organization only its id, audit log and receipts.
    pub async fn erase_directory(&mut self) -> Result<()> {
        execute!(self, "DELETE FROM groups WHERE org_id = $1").await?;
        execute!(self, "DELETE FROM agents WHERE org_id = $1").await?;
        execute!(self, "DELETE FROM identity_providers WHERE org_id = $1").await?;
        execute!(self, "DELETE FROM settings WHERE org_id = $1").await?;
        execute!(self, "DELETE FROM device_logins WHERE org_id = $1").await?;
        execute!(self, "DELETE FROM password_attempts WHERE org_id = $1").await?;
        execute!(
            self,
            "UPDATE organizations SET slug = 'erased-' || id, name = 'Erased' WHERE id = $1"
        )
        .await?;
        Ok(())
    }
}
