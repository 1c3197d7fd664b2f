//! Replacing passages that earlier rules made. Every write here needs the space locked.

use cairn_core::{MemoryId, PassageId, Result};

use crate::{
    kernel::SpaceTx,
    sql::{
        each,
        in_space::{execute, rows},
    },
};

pub struct IndexedPassage {
    pub id: PassageId,
    pub memory_id: MemoryId,
    pub text: String,
    pub terms: Vec<String>,
    pub tokens: i32,
}

impl SpaceTx {
    /// The next memories after a position, with theirs: up to `count`, or as many as begin within `bytes`.
    pub async fn next_memories(
        &mut self,
        after: i64,
        count: i64,
        bytes: i64,
    ) -> Result<Vec<(MemoryId, i64)>> {
        let next = rows!(
            self,
            r#"SELECT id AS "id!", position AS "position!" FROM (
                 SELECT id, position, sum(size) OVER (ORDER BY position) - size AS before FROM (
                     SELECT id, position, octet_length(text) AS size FROM memories
                     WHERE org_id = $1 AND space_id = $2 AND position > $3 ORDER BY position LIMIT $4) next) counted
             WHERE before < $5 ORDER BY position"#,
            after,
            count,
            bytes
        );
        Ok(next.await?.into_iter().map(|row| (row.id.into(), row.position)).collect())
    }

    pub async fn indexed_passages(&mut self, memories: &[MemoryId]) -> Result<Vec<IndexedPassage>> {
        let found = rows!(self, IndexedPassage, "SELECT id, memory_id, text, terms, tokens FROM passages
             WHERE org_id = $1 AND space_id = $2 AND memory_id = ANY($3) AND last_revision IS NULL ORDER BY id", memories as _);
        Ok(found.await?)
    }

    /// Gives the second passage of each pair the vectors of the first.
    pub async fn copy_vectors(&mut self, pairs: &[(PassageId, PassageId)]) -> Result<()> {
        execute!(self, "INSERT INTO vectors (org_id, space_id, model, passage_id, embedding)
             SELECT $1, $2, model, pair.new, embedding FROM unnest($3::int[], $4::int[]) AS pair (old, new)
             JOIN vectors ON org_id = $1 AND space_id = $2 AND passage_id = pair.old ON CONFLICT DO NOTHING",
            &each(pairs, |one| one.0), &each(pairs, |one| one.1)).await?;
        Ok(())
    }

    /// Removes those of these retired passages that are part of no revision.
    pub async fn drop_orphans(&mut self, ids: &[PassageId]) -> Result<()> {
        let dropped = rows!(
            self,
            "DELETE FROM passages WHERE org_id = $1 AND space_id = $2 AND id = ANY($3)
                AND last_revision < first_revision RETURNING id, terms",
            ids
        )
        .await?;
        let ids = each(&dropped, |one| one.id);
        let terms =
            std::collections::BTreeSet::from_iter(dropped.into_iter().flat_map(|one| one.terms));
        self.unindex(&ids, &Vec::from_iter(terms)).await
    }
}
