//! How often a domain's pages are given. Only Cairn itself can read the receipts that this is counted from.

use cairn_core::{
    EventId, MemoryId, Result, SpaceId, Timestamp,
    domain::{PageUse, WeeksUse},
};
use chrono::NaiveDate;
use sqlx::types::Json;

use crate::{
    kernel::{SpaceTx, Tx},
    sql::{
        in_org,
        in_space::{execute, values},
    },
};

/// The uses that are not counted yet, among the events before `$3`. A read of several is a listing, and a
/// person who opens a page may only be tending it.
macro_rules! uncounted {
    () => {
        "SELECT memory_id, date_trunc('week', occurred_at AT TIME ZONE 'UTC')::date AS week,
                coalesce(agent_id, '00000000-0000-0000-0000-000000000000') AS agent_id, count(*) AS given
         FROM receipts, unnest(memory_ids) AS memory_id
         WHERE org_id = $1 AND space_id = $2 AND id < $3
           AND id >= coalesce((SELECT until FROM counted_uses WHERE org_id = $1 AND space_id = $2), '00000000-0000-0000-0000-000000000000')
           AND (action IN ('document.search', 'document.prompt', 'document.bootstrap')
                OR (action = 'document.read' AND agent_id IS NOT NULL AND detail -> 'count' = '1'))
         GROUP BY 1, 2, 3"
    };
}

/// `uses`, from the week `$4` on, with their agents' names.
macro_rules! with_uses {
    () => {
        concat!("WITH uses AS (
             SELECT memory_id, week, (SELECT name FROM agents WHERE org_id = $1 AND id = agent_id) AS agent, sum(given)::bigint AS given
             FROM (SELECT memory_id, week, agent_id, given FROM document_uses WHERE org_id = $1 AND space_id = $2
                   UNION ALL ", uncounted!(), ") every
             WHERE week >= $4 GROUP BY 1, 2, agent_id) ")
    };
}

type PageRow = (MemoryId, String, Option<String>, Timestamp, i64, Json<Vec<WeeksUse>>);

impl Tx {
    pub async fn domain_ids(&mut self) -> Result<Vec<SpaceId>> {
        Ok(in_org::values!(
            self,
            r#"SELECT id AS "id: SpaceId" FROM spaces WHERE org_id = $1 AND kind = 'domain'"#
        )
        .await?)
    }
}

impl SpaceTx {
    /// Adds the events before `until` to the counts, which outlast them, and drops the weeks that nobody can ask for.
    pub async fn count_uses(&mut self, until: EventId) -> Result<()> {
        // The row's lock keeps two servers from counting the same events.
        let counted = values!(self, "INSERT INTO counted_uses AS mark (org_id, space_id, until) VALUES ($1, $2, '00000000-0000-0000-0000-000000000000')
             ON CONFLICT (org_id, space_id) DO UPDATE SET until = mark.until RETURNING until");
        if counted.await?.iter().all(|counted| *counted >= until.0) {
            return Ok(());
        }
        let count = self.query_as::<(bool,)>(composed!(
            "WITH counted AS (
                 INSERT INTO document_uses AS kept (org_id, space_id, memory_id, week, agent_id, given)
                 SELECT $1, $2, memory_id, week, agent_id, given FROM (", uncounted!(), ") new
                 ON CONFLICT (org_id, space_id, memory_id, week, agent_id) DO UPDATE SET given = kept.given + excluded.given)
             UPDATE counted_uses SET until = $3 WHERE org_id = $1 AND space_id = $2 RETURNING true"
        ));
        count.bind(until).fetch_all(self.connection()).await?;
        execute!(self, "DELETE FROM document_uses WHERE org_id = $1 AND space_id = $2 AND week < current_date - 371").await?;
        Ok(())
    }

    pub async fn use_by_week(&mut self, since: NaiveDate) -> Result<Vec<WeeksUse>> {
        let find = self.query_as(composed!(
            with_uses!(),
            "SELECT week, agent, sum(given)::bigint FROM uses GROUP BY 1, 2 ORDER BY 1, 2"
        ));
        let found = find.bind(uuid::Uuid::max()).bind(since).fetch_all(self.connection()).await?;
        Ok(found.into_iter().map(|(week, agent, given)| WeeksUse { week, agent, given }).collect())
    }

    /// The most given first or, of the unused, the oldest.
    pub async fn use_by_page(
        &mut self,
        since: NaiveDate,
        unused: bool,
        offset: u32,
        limit: u32,
    ) -> Result<Vec<PageUse>> {
        let find = self.query_as(composed!(with_uses!(),
            "SELECT id, coalesce(title, ''), origin, created_at, coalesce(given, 0), coalesce(weeks, '[]') FROM memories LEFT JOIN (
                 SELECT memory_id, sum(given)::bigint AS given,
                        jsonb_agg(jsonb_build_object('week', week, 'agent', agent, 'given', given) ORDER BY week, agent) AS weeks
                 FROM uses GROUP BY 1) used ON memory_id = id
             WHERE org_id = $1 AND space_id = $2 AND forgotten_at IS NULL
               AND CASE WHEN $5 THEN given IS NULL AND status IN ('active', 'canonical') ELSE given IS NOT NULL END
             ORDER BY given DESC, position OFFSET $6 LIMIT $7"
        ));
        let find = find
            .bind(uuid::Uuid::max())
            .bind(since)
            .bind(unused)
            .bind(i64::from(offset))
            .bind(i64::from(limit));
        let found: Vec<PageRow> = find.fetch_all(self.connection()).await?;
        let page = |(id, title, origin, created_at, given, weeks): PageRow| PageUse {
            id,
            title,
            origin,
            created_at,
            given,
            weeks: weeks.0,
        };
        Ok(found.into_iter().map(page).collect())
    }
}
