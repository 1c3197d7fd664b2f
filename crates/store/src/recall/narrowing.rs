//! Lists by an index the passages that a filter may let through, in a space too large to read whole.

use cairn_core::{Result, memory::Filter};
use chrono::Utc;

use super::search::PassageKey;
use crate::{
    kernel::SpaceTx,
    sql::{in_space::values, only},
};

impl SpaceTx {
    /// Whether some memories may still lack what today's rules index them by.
    pub async fn awaits_reindexing(&mut self) -> Result<bool> {
        let found = values!(
            self,
            "SELECT true FROM jobs WHERE org_id = $1 AND space_id = $2 AND kind = 'reindex' LIMIT 1"
        );
        Ok(!found.await?.is_empty())
    }

    /// All passages of the memories that these are of.
    pub async fn passages_beside(&mut self, passages: &[PassageKey]) -> Result<Vec<PassageKey>> {
        let found = values!(
            self,
            r#"SELECT coalesce(array_agg(DISTINCT other.id::bigint), '{}') AS "ids!" FROM unnest($3::bigint[]) AS wanted,
                 LATERAL (SELECT memory_id FROM passages WHERE org_id = $1 AND space_id = $2 AND id = wanted::int LIMIT 1) own,
                 LATERAL (SELECT id FROM passages WHERE org_id = $1 AND space_id = $2 AND memory_id = own.memory_id OFFSET 0) other"#,
            passages
        );
        only(found.await?)
    }

    /// The passages of the filter's thread, workspace or period, if one of those has fewer than `most` memories.
    pub async fn passages_if_few(
        &mut self,
        filter: &Filter,
        most: usize,
    ) -> Result<Option<Vec<PassageKey>>> {
        let (since, until) =
            (filter.since.map(|when| when.start(&Utc)), filter.until.map(|when| when.end(&Utc)));
        if filter.thread.is_none() && filter.workspace.is_none() && since.or(until).is_none() {
            return Ok(None);
        }
        let found = values!(
            self,
            r#"SELECT ARRAY(SELECT p.id::bigint FROM unnest(ids) AS wanted, LATERAL (
                     SELECT id FROM passages WHERE org_id = $1 AND space_id = $2 AND memory_id = wanted OFFSET 0) p) AS "ids!"
             FROM (SELECT ids FROM (
                       SELECT ARRAY(SELECT id FROM memories WHERE org_id = $1 AND space_id = $2 AND thread = $3 LIMIT $7) AS ids
                       WHERE $3 IS NOT NULL
                       UNION ALL
                       SELECT ARRAY(SELECT id FROM memories WHERE org_id = $1 AND space_id = $2 AND workspace = $4 LIMIT $7)
                       WHERE $4 IS NOT NULL
                       UNION ALL
                       SELECT ARRAY(SELECT id FROM memories WHERE org_id = $1 AND space_id = $2
                           AND observed_at >= (SELECT coalesce($5::timestamptz, '-infinity'))
                           AND observed_at < (SELECT coalesce($6::timestamptz, 'infinity')) LIMIT $7)
                       WHERE coalesce($5, $6) IS NOT NULL
                       OFFSET 0) listed
                   WHERE cardinality(ids) < $7 ORDER BY cardinality(ids) LIMIT 1) fewest"#,
            filter.thread,
            filter.workspace,
            since,
            until,
            most as i64
        );
        Ok(found.await?.pop())
    }
}
