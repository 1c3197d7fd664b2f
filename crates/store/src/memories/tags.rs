//! Which tags mean the same. Every write here needs the space locked.

use cairn_core::{MemoryId, Result, tag::TagCorrection};
use half::slice::HalfFloatSliceExt as _;
use pgvector::HalfVector;
use serde::Serialize;
use sqlx::types::Json;

use crate::{
    kernel::SpaceTx,
    sql::{
        each, half_vector,
        in_space::{execute, rows, values},
    },
};

#[derive(Serialize)]
pub struct NewTag {
    pub name: String,
    pub spelling: String,
    pub english: bool,
}

/// A head that has been compared with the others.
pub struct PlacedTag {
    pub name: String,
    pub vector: Vec<f32>,
    /// The head that means the same, if one does.
    pub joins: Option<String>,
}

impl SpaceTx {
    /// Each tag of the `newest` current memories, with its uses and its head if it has one.
    pub async fn tag_uses(
        &mut self,
        workspace: Option<&str>,
        newest: i64,
    ) -> Result<Vec<(String, i64, Option<String>)>> {
        let all = self.query_as(composed!(
            "SELECT tag, uses, (SELECT head FROM tags WHERE org_id = $1 AND space_id = $2 AND name = tag COLLATE \"C\")
             FROM (SELECT tag, count(DISTINCT position) AS uses
                   FROM (SELECT position, tags || extracted_tags AS carried FROM memories m
                         WHERE org_id = $1 AND space_id = $2 AND ($3::text IS NULL OR workspace = $3) AND ", is_current!(), "
                         ORDER BY position DESC LIMIT $4) newest, unnest(carried) AS tag
                   GROUP BY tag) counted ORDER BY uses DESC, tag"
        ));
        Ok(all.bind(workspace).bind(newest).fetch_all(self.connection()).await?)
    }

    /// Every tag that is merged with one that has one of these names or, lacking that, spellings.
    pub async fn synonyms(
        &mut self,
        names: &[String],
        spellings: &[String],
    ) -> Result<Vec<String>> {
        let found = values!(
            self,
            r#"SELECT name FROM tags WHERE org_id = $1 AND space_id = $2 AND head = ANY (ARRAY(
                 SELECT (SELECT head FROM tags WHERE org_id = $1 AND space_id = $2 AND spelling = asked.spelling COLLATE "C"
                         ORDER BY name = asked.name COLLATE "C" DESC LIMIT 1)
                 FROM unnest($3::text[], $4::text[]) AS asked (name, spelling)))"#,
            names,
            spellings
        );
        Ok(found.await?)
    }

    /// Those of these that have no row yet.
    pub async fn unknown_tags(&mut self, names: &[String]) -> Result<Vec<String>> {
        let unknown = values!(
            self,
            r#"SELECT asked AS "name!" FROM unnest($3::text[]) AS asked
             WHERE (SELECT true FROM tags WHERE org_id = $1 AND space_id = $2 AND name = asked COLLATE "C") IS NULL"#,
            names
        );
        Ok(unknown.await?)
    }

    /// Each joins a tag that is spelled alike, or else heads itself. Beyond `most` in the space, none is added.
    pub async fn insert_tags(&mut self, tags: &[NewTag], most: i64) -> Result<()> {
        execute!(self, "INSERT INTO tags (org_id, space_id, name, spelling, english, head)
             SELECT $1, $2, name, spelling, english, coalesce(
                 (SELECT head FROM tags WHERE org_id = $1 AND space_id = $2 AND spelling = new.spelling LIMIT 1),
                 min(name) OVER (PARTITION BY spelling))
             FROM jsonb_to_recordset($3) AS new (name text COLLATE \"C\", spelling text COLLATE \"C\", english boolean)
             WHERE (SELECT count(*) FROM tags WHERE org_id = $1 AND space_id = $2) < $4
             ON CONFLICT DO NOTHING", Json(tags) as _, most).await?;
        Ok(())
    }

    /// Whether at least one tag in `share` is not English, and at least so many memories carry those.
    pub async fn is_multilingual(&mut self, share: i64, memories: i64) -> Result<bool> {
        let found = values!(self,
            "SELECT CASE WHEN count(*) FILTER (WHERE NOT english) * $3 >= greatest(count(*), 1) THEN $4 = (
                 SELECT count(*) FROM (
                     SELECT FROM memories WHERE org_id = $1 AND space_id = $2 AND EXISTS (
                         SELECT FROM tags t WHERE org_id = $1 AND space_id = $2 AND NOT english
                            AND name = ANY ((memories.tags || extracted_tags) COLLATE \"C\"))
                     LIMIT $4) carriers) END
             FROM tags WHERE org_id = $1 AND space_id = $2", share, memories);
        Ok(found.await? == [Some(true)])
    }

    /// The heads that lack a vector from this model, English ones first. None is a person's correction.
    pub async fn uncompared_tags(
        &mut self,
        model: &str,
        only_english: bool,
        limit: i64,
    ) -> Result<Vec<String>> {
        let names = values!(self,
            "SELECT name FROM tags WHERE org_id = $1 AND space_id = $2 AND head = name AND NOT corrected
                AND model IS DISTINCT FROM $3 AND (english OR NOT $4)
             ORDER BY english DESC, name LIMIT $5", model, only_english, limit);
        Ok(names.await?)
    }

    /// The heads that have a vector from this model, and that no person has corrected.
    pub async fn compared_tags(&mut self, model: &str) -> Result<Vec<PlacedTag>> {
        let all = rows!(
            self,
            r#"SELECT name, embedding AS "embedding!: HalfVector" FROM tags
               WHERE org_id = $1 AND space_id = $2 AND head = name AND NOT corrected AND model = $3"#,
            model
        );
        let placed = all.await?.into_iter().map(|row| PlacedTag {
            name: row.name,
            vector: row.embedding.as_slice().to_f32_vec(),
            joins: None,
        });
        Ok(placed.collect())
    }

    /// Keeps the vectors of those that stay heads, and puts all that the others lead under the heads
    /// that they join. Whatever was corrected or merged since they were compared is left alone.
    pub async fn place_tags(&mut self, model: &str, placed: &[PlacedTag]) -> Result<()> {
        let (joining, staying): (Vec<_>, Vec<_>) =
            placed.iter().partition(|tag| tag.joins.is_some());
        execute!(self,
            "UPDATE tags SET model = $3, embedding = made FROM unnest($4::text[], $5::halfvec[]) AS staying (tag, made)
             WHERE org_id = $1 AND space_id = $2 AND name = ANY($4) AND name = tag AND head = name",
            model, each(&staying, |tag| &tag.name) as _, each(&staying, |tag| half_vector(&tag.vector)) as _).await?;
        execute!(self,
            "WITH merges AS (
                 SELECT jsonb_object_agg(joining, joined) AS heads FROM unnest($3::text[], $4::text[]) AS merge (joining, joined)
                 WHERE 2 = (SELECT count(*) FROM tags WHERE org_id = $1 AND space_id = $2
                               AND name IN (joining, joined) AND head = name AND NOT corrected)
             )
             UPDATE tags SET head = (SELECT heads FROM merges) ->> head, model = NULL, embedding = NULL
             WHERE org_id = $1 AND space_id = $2 AND (SELECT heads FROM merges) ? head",
            each(&joining, |tag| &tag.name) as _, each(&joining, |tag| &tag.joins) as _).await?;
        Ok(())
    }

    /// Both tags must have rows. Those that it led choose another head.
    pub async fn correct_tag(&mut self, correction: &TagCorrection) -> Result<()> {
        self.replace_heads(std::slice::from_ref(&correction.name)).await?;
        execute!(self, "UPDATE tags SET corrected = true,
                             head = coalesce((SELECT head FROM tags WHERE org_id = $1 AND space_id = $2 AND name = $4), name)
             WHERE org_id = $1 AND space_id = $2 AND name = $3", correction.name, correction.same_as).await?;
        Ok(())
    }

    pub async fn tag_corrections(&mut self) -> Result<Vec<TagCorrection>> {
        let all = rows!(self, TagCorrection, "SELECT name, nullif(head, name) AS same_as FROM tags WHERE org_id = $1 AND space_id = $2 AND corrected
             ORDER BY head <> name, name");
        Ok(all.await?)
    }

    /// Before these memories are erased, removes the tags of their revisions that no other carries.
    pub async fn erase_tags_of(&mut self, ids: &[MemoryId]) -> Result<()> {
        let names = values!(self,
            r#"SELECT unnest(tags || extracted_tags) AS "name!" FROM memories WHERE org_id = $1 AND space_id = $2 AND id = ANY($3)
             UNION
             SELECT unnest(tags || extracted_tags) FROM revisions WHERE org_id = $1 AND space_id = $2 AND id = ANY($3)
             EXCEPT
             SELECT unnest(tags || extracted_tags) FROM memories WHERE org_id = $1 AND space_id = $2 AND id <> ALL($3)"#, ids as _).await?;
        self.replace_heads(&names).await?;
        execute!(
            self,
            "DELETE FROM tags WHERE org_id = $1 AND space_id = $2 AND name = ANY($3)",
            &names
        )
        .await?;
        Ok(())
    }

    async fn replace_heads(&mut self, leaving: &[String]) -> Result<()> {
        execute!(self, "UPDATE tags t SET head = (
                 SELECT min(name) FROM tags WHERE org_id = $1 AND space_id = $2 AND head = t.head AND name <> ALL($3))
             WHERE org_id = $1 AND space_id = $2 AND head = ANY($3) AND name <> ALL($3)", leaving).await?;
        Ok(())
    }
}
