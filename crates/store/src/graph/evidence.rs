//! What each memory mentions and claims.

use cairn_core::{
    EntityId, MemoryId, Result,
    graph::{Certainty, Claim, CorrectedEntity, Corrections, Entity, Mention, Origin},
};
use uuid::Uuid;

use crate::{
    kernel::SpaceTx,
    sql::{
        each,
        in_space::{execute, rows, values},
    },
};

/// A subject, a relation and an object.
pub type Triple = (EntityId, String, EntityId);

impl SpaceTx {
    pub async fn mentions_in(&mut self, memories: &[MemoryId]) -> Result<Vec<Mention>> {
        let found = rows!(
            self,
            Mention,
            "SELECT memory_id, key, entity_id, name FROM mentions WHERE org_id = $1 AND space_id = $2 AND memory_id = ANY($3)",
            memories as _
        );
        Ok(found.await?)
    }

    pub async fn claims_in(&mut self, memories: &[MemoryId]) -> Result<Vec<Claim>> {
        let found = rows!(
            self,
            Claim,
            r#"SELECT memory_id, subject_key, subject_id, relation, object_key, object_id, said_at, dated, ends, sole, origin AS "origin: _"
               FROM claims WHERE org_id = $1 AND space_id = $2 AND memory_id = ANY($3) ORDER BY memory_id, id"#,
            memories as _
        );
        Ok(found.await?)
    }

    /// All that is claimed of an entity, on either side.
    pub async fn triples_of(&mut self, entity: EntityId) -> Result<Vec<Triple>> {
        let found = rows!(
            self,
            r#"SELECT subject_id AS "subject!", relation AS "relation!", object_id AS "object!"
             FROM claims WHERE org_id = $1 AND space_id = $2 AND subject_id = $3
             UNION
             SELECT subject_id, relation, object_id FROM claims WHERE org_id = $1 AND space_id = $2 AND object_id = $3"#,
            entity.0
        );
        Ok(found
            .await?
            .into_iter()
            .map(|row| (row.subject.into(), row.relation, row.object.into()))
            .collect())
    }

    /// Removes what these memories mention and claim.
    pub async fn clear_evidence(&mut self, memories: &[MemoryId]) -> Result<()> {
        execute!(
            self,
            "DELETE FROM mentions WHERE org_id = $1 AND space_id = $2 AND memory_id = ANY($3)",
            memories as _
        )
        .await?;
        Ok(())
    }

    /// The mentions' entities must exist. Claims keep their order.
    pub async fn add_evidence(&mut self, mentions: &[Mention], claims: &[Claim]) -> Result<()> {
        self.add_keys(&each(mentions, |it| &*it.key), &each(mentions, |it| it.entity_id.0)).await?;
        execute!(self,
            "INSERT INTO mentions (org_id, space_id, memory_id, key, entity_id, name)
             SELECT $1, $2, memory_id, key, entity_id, name
             FROM unnest($3::uuid[], $4::text[], $5::uuid[], $6::text[]) AS mention (memory_id, key, entity_id, name) ON CONFLICT DO NOTHING",
            &each(mentions, |it| it.memory_id.0), each(mentions, |it| &it.key) as _, &each(mentions, |it| it.entity_id.0),
            each(mentions, |it| &it.name) as _).await?;
        values!(self,
            "INSERT INTO claims (org_id, space_id, id, memory_id, subject_key, subject_id, relation, object_key, object_id,
                                 said_at, dated, ends, sole, origin)
             SELECT $1, $2, unnest($3::uuid[]), unnest($4::uuid[]), unnest($5::text[]), unnest($6::uuid[]), unnest($7::text[]),
                    unnest($8::text[]), unnest($9::uuid[]), unnest($10::timestamptz[]), unnest($11::timestamptz[]),
                    unnest($12::boolean[]), unnest($13::boolean[]), unnest($14::text[]) RETURNING true AS done",
            &each(claims, |_| Uuid::now_v7()), &each(claims, |it| it.memory_id.0), each(claims, |it| &it.subject_key) as _,
            &each(claims, |it| it.subject_id.0), each(claims, |it| &it.relation) as _, each(claims, |it| &it.object_key) as _,
            &each(claims, |it| it.object_id.0), &each(claims, |it| it.said_at), each(claims, |it| it.dated) as _,
            &each(claims, |it| it.ends), &each(claims, |it| it.sole), each(claims, |it| it.origin) as _).await?;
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
        let (keys, memories) = only.unzip();
        let moved = rows!(
            self,
            "UPDATE mentions SET entity_id = $4 WHERE org_id = $1 AND space_id = $2 AND entity_id = $3
                AND ($5::text[] IS NULL OR key = ANY($5) OR memory_id = ANY($6)) RETURNING memory_id, key",
            from.0,
            to.0,
            keys,
            memories as _
        );
        let moved = moved.await?;
        let (keys, memories) = (each(&moved, |it| &*it.key), each(&moved, |it| it.memory_id));
        self.add_keys(&keys, &vec![to.0; keys.len()]).await?;
        execute!(self,
            "UPDATE claims SET
                 subject_id = CASE WHEN subject_id = $3 AND (memory_id, subject_key) IN (SELECT unnest($5::uuid[]), unnest($6::text[]))
                              THEN $4 ELSE subject_id END,
                 object_id = CASE WHEN object_id = $3 AND (memory_id, object_key) IN (SELECT unnest($5), unnest($6)) THEN $4 ELSE object_id END
             WHERE org_id = $1 AND space_id = $2 AND memory_id = ANY($5)",
            from.0, to.0, &memories, keys as _).await?;
        Ok(moved.len())
    }

    async fn add_keys(&mut self, keys: &[&str], entities: &[Uuid]) -> Result<()> {
        execute!(self,
            "INSERT INTO entity_keys (org_id, space_id, key, entity_id)
             SELECT DISTINCT $1::uuid, $2::uuid, key, entity_id FROM unnest($3::text[], $4::uuid[]) AS mention (key, entity_id)
             ON CONFLICT DO NOTHING", keys as _, entities).await?;
        Ok(())
    }

    /// Marks every claim of a relation as wrong. Returns how many were not yet.
    pub async fn strike(&mut self, (subject, relation, object): &Triple) -> Result<u64> {
        let struck = execute!(self, "UPDATE claims SET origin = 'struck'
             WHERE org_id = $1 AND space_id = $2 AND subject_id = $3 AND relation = $4 AND object_id = $5 AND origin <> 'struck'", subject.0, relation, object.0);
        Ok(struck.await?.rows_affected())
    }

    pub async fn corrections(&mut self, memory: MemoryId) -> Result<Corrections> {
        let found = rows!(
            self,
            r#"SELECT id, name, type AS kind, hidden, mentions,
                    ARRAY(SELECT given FROM entity_keys WHERE org_id = $1 AND space_id = $2 AND entity_id = e.id
                                AND given IS NOT NULL ORDER BY key) AS "aliases!"
             FROM entities e WHERE org_id = $1 AND space_id = $2 AND certainty = 'corrected'
               AND id = ANY (ARRAY(SELECT entity_id FROM mentions WHERE org_id = $1 AND space_id = $2 AND memory_id = $3))
             ORDER BY id"#,
            memory.0
        );
        let entities = Vec::from_iter(found.await?.into_iter().map(|row| CorrectedEntity {
            entity: Entity {
                id: row.id.into(),
                name: row.name,
                kind: row.kind,
                certainty: Certainty::Corrected,
                hidden: row.hidden,
                mentions: row.mentions,
            },
            aliases: row.aliases,
        }));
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
        let all = rows!(
            self,
            r#"SELECT id, octet_length(text) AS "bytes!" FROM memories WHERE org_id = $1 AND space_id = $2 ORDER BY position"#
        );
        Ok(all.await?.into_iter().map(|row| (row.id.into(), row.bytes)).collect())
    }
}
