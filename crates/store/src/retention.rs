//! An organization's lifecycle settings and legal hold, its receipts of erasure, and the erasure
//! of people.

use std::time::Duration;

use cairn_core::{
    ErasureId, MemberId, OrgId, Result, SpaceId,
    erasure::{Erasure, LegalHold},
    lifecycle::LifecycleSettings,
};
use sqlx::{Executor, types::Json};

use crate::{SpaceTx, Store, Tx};

impl Tx {
    pub async fn lifecycle_settings(&mut self) -> Result<LifecycleSettings> {
        let read = self.query_as(
            "SELECT lifecycle FROM retention WHERE org_id = $1 AND lifecycle IS NOT NULL",
        );
        Ok(self.column::<Json<_>>(read).await?.pop().map(|json| json.0).unwrap_or_default())
    }

    pub async fn legal_hold(&mut self) -> Result<LegalHold> {
        let read = self.query_as(
            "SELECT legal_hold FROM retention WHERE org_id = $1 AND legal_hold IS NOT NULL",
        );
        Ok(self.column::<Json<_>>(read).await?.pop().map(|json| json.0).unwrap_or_default())
    }

    pub async fn set_lifecycle_settings(&mut self, settings: &LifecycleSettings) -> Result<()> {
        let set = self.query(
            "INSERT INTO retention (org_id, lifecycle) VALUES ($1, $2) ON CONFLICT (org_id) DO UPDATE SET lifecycle = $2",
        );
        set.bind(Json(settings)).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn set_legal_hold(&mut self, hold: &LegalHold) -> Result<()> {
        let set = self.query(
            "INSERT INTO retention (org_id, legal_hold) VALUES ($1, $2) ON CONFLICT (org_id) DO UPDATE SET legal_hold = $2",
        );
        set.bind(Json(hold)).execute(self.connection()).await?;
        Ok(())
    }

    /// Queues a pass for each member's space that has had none for this long. Of several servers,
    /// one gets each space.
    pub async fn schedule_lifecycle(&mut self, every: Duration) -> Result<()> {
        let schedule = self.query(
            "WITH due AS (
                 UPDATE spaces SET tended_at = now() WHERE org_id = $1 AND kind <> 'domain' AND tended_at <= now() - $2 RETURNING id
             )
             INSERT INTO jobs (org_id, space_id, kind, payload, size)
             SELECT $1, id, 'lifecycle', '{\"kind\": \"lifecycle\"}', 1 FROM due
             WHERE NOT EXISTS (SELECT FROM jobs WHERE org_id = $1 AND space_id = due.id AND kind = 'lifecycle' AND failed_at IS NULL)",
        );
        schedule.bind(every).execute(self.connection()).await?;
        Ok(())
    }

    /// Adds to the day's count of a language model's tokens, unless that would pass `most`.
    pub async fn spend_llm_tokens(&mut self, tokens: i64, most: i64) -> Result<bool> {
        let spend = self.query(
            "WITH dropped AS (DELETE FROM llm_usage WHERE org_id = $1 AND day < current_date - 7)
             INSERT INTO llm_usage AS used (org_id, day, tokens) SELECT $1, (now() AT TIME ZONE 'UTC')::date, $2 WHERE $2 <= $3
             ON CONFLICT (org_id, day) DO UPDATE SET tokens = used.tokens + $2 WHERE used.tokens + $2 <= $3",
        );
        Ok(spend.bind(tokens).bind(most).execute(self.connection()).await?.rows_affected() == 1)
    }

    /// A receipt that is replayed is kept once.
    pub async fn keep_erasure(&mut self, erasure: &Erasure) -> Result<()> {
        let keep = self.query("INSERT INTO erasures (org_id, id, space_id, receipt) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING");
        keep.bind(erasure.id)
            .bind(erasure.space)
            .bind(Json(erasure))
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// Oldest first.
    pub async fn erasures(&mut self, after: Option<ErasureId>, limit: u32) -> Result<Vec<Erasure>> {
        let page = self.query_as(
            "SELECT receipt FROM erasures WHERE org_id = $1 AND id > $2 ORDER BY id LIMIT $3",
        );
        let page = page.bind(after.map(|id| id.0).unwrap_or_default()).bind(i64::from(limit));
        Ok(self.column::<Json<Erasure>>(page).await?.into_iter().map(|json| json.0).collect())
    }

    /// Those removed at least this many days ago, and not yet erased.
    pub async fn leavers(&mut self, days: u32) -> Result<Vec<MemberId>> {
        let find = self.query_as(
            "SELECT id FROM members WHERE org_id = $1 AND erased_at IS NULL AND removed_at <= now() - make_interval(days => $2)",
        );
        self.column(find.bind(days as i32)).await
    }

    /// One member's spaces, or with `None` all of the organization's.
    pub async fn space_ids(&mut self, member: Option<MemberId>) -> Result<Vec<SpaceId>> {
        let find = self.query_as(
            "SELECT id FROM spaces WHERE org_id = $1 AND ($2::uuid IS NULL OR member_id = $2)",
        );
        self.column(find.bind(member)).await
    }

    /// Lets a system transaction remove personal data from outside a space.
    pub async fn allow_erasure(&mut self) -> Result<()> {
        self.connection().execute(sqlx::raw_sql("SET LOCAL cairn.access = 'erase'")).await?;
        Ok(())
    }
}

impl SpaceTx {
    /// `None` if the space is gone, and `Some(None)` for a domain.
    pub async fn owner(&mut self) -> Result<Option<Option<MemberId>>> {
        let find = self.query_as("SELECT member_id FROM spaces WHERE org_id = $1 AND id = $2");
        Ok(self.column(find).await?.pop())
    }
}

impl Store {
    /// Leaves of one member, or with `None` of all, only an id for the audit log to name. They can
    /// do nothing from then on.
    pub async fn erase_people(&self, org: OrgId, member: Option<MemberId>) -> Result<()> {
        let mut tx = self.begin_system(org).await?;
        tx.allow_erasure().await?;
        for sql in [
            "UPDATE members SET email = id || '@erased.invalid', name = NULL, external_id = NULL, scim = NULL,
                                status = 'removed', removed_at = coalesce(removed_at, now())
             WHERE org_id = $1 AND id = coalesce($2, id)",
            "DELETE FROM credentials WHERE org_id = $1 AND member_id = coalesce($2, member_id)",
            "DELETE FROM passwords WHERE org_id = $1 AND member_id = coalesce($2, member_id)",
            "DELETE FROM hook_health WHERE org_id = $1 AND member_id = coalesce($2, member_id)",
            "UPDATE connections SET sealed = NULL WHERE org_id = $1 AND owner_id = coalesce($2, owner_id)",
            "DELETE FROM identities WHERE org_id = $1 AND member_id = coalesce($2, member_id)",
            "DELETE FROM domain_proposals WHERE org_id = $1 AND member_id = coalesce($2, member_id)",
        ] {
            tx.query(sql).bind(member).execute(tx.connection()).await?;
        }
        tx.commit().await
    }
}

impl Tx {
    /// The last step in erasing a member, so that one who is only half erased is tried again.
    pub async fn mark_erased(&mut self, member: Option<MemberId>) -> Result<()> {
        let mark = self.query("UPDATE members SET erased_at = now() WHERE org_id = $1 AND id = coalesce($2, id) AND erased_at IS NULL");
        mark.bind(member).execute(self.connection()).await?;
        Ok(())
    }

    /// With its spaces gone, leaves of an organization only its id, audit log and receipts.
    pub async fn erase_directory(&mut self) -> Result<()> {
        for sql in [
            "DELETE FROM groups WHERE org_id = $1",
            "DELETE FROM agents WHERE org_id = $1",
            "DELETE FROM identity_providers WHERE org_id = $1",
            "DELETE FROM scim_tokens WHERE org_id = $1",
            "DELETE FROM settings WHERE org_id = $1",
            "DELETE FROM device_logins WHERE org_id = $1",
            "DELETE FROM password_attempts WHERE org_id = $1",
            "UPDATE organizations SET slug = 'erased-' || id, name = 'Erased' WHERE id = $1",
        ] {
            self.query(sql).execute(self.connection()).await?;
        }
        Ok(())
    }
}
