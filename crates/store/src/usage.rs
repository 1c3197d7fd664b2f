use cairn_core::{
    Result,
    usage::{Backlog, DailyUse},
};

use crate::Tx;

impl Tx {
    /// From the audit log, oldest first. An event's id starts with its time, which bounds the scan.
    pub async fn daily_use(&mut self, days: i32) -> Result<Vec<DailyUse>> {
        let count = self.query_as(
            "WITH counted AS (
                 SELECT (occurred_at AT TIME ZONE 'UTC')::date AS day,
                        count(*) FILTER (WHERE action = ANY($3)) AS recalls,
                        sum((detail ->> 'count')::int) FILTER (WHERE action = ANY($4)) AS stored,
                        count(*) FILTER (WHERE action = 'source.store') AS captured,
                        count(DISTINCT member_id) AS active_members
                 FROM events WHERE org_id = $1 AND action = ANY($3 || $4 || '{source.store}')
                    AND id >= (SELECT rpad(lpad(to_hex(extract(epoch FROM now() - make_interval(days => $2))::bigint * 1000), 12, '0'), 32, '0')::uuid)
                 GROUP BY 1
             )
             SELECT day, coalesce(recalls, 0) AS recalls, coalesce(stored, 0) AS stored, coalesce(captured, 0) AS captured,
                    coalesce(active_members, 0) AS active_members
             FROM (SELECT (now() AT TIME ZONE 'UTC')::date - ago AS day FROM generate_series(0, $2 - 1) AS ago) days
             LEFT JOIN counted USING (day) ORDER BY day",
        );
        let count = count
            .bind(days)
            .bind(["memory.recall", "document.search"])
            .bind(["memory.store", "document.store"]);
        Ok(count.fetch_all(self.connection()).await?)
    }

    pub async fn backlog(&mut self) -> Result<Vec<Backlog>> {
        let count = self.query_as(
            "SELECT kind, coalesce(sum(size) FILTER (WHERE failed_at IS NULL), 0) AS pending,
                    coalesce(sum(size) FILTER (WHERE failed_at IS NOT NULL), 0) AS failed, min(created_at) AS oldest_at,
                    (array_agg(last_error ORDER BY due_at DESC) FILTER (WHERE last_error IS NOT NULL))[1] AS last_error
             FROM jobs WHERE org_id = $1 AND size > 0 GROUP BY kind ORDER BY kind",
        );
        Ok(count.fetch_all(self.connection()).await?)
    }
}
