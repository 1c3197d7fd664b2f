//! Relations: replacing them from their claims, and following them.

use cairn_core::{
    EntityId, Result, Timestamp,
    graph::{Period, Testimony},
};
use serde::Serialize;
use sqlx::types::Json;
use uuid::Uuid;

use crate::{SpaceTx, tx::QueryAs};

/// A relation as it is stored.
#[derive(Clone, Debug, Serialize, sqlx::FromRow)]
pub struct Edge {
    pub id: Uuid,
    pub subject_id: EntityId,
    pub relation: String,
    pub object_id: EntityId,
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub period: Period,
}

/// The relations that are worked out together: a subject's of one kind, to one object or to any.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    pub subject: EntityId,
    pub relation: String,
    pub object: Option<EntityId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Towards {
    Objects,
    Subjects,
}

#[derive(sqlx::FromRow)]
struct InSlot {
    slot: i64,
    #[sqlx(flatten)]
    testimony: Testimony,
}

/// The slots `s` in `$3` to `$6`, and the condition that a row is in one.
macro_rules! slots {
    () => {
        " unnest($3::uuid[], $4::text[], $5::uuid[], $6::uuid[]) WITH ORDINALITY AS s (subject, kind, first, last, slot)"
    };
}

macro_rules! in_slot {
    () => {
        " org_id = $1 AND space_id = $2 AND subject_id = s.subject AND relation = s.kind COLLATE \"C\"
          AND object_id BETWEEN s.first AND s.last OFFSET 0"
    };
}

/// The condition that a relation held at `$3`, or holds now. With `$4`, any time will do.
macro_rules! held {
    () => {
        " ($4 OR (coalesce(valid_from <= coalesce($3, now()), true) AND coalesce(valid_until > coalesce($3, now()), true)))"
    };
}

fn bind_slots<'q, T>(query: QueryAs<'q, T>, slots: &[Slot]) -> QueryAs<'q, T> {
    let objects =
        |or: Uuid| slots.iter().map(|slot| slot.object.map_or(or, |id| id.0)).collect::<Vec<_>>();
    query
        .bind(slots.iter().map(|slot| slot.subject).collect::<Vec<_>>())
        .bind(slots.iter().map(|slot| slot.relation.clone()).collect::<Vec<_>>())
        .bind(objects(Uuid::nil()))
        .bind(objects(Uuid::max()))
}

impl SpaceTx {
    /// For each slot, the claims that count, in the order in which they were said.
    pub async fn testimony(&mut self, slots: &[Slot]) -> Result<Vec<Vec<Testimony>>> {
        let find = self.query_as(concat!(
            "SELECT s.slot, c.memory_id, c.object_id, c.said_at, c.dated, c.ends, c.sole, m.valid_until AS lapses_at,
                    m.review = 'reviewed' OR m.status = 'canonical' OR c.origin = 'added' AS settled, c.origin = 'added' AS corrects
             FROM", slots!(), ", LATERAL (SELECT * FROM claims WHERE", in_slot!(), ") c,
                 LATERAL (SELECT * FROM memories WHERE org_id = $1 AND space_id = $2 AND id = c.memory_id LIMIT 1) m
             WHERE c.origin <> 'struck' AND c.subject_id <> c.object_id AND ", informs_graph!(), "
               AND NOT ARRAY[c.subject_id, c.object_id] && ARRAY(SELECT id FROM entities WHERE org_id = $1 AND space_id = $2 AND hidden)
             ORDER BY c.said_at, m.position, c.id"
        ));
        let rows: Vec<InSlot> = bind_slots(find, slots).fetch_all(self.connection()).await?;
        let mut testimony = vec![Vec::new(); slots.len()];
        rows.into_iter().for_each(|row| testimony[row.slot as usize - 1].push(row.testimony));
        Ok(testimony)
    }

    pub async fn replace_relations(&mut self, slots: &[Slot], edges: &[Edge]) -> Result<()> {
        let replace = self.query_as::<()>(concat!(
            "WITH removed AS (
                 DELETE FROM relations WHERE org_id = $1 AND space_id = $2 AND id = ANY (ARRAY(
                     SELECT r.id FROM", slots!(), ", LATERAL (SELECT id FROM relations WHERE", in_slot!(), ") r))
             )
             INSERT INTO relations (org_id, space_id, id, subject_id, relation, object_id, valid_from, valid_until,
                                    reviewed, memories, citations, closed_by)
             SELECT $1, $2, id, subject_id, relation, object_id, valid_from, valid_until, reviewed, memories, citations, closed_by
             FROM jsonb_populate_recordset(NULL::relations, $7)"
        ));
        bind_slots(replace, slots).bind(Json(edges)).fetch_all(self.connection()).await?;
        Ok(())
    }

    /// Up to `each` relations of each entity, of these kinds or with none of any. `at` is `None`
    /// for all times, and `Some(None)` for now.
    pub async fn edges(
        &mut self,
        entities: &[EntityId],
        towards: Towards,
        kinds: &[String],
        at: Option<Option<Timestamp>>,
        each: usize,
    ) -> Result<Vec<Edge>> {
        macro_rules! edges {
            ($condition:literal) => {
                concat!(
                    "SELECT r.* FROM unnest($5::uuid[]) AS wanted, LATERAL (
                         SELECT id, subject_id, relation, object_id, valid_from, valid_until, reviewed, memories, citations, closed_by
                         FROM relations WHERE org_id = $1 AND space_id = $2 AND ", $condition, " AND", held!(), " LIMIT $6) r"
                )
            };
        }
        let find = self.query_as(match (towards, kinds) {
            (Towards::Objects, []) => edges!("subject_id = wanted"),
            (Towards::Objects, _) => edges!("subject_id = wanted AND relation = ANY($7)"),
            (Towards::Subjects, []) => edges!("object_id = wanted"),
            (Towards::Subjects, _) => edges!("object_id = wanted AND relation = ANY($7)"),
        });
        let find =
            find.bind(at.flatten()).bind(at.is_none()).bind(entities).bind(each as i64).bind(kinds);
        Ok(find.fetch_all(self.connection()).await?)
    }

    /// The relations that held at a time or hold now, by subject, after the one that a page ended with.
    pub async fn list_edges(
        &mut self,
        kind: Option<&str>,
        at: Option<Timestamp>,
        after: Option<(EntityId, &str, EntityId)>,
        limit: u32,
    ) -> Result<Vec<Edge>> {
        let list = self.query_as(concat!(
            "SELECT * FROM relations WHERE org_id = $1 AND space_id = $2 AND (subject_id, relation, object_id) > ($5, $6, $7)
                AND ($8::text IS NULL OR relation = $8) AND", held!(), " ORDER BY subject_id, relation, object_id LIMIT $9"
        ));
        let (subject, relation, object) =
            after.unwrap_or((EntityId(Uuid::nil()), "", EntityId(Uuid::nil())));
        let list = list.bind(at).bind(false).bind(subject).bind(relation).bind(object).bind(kind);
        Ok(list.bind(i64::from(limit)).fetch_all(self.connection()).await?)
    }
}
