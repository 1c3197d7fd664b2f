//! Entities, and the keys that lead to them.

use cairn_core::{
    EntityId, MemoryId, Result, Timestamp,
    graph::{Entity, EntityFilter},
};
use sqlx::types::Json;

use crate::SpaceTx;

#[derive(Clone, sqlx::FromRow)]
pub struct Keyed {
    pub key: String,
    #[sqlx(flatten)]
    pub entity: Entity,
}

/// Joins each key `k` to its entity `e`.
macro_rules! its_entity {
    () => {
        ", LATERAL (SELECT * FROM entities WHERE org_id = $1 AND space_id = $2 AND id = k.entity_id LIMIT 1) e"
    };
}

/// The mentions `n` of the entity `$3` in memories `m` that count, the latest first.
macro_rules! counting_mentions {
    () => {
        concat!(
            " FROM mentions n, LATERAL (SELECT * FROM memories WHERE org_id = $1 AND space_id = $2 AND id = n.memory_id LIMIT 1) m
              WHERE n.org_id = $1 AND n.space_id = $2 AND n.entity_id = $3 AND ", informs_graph!()
        )
    };
}

impl SpaceTx {
    pub async fn entities(&mut self, ids: &[EntityId]) -> Result<Vec<Entity>> {
        let find = self.query_as(concat!(
            "SELECT e.* FROM unnest($3::uuid[]) AS k (entity_id)",
            its_entity!()
        ));
        Ok(find.bind(ids).fetch_all(self.connection()).await?)
    }

    pub async fn those_of_type(&mut self, ids: &[EntityId], kind: &str) -> Result<Vec<EntityId>> {
        let find = self.query_as::<(EntityId,)>(concat!(
            "SELECT e.id FROM unnest($3::uuid[]) AS k (entity_id)",
            its_entity!(),
            " WHERE e.type = $4"
        ));
        let found = find.bind(ids).bind(kind).fetch_all(self.connection()).await?;
        Ok(found.into_iter().map(|(id,)| id).collect())
    }

    /// The entities under each of these keys, and under a few longer keys that begin with it as a word.
    pub async fn keyed(&mut self, keys: &[String]) -> Result<Vec<Keyed>> {
        let find = self.query_as(concat!(
            "SELECT k.key, e.* FROM unnest($3::text[]) AS wanted,
                 LATERAL (SELECT * FROM entity_keys WHERE org_id = $1 AND space_id = $2
                             AND key >= wanted COLLATE \"C\" AND key < wanted || '!' COLLATE \"C\" ORDER BY key LIMIT 12) k",
            its_entity!()
        ));
        Ok(find.bind(keys).fetch_all(self.connection()).await?)
    }

    /// The aliases that a person gave.
    pub async fn given_keys(&mut self, limit: i64) -> Result<Vec<Keyed>> {
        let find = self.query_as(concat!(
            "SELECT k.key, e.* FROM (SELECT * FROM entity_keys WHERE org_id = $1 AND space_id = $2 AND given IS NOT NULL LIMIT $3) k",
            its_entity!()
        ));
        Ok(find.bind(limit).fetch_all(self.connection()).await?)
    }

    /// The most mentioned first, after the entity that a page ended with. `filter.name` is the start of a key.
    pub async fn list_entities(
        &mut self,
        filter: &EntityFilter,
        after: Option<(i32, EntityId)>,
        limit: u32,
    ) -> Result<Vec<Entity>> {
        macro_rules! listing {
            ($named:literal) => {
                concat!(
                    "SELECT * FROM entities WHERE org_id = $1 AND space_id = $2 AND mentions > 0 AND hidden = $3
                        AND ($4::text IS NULL OR type = $4) AND ($5::int IS NULL OR (-mentions, id) > (-$5, $6))", $named, "
                     ORDER BY mentions DESC, id LIMIT $7"
                )
            };
        }
        let list = self.query_as(match filter.name {
            None => listing!(""),
            Some(_) => listing!(
                " AND id = ANY (ARRAY(SELECT entity_id FROM entity_keys WHERE org_id = $1 AND space_id = $2
                                         AND key >= $8 AND key < $8 || chr(1114111)))"
            ),
        });
        let (mentions, id) = after.unzip();
        let list = list
            .bind(filter.hidden)
            .bind(&filter.kind)
            .bind(mentions)
            .bind(id)
            .bind(i64::from(limit));
        Ok(list.bind(&filter.name).fetch_all(self.connection()).await?)
    }

    /// Its names: those that a person gave, and those in the latest memories.
    pub async fn names_of(&mut self, entity: EntityId) -> Result<Vec<String>> {
        let find = self.query_as(concat!(
            "SELECT given FROM entity_keys WHERE org_id = $1 AND space_id = $2 AND entity_id = $3 AND given IS NOT NULL
             UNION
             (SELECT n.name", counting_mentions!(), " ORDER BY n.memory_id DESC LIMIT 500) ORDER BY 1"
        ));
        self.column(find.bind(entity)).await
    }

    /// The latest first, each with when it was observed.
    pub async fn memories_mentioning(
        &mut self,
        entity: EntityId,
        limit: i64,
    ) -> Result<Vec<(MemoryId, Timestamp)>> {
        let find = self.query_as(concat!(
            "SELECT DISTINCT ON (n.memory_id) n.memory_id, m.observed_at",
            counting_mentions!(),
            " ORDER BY n.memory_id DESC LIMIT $4"
        ));
        Ok(find.bind(entity).bind(limit).fetch_all(self.connection()).await?)
    }

    /// Adds or updates entities. Their counts of mentions are left alone.
    pub async fn save_entities(&mut self, entities: &[Entity]) -> Result<()> {
        let save = self.query(
            "INSERT INTO entities (org_id, space_id, id, name, type, certainty, hidden)
             SELECT $1, $2, id, name, type, certainty, hidden FROM jsonb_populate_recordset(NULL::entities, $3)
             ON CONFLICT (org_id, space_id, id) DO UPDATE
             SET (name, type, certainty, hidden) = (excluded.name, excluded.type, excluded.certainty, excluded.hidden)",
        );
        save.bind(Json(entities)).execute(self.connection()).await?;
        Ok(())
    }

    /// Adds aliases, each under its key.
    pub async fn give_aliases(
        &mut self,
        entity: EntityId,
        keys: &[String],
        aliases: &[String],
    ) -> Result<()> {
        let give = self.query(
            "INSERT INTO entity_keys (org_id, space_id, entity_id, key, given)
             SELECT DISTINCT ON (key) $1, $2, $3, key, given FROM unnest($4::text[], $5::text[]) AS new (key, given)
             ON CONFLICT (org_id, space_id, key, entity_id) DO UPDATE SET given = excluded.given",
        );
        give.bind(entity).bind(keys).bind(aliases).execute(self.connection()).await?;
        Ok(())
    }

    /// Takes back the aliases under these keys, or all, and returns them.
    pub async fn take_aliases(
        &mut self,
        entity: EntityId,
        keys: Option<&[String]>,
    ) -> Result<Vec<String>> {
        let take = self.query_as(
            "WITH taken AS (
                 SELECT key, given FROM entity_keys WHERE org_id = $1 AND space_id = $2 AND entity_id = $3
                    AND given IS NOT NULL AND ($4::text[] IS NULL OR key = ANY($4))
             ), cleared AS (
                 UPDATE entity_keys SET given = NULL
                 WHERE org_id = $1 AND space_id = $2 AND entity_id = $3 AND key = ANY (ARRAY(SELECT key FROM taken))
             )
             SELECT given FROM taken",
        );
        self.column(take.bind(entity).bind(keys)).await
    }

    /// Adds `sign` for each of these memories that counts to the entities that it mentions.
    pub async fn count_mentions(&mut self, memories: &[MemoryId], sign: i32) -> Result<()> {
        let count = self.query(concat!(
            "WITH counted AS (
                 SELECT array_agg(entity_id) AS ids, array_agg(times) AS times FROM (
                     SELECT entity_id, count(DISTINCT wanted) AS times FROM unnest($3::uuid[]) AS wanted,
                         LATERAL (SELECT * FROM memories WHERE org_id = $1 AND space_id = $2 AND id = wanted LIMIT 1) m,
                         LATERAL (SELECT entity_id FROM mentions WHERE org_id = $1 AND space_id = $2 AND memory_id = wanted OFFSET 0) n
                     WHERE ", informs_graph!(), " GROUP BY entity_id) each
             )
             UPDATE entities SET mentions = mentions + $4 * (SELECT times[array_position(ids, id)] FROM counted)
             WHERE org_id = $1 AND space_id = $2 AND id = ANY ((SELECT ids FROM counted)::uuid[])"
        ));
        count.bind(memories).bind(sign).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn recount_mentions(&mut self, entity: EntityId) -> Result<()> {
        let count = self.query(concat!(
            "UPDATE entities SET mentions = (SELECT count(DISTINCT n.memory_id)",
            counting_mentions!(),
            ")
             WHERE org_id = $1 AND space_id = $2 AND id = $3"
        ));
        count.bind(entity).execute(self.connection()).await?;
        Ok(())
    }

    /// After these lost mentions, leaves nothing that only those had given: no entity, key or name.
    pub async fn tidy_entities(&mut self, ids: &[EntityId]) -> Result<()> {
        macro_rules! mentions_of {
            ($entity:literal) => {
                concat!(
                    " FROM mentions WHERE org_id = $1 AND space_id = $2 AND entity_id = ",
                    $entity
                )
            };
        }
        for sql in [
            concat!(
                "DELETE FROM entities e WHERE org_id = $1 AND space_id = $2 AND id = ANY($3)
                    AND (SELECT true", mentions_of!("e.id"), " LIMIT 1) IS NULL"
            ),
            concat!(
                "DELETE FROM entity_keys k WHERE org_id = $1 AND space_id = $2 AND entity_id = ANY($3) AND given IS NULL
                    AND (SELECT true", mentions_of!("k.entity_id"), " AND key = k.key LIMIT 1) IS NULL"
            ),
            ] {
            self.query(sql).bind(ids).execute(self.connection()).await?;
        }
        self.rename_entities(ids).await
    }

    /// Unless a person has named it, an entity is called as its first and latest memories that count
    /// call it: the reviewed ones before the others, and a person by their fullest name.
    pub async fn rename_entities(&mut self, ids: &[EntityId]) -> Result<()> {
        let rename = self.query(concat!(
            "UPDATE entities e SET name = coalesce((
                 SELECT n.name FROM (
                     (SELECT * FROM mentions WHERE org_id = $1 AND space_id = $2 AND entity_id = e.id ORDER BY memory_id LIMIT 20)
                     UNION ALL
                     (SELECT * FROM mentions WHERE org_id = $1 AND space_id = $2 AND entity_id = e.id ORDER BY memory_id DESC LIMIT 20)) n,
                     LATERAL (SELECT * FROM memories WHERE org_id = $1 AND space_id = $2 AND id = n.memory_id LIMIT 1) m
                 ORDER BY ", informs_graph!(), " DESC, m.review = 'reviewed' DESC, starts_with(n.name, e.name || ' ') AND e.type = 'person' DESC,
                          n.name = e.name DESC, n.memory_id LIMIT 1), name)
             WHERE org_id = $1 AND space_id = $2 AND id = ANY($3)
               AND (SELECT true FROM entity_keys WHERE org_id = $1 AND space_id = $2 AND entity_id = e.id AND given = e.name LIMIT 1) IS NULL"
        ));
        rename.bind(ids).execute(self.connection()).await?;
        Ok(())
    }
}
