use cairn_core::{
    DeviceId, Result,
    capture::{CapturePolicy, HealthReport, HookHealth},
};
use sqlx::types::Json;
use uuid::Uuid;

use crate::{
    kernel::Tx,
    sql::in_org::{execute, rows, values},
};

const DEVICES_PER_MEMBER: i64 = 20;

impl Tx {
    pub async fn capture_policy(&mut self) -> Result<CapturePolicy> {
        let stored = values!(
            self,
            r#"SELECT capture AS "capture: Json<CapturePolicy>" FROM settings WHERE org_id = $1"#
        );
        let first = || CapturePolicy { revision: 1, ..CapturePolicy::default() };
        Ok(stored.await?.pop().flatten().map_or_else(first, |json| json.0))
    }

    /// Returns false unless it follows the stored revision.
    pub async fn set_capture_policy(&mut self, policy: &CapturePolicy) -> Result<bool> {
        let set = execute!(self,
            "INSERT INTO settings (org_id, capture) VALUES ($1, $2) ON CONFLICT (org_id) DO UPDATE SET capture = $2
             WHERE coalesce((settings.capture ->> 'revision')::bigint, 1) + 1 = ($2 ->> 'revision')::bigint", Json(policy) as _);
        Ok(set.await?.rows_affected() == 1)
    }

    /// Keeps the caller's report, and those of their other latest devices.
    pub async fn report_health(&mut self, device: DeviceId, health: &HookHealth) -> Result<()> {
        execute!(self,
            "WITH dropped AS (
                 DELETE FROM hook_health WHERE org_id = $1 AND member_id = caller_member() AND device_id = ANY (ARRAY(
                     SELECT device_id FROM hook_health WHERE org_id = $1 AND member_id = caller_member() AND device_id <> $2
                     ORDER BY reported_at DESC OFFSET $4))
             )
             INSERT INTO hook_health (org_id, member_id, device_id, health) VALUES ($1, caller_member(), $2, $3)
             ON CONFLICT (org_id, member_id, device_id) DO UPDATE SET health = $3, reported_at = excluded.reported_at",
            device.0, Json(health) as _, DEVICES_PER_MEMBER - 1).await?;
        Ok(())
    }

    /// By member and device, after those that a page ended with.
    pub async fn health_reports(
        &mut self,
        [member, device]: [Uuid; 2],
        limit: u32,
    ) -> Result<Vec<HealthReport>> {
        let page = rows!(
            self,
            r#"SELECT member_id, device_id, reported_at, health AS "health: Json<HookHealth>", m.email FROM hook_health h,
                   LATERAL (SELECT email, status FROM members WHERE org_id = $1 AND id = h.member_id LIMIT 1) m
               WHERE h.org_id = $1 AND (member_id, device_id) > ($2, $3) AND m.status <> 'removed'
               ORDER BY member_id, device_id LIMIT $4"#,
            member,
            device,
            i64::from(limit)
        );
        let reports = page.await?.into_iter().map(|row| HealthReport {
            member_id: row.member_id.into(),
            email: row.email,
            device_id: row.device_id.into(),
            reported_at: row.reported_at,
            health: row.health.0,
        });
        Ok(reports.collect())
    }
}
