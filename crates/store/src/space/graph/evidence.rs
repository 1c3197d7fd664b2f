//! What each memory mentions and claims.

use cairn_core::{
    EntityId, MemoryId, Result,
    graph::{Claim, CorrectedEntity, Corrections, Mention, Origin},
};
use sqlx::types::Json;
use uuid::Uuid;

use crate::SpaceTx;

/// A subject, a relation and an object.
pub type Triple = (EntityId, String, EntityId);

impl SpaceTx {
    pub async fn mentions_in(&mut self, memories: &[MemoryId]) -> Result<Vec<Mention>> {
        let find = self.query_as(
            "SELECT * FROM mentions WHERE org_id = $1 AND space_id = $2 AND memory_id = ANY($3)",
        );
        Ok(find.bind(memories).fetch_all(self.connection()).await?)
    }

    pub async fn claims_in(&mut self, memories: &[MemoryId]) -> Result<Vec<Claim>> {
        let find = self.query_as("SELECT * FROM claims WHERE org_id = $1 AND space_id = $2 AND memory_id = ANY($3) ORDER BY memory_id, id");
        Ok(find.bind(memories).fetch_all(self.connection()).await?)
    }

    /// All that is claimed of an entity, on either side.
    pub async fn triples_of(&mut self, entity: EntityId) -> Result<Vec<Triple>> {
        let find = self.query_as(
            "SELECT subject_id, relation, object_id FROM claims WHERE org_id = $1 AND space_id = $2 AND subject_id = $3
             UNION
             SELECT subject_id, relation, object_id FROM claims WHERE org_id = $1 AND space_id = $2 AND object_id = $3",
        );
        Ok(find.bind(entity).fetch_all(self.connection()).await?)
    }

    /// Removes what these memories mention and claim.
    pub async fn clear_evidence(&mut self, memories: &[MemoryId]) -> Result<()> {
        let clear = self.query(
            "DELETE FROM mentions WHERE org_id = $1 AND space_id = $2 AND memory_id = ANY($3)",
        );
        clear.bind(memories).execute(self.connection()).await?;
        Ok(())
    }

    /// The mentions' entities must exist. Claims keep their order.
    pub async fn add_evidence(&mut self, mentions: &[Mention], claims: &[Claim]) -> Result<()> {
        let add = self.query(
            "WITH given AS (
                 SELECT * FROM jsonb_populate_recordset(NULL::mentions, $3)
             ), keyed AS (
                 INSERT INTO entity_keys (org_id, space_id, key, entity_id) SELECT DISTINCT $1, $2, key, entity_id FROM given
                 ON CONFLICT DO NOTHING
             ), mentioned AS (
                 INSERT INTO mentions (org_id, space_id, memory_id, key, entity_id, name)
                 SELECT $1, $2, memory_id, key, entity_id, name FROM given ON CONFLICT DO NOTHING
             )
             INSERT INTO claims (org_id, space_id, id, memory_id, subject_key, subject_id, relation, object_key, object_id,
                                 said_at, dated, ends, sole, origin)
             SELECT $1, $2, ($5::uuid[])[ordinality], memory_id, subject_key, subject_id, relation, object_key, object_id,
                    said_at, dated, ends, sole, origin
             FROM jsonb_populate_recordset(NULL::claims, $4) WITH ORDINALITY",
        );
        let ids: Vec<Uuid> = claims.iter().map(|_| Uuid::now_v7()).collect();
        add.bind(Json(mentions)).bind(Json(claims)).bind(ids).execute(self.connection()).await?;
        Ok(())
    }

    /// Moves an entity's mentions to another: those under these keys or in these memories or,
    /// with `None`, all. Claims follow. Returns how many moved.
    pub async fn move_mentions(
        &mut self,
        from: EntityId,
        to: EntityId,
        only: Option<(&[String], &[MemoryId])>,
    ) -> Result<usize> {
        let shift = self.query_as(
            "WITH moved AS (
                 UPDATE mentions SET entity_id = $4 WHERE org_id = $1 AND space_id = $2 AND entity_id = $3
                    AND ($5::text[] IS NULL OR key = ANY($5) OR memory_id = ANY($6)) RETURNING key
             ), keyed AS (
                 INSERT INTO entity_keys (org_id, space_id, key, entity_id) SELECT DISTINCT $1, $2, key, $4 FROM moved
                 ON CONFLICT DO NOTHING
             )
             SELECT count(*) FROM moved",
        );
        let (keys, memories) = only.unzip();
        let moved: Vec<i64> =
            self.column(shift.bind(from).bind(to).bind(keys).bind(memories)).await?;
        Ok(moved.into_iter().sum::<i64>() as usize)
    }

    /// Marks every claim of a relation as wrong. Returns how many were not yet.
    pub async fn strike(&mut self, (subject, relation, object): &Triple) -> Result<u64> {
        let strike = self.query(
            "UPDATE claims SET origin = 'struck'
             WHERE org_id = $1 AND space_id = $2 AND subject_id = $3 AND relation = $4 AND object_id = $5 AND origin <> 'struck'",
        );
        Ok(strike
            .bind(subject)
            .bind(relation)
            .bind(object)
            .execute(self.connection())
            .await?
            .rows_affected())
    }

    pub async fn corrections(&mut self, memory: MemoryId) -> Result<Corrections> {
        let find = self.query_as(
            "SELECT *, ARRAY(SELECT given FROM entity_keys WHERE org_id = $1 AND space_id = $2 AND entity_id = e.id
                                AND given IS NOT NULL ORDER BY key) AS aliases
             FROM entities e WHERE org_id = $1 AND space_id = $2 AND certainty = 'corrected'
               AND id = ANY (ARRAY(SELECT entity_id FROM mentions WHERE org_id = $1 AND space_id = $2 AND memory_id = $3))
             ORDER BY id",
        );
        let entities: Vec<CorrectedEntity> = find.bind(memory).fetch_all(self.connection()).await?;
        if entities.is_empty() {
            return Ok(Corrections::default());
        }
        let corrected = |id| entities.iter().any(|one| one.entity.id == id);
        let (mut mentions, mut claims) =
            (self.mentions_in(&[memory]).await?, self.claims_in(&[memory]).await?);
        mentions.retain(|mention| corrected(mention.entity_id));
        claims.retain(|claim| {
            claim.origin != Origin::Found
                && corrected(claim.subject_id)
                && corrected(claim.object_id)
        });
        Ok(Corrections { entities, mentions, claims })
    }

    /// Every memory, oldest first, with the size of its text.
    pub async fn all_memory_sizes(&mut self) -> Result<Vec<(MemoryId, i32)>> {
        let all = self.query_as("SELECT id, octet_length(text) FROM memories WHERE org_id = $1 AND space_id = $2 ORDER BY position");
        Ok(all.fetch_all(self.connection()).await?)
    }
}
