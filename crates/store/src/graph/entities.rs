//! Entities, and the keys that lead to them.

use cairn_core::{
    EntityId, MemoryId, Result, Timestamp,
    graph::{Certainty, Entity, EntityFilter},
};

use crate::{
    kernel::SpaceTx,
    sql::{
        QueryAs, each,
        in_space::{execute, values},
    },
};

#[derive(Clone, sqlx::FromRow)]
pub struct Keyed {
    pub key: String,
    #[sqlx(flatten, try_from = "EntityRow")]
    pub entity: Entity,
}

#[derive(sqlx::FromRow)]
struct EntityRow {
    id: EntityId,
    name: String,
    r#type: String,
    certainty: Certainty,
    hidden: bool,
    mentions: i32,
}

impl From<EntityRow> for Entity {
    fn from(EntityRow { id, name, r#type, certainty, hidden, mentions }: EntityRow) -> Self {
        Self { id, name, kind: r#type, certainty, hidden, mentions }
    }
}

macro_rules! entity {
    () => {
        "id, name, type, certainty, hidden, mentions"
    };
}

/// Joins each key `k` to its entity `e`.
macro_rules! its_entity {
    () => {
        concat!(
            ", LATERAL (SELECT ",
            entity!(),
            " FROM entities WHERE org_id = $1 AND space_id = $2 AND id = k.entity_id LIMIT 1) e"
        )
    };
}

/// The mentions `n` of the entity `$3` in memories `m` that count.
macro_rules! counting_mentions {
    () => {
        concat!(
            " FROM mentions n",
            its_memory!("n.memory_id", "observed_at"),
            "WHERE n.org_id = $1 AND n.space_id = $2 AND n.entity_id = $3 AND ",
            informs_graph!()
        )
    };
}

impl SpaceTx {
    pub async fn entities(&mut self, ids: &[EntityId]) -> Result<Vec<Entity>> {
        let find = self.query_as(composed!(
            "SELECT ",
            entity!(),
            " FROM unnest($3::uuid[]) AS k (entity_id)",
            its_entity!()
        ));
        self.fetch_entities(find.bind(ids)).await
    }

    pub async fn those_of_type(&mut self, ids: &[EntityId], kind: &str) -> Result<Vec<EntityId>> {
        let find = self.query_as::<(EntityId,)>(composed!(
            "SELECT e.id FROM unnest($3::uuid[]) AS k (entity_id)",
            its_entity!(),
            " WHERE e.type = $4"
        ));
        let found = find.bind(ids).bind(kind).fetch_all(self.connection()).await?;
        Ok(found.into_iter().map(|(id,)| id).collect())
    }

    /// The entities under each of these keys, and under a few longer keys that begin with it as a word.
    pub async fn keyed(&mut self, keys: &[String]) -> Result<Vec<Keyed>> {
        let find = self.query_as(composed!(
            "SELECT k.key, ", entity!(), " FROM unnest($3::text[]) AS wanted,
                 LATERAL (SELECT key, entity_id FROM entity_keys WHERE org_id = $1 AND space_id = $2
                             AND key >= wanted COLLATE \"C\" AND key < wanted || '!' COLLATE \"C\" ORDER BY key LIMIT 12) k",
            its_entity!()
        ));
        Ok(find.bind(keys).fetch_all(self.connection()).await?)
    }

    /// The aliases that a person gave.
    pub async fn given_keys(&mut self, limit: i64) -> Result<Vec<Keyed>> {
        let find = self.query_as(composed!(
            "SELECT k.key, ", entity!(), " FROM (SELECT key, entity_id FROM entity_keys WHERE org_id = $1 AND space_id = $2 AND given IS NOT NULL LIMIT $3) k",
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
                composed!(
                    "SELECT ", entity!(), " FROM entities WHERE org_id = $1 AND space_id = $2 AND mentions > 0 AND hidden = $3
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
        self.fetch_entities(list.bind(&filter.name)).await
    }

    async fn fetch_entities(&mut self, query: QueryAs<'_, EntityRow>) -> Result<Vec<Entity>> {
        Ok(query.fetch_all(self.connection()).await?.into_iter().map(Into::into).collect())
    }

    /// Its names: those that a person gave, and those in the latest memories.
    pub async fn names_of(&mut self, entity: EntityId) -> Result<Vec<String>> {
        let find = self.query_as(composed!(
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
        let find = self.query_as(composed!(
            "SELECT DISTINCT ON (n.memory_id) n.memory_id, m.observed_at",
            counting_mentions!(),
            " ORDER BY n.memory_id DESC LIMIT $4"
        ));
        Ok(find.bind(entity).bind(limit).fetch_all(self.connection()).await?)
    }

    /// Adds or updates entities. Their counts of mentions are left alone.
    pub async fn save_entities(&mut self, entities: &[Entity]) -> Result<()> {
        execute!(self, "INSERT INTO entities (org_id, space_id, id, name, type, certainty, hidden)
             SELECT $1, $2, id, name, type, certainty, hidden
             FROM unnest($3::uuid[], $4::text[], $5::text[], $6::text[], $7::boolean[]) AS entity (id, name, type, certainty, hidden)
             ON CONFLICT (org_id, space_id, id) DO UPDATE
             SET (name, type, certainty, hidden) = (excluded.name, excluded.type, excluded.certainty, excluded.hidden)", &each(entities, |it| it.id.0), each(entities, |it| &it.name) as _, each(entities, |it| &it.kind) as _, each(entities, |it| it.certainty) as _, &each(entities, |it| it.hidden)).await?;
        Ok(())
    }

    /// Adds aliases, each under its key.
    pub async fn give_aliases(
        &mut self,
        entity: EntityId,
        keys: &[String],
        aliases: &[String],
    ) -> Result<()> {
        execute!(self, "INSERT INTO entity_keys (org_id, space_id, entity_id, key, given)
             SELECT DISTINCT ON (key) $1::uuid, $2::uuid, $3::uuid, key, given FROM unnest($4::text[], $5::text[]) AS new (key, given)
             ON CONFLICT (org_id, space_id, key, entity_id) DO UPDATE SET given = excluded.given", entity.0, keys, aliases).await?;
        Ok(())
    }

    /// Takes back the aliases under these keys, or all, and returns them.
    pub async fn take_aliases(
        &mut self,
        entity: EntityId,
        keys: Option<&[String]>,
    ) -> Result<Vec<String>> {
        let taken = values!(
            self,
            r#"WITH taken AS (
                 SELECT key, given FROM entity_keys WHERE org_id = $1 AND space_id = $2 AND entity_id = $3
                    AND given IS NOT NULL AND ($4::text[] IS NULL OR key = ANY($4))
             ), cleared AS (
                 UPDATE entity_keys SET given = NULL
                 WHERE org_id = $1 AND space_id = $2 AND entity_id = $3 AND key = ANY (ARRAY(SELECT key FROM taken))
             )
             SELECT given AS "given!" FROM taken"#,
            entity.0,
            keys
        );
        Ok(taken.await?)
    }

    /// Those of these memories whose mentions count.
    pub async fn informing_graph(&mut self, memories: &[MemoryId]) -> Result<Vec<MemoryId>> {
        let find = self.query_as(composed!(
            "SELECT wanted FROM unnest($3::uuid[]) AS wanted",
            its_memory!("wanted"),
            "WHERE ",
            informs_graph!()
        ));
        self.column(find.bind(memories)).await
    }

    /// Adds `sign` for each of these memories to the entities that it mentions.
    pub async fn count_mentions(&mut self, memories: &[MemoryId], sign: i32) -> Result<()> {
        execute!(self,
            "WITH counted AS (
                 SELECT array_agg(entity_id) AS ids, array_agg(times) AS times FROM (
                     SELECT entity_id, count(DISTINCT wanted) AS times FROM unnest($3::uuid[]) AS wanted,
                         LATERAL (SELECT entity_id FROM mentions WHERE org_id = $1 AND space_id = $2 AND memory_id = wanted OFFSET 0) n
                     GROUP BY entity_id) each
             )
             UPDATE entities SET mentions = mentions + $4::int * (SELECT times[array_position(ids, id)] FROM counted)
             WHERE org_id = $1 AND space_id = $2 AND id = ANY ((SELECT ids FROM counted)::uuid[])", memories as _, sign).await?;
        Ok(())
    }

    pub async fn recount_mentions(&mut self, entity: EntityId) -> Result<()> {
        let count = self.query(composed!(
            "UPDATE entities SET mentions = (SELECT count(DISTINCT n.memory_id)",
            counting_mentions!(),
            ")
             WHERE org_id = $1 AND space_id = $2 AND id = $3"
        ));
        count.bind(entity).fetch_all(self.connection()).await?;
        Ok(())
    }

    /// After these lost mentions, leaves nothing that only those had given: no entity, key or name.
    pub async fn tidy_entities(&mut self, ids: &[EntityId]) -> Result<()> {
        execute!(self,
            "DELETE FROM entities e WHERE org_id = $1 AND space_id = $2 AND id = ANY($3)
                AND (SELECT true FROM mentions WHERE org_id = $1 AND space_id = $2 AND entity_id = e.id LIMIT 1) IS NULL", ids as _).await?;
        execute!(self,
            "DELETE FROM entity_keys k WHERE org_id = $1 AND space_id = $2 AND entity_id = ANY($3) AND given IS NULL
                AND (SELECT true FROM mentions WHERE org_id = $1 AND space_id = $2 AND entity_id = k.entity_id AND key = k.key LIMIT 1) IS NULL",
            ids as _).await?;
        self.rename_entities(ids).await
    }

    /// Unless a person has named it, an entity is called as its first and latest memories that count
    /// call it: the reviewed ones before the others, and a person by their fullest name.
    pub async fn rename_entities(&mut self, ids: &[EntityId]) -> Result<()> {
        let rename = self.query(composed!(
            "UPDATE entities e SET name = coalesce((
                 SELECT n.name FROM (
                     (SELECT name, memory_id FROM mentions WHERE org_id = $1 AND space_id = $2 AND entity_id = e.id ORDER BY memory_id LIMIT 20)
                     UNION ALL
                     (SELECT name, memory_id FROM mentions WHERE org_id = $1 AND space_id = $2 AND entity_id = e.id ORDER BY memory_id DESC LIMIT 20)) n", its_memory!("n.memory_id"), "
                 ORDER BY ", informs_graph!(), " DESC, m.review = 'reviewed' DESC, starts_with(n.name, e.name || ' ') AND e.type = 'person' DESC,
                          n.name = e.name DESC, n.memory_id LIMIT 1), name)
             WHERE org_id = $1 AND space_id = $2 AND id = ANY($3)
               AND (SELECT true FROM entity_keys WHERE org_id = $1 AND space_id = $2 AND entity_id = e.id AND given = e.name LIMIT 1) IS NULL"
        ));
        rename.bind(ids).fetch_all(self.connection()).await?;
        Ok(())
    }
}
