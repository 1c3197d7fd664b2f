//! Which tags mean the same. Every write here needs the space locked.

use cairn_core::{MemoryId, Result, tag::TagCorrection};
use serde::Serialize;
use sqlx::types::Json;

use crate::{
    sql::{
        half_vector,
        in_space::{execute, rows, values},
    },
    tx::SpaceTx,
};

#[derive(Serialize)]
pub struct NewTag {
    pub name: String,
    pub spelling: String,
    pub english: bool,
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

    pub async fn has_only_english_tags(&mut self) -> Result<bool> {
        let others = values!(
            self,
            "SELECT name FROM tags WHERE org_id = $1 AND space_id = $2 AND NOT english LIMIT 1"
        );
        Ok(others.await?.is_empty())
    }

    /// The heads that lack a vector from this model, English ones first.
    pub async fn uncompared_tags(&mut self, model: &str, limit: i64) -> Result<Vec<String>> {
        let names = values!(self, "SELECT name FROM tags WHERE org_id = $1 AND space_id = $2 AND head = name AND model IS DISTINCT FROM $3
             ORDER BY english DESC, name LIMIT $4", model, limit);
        Ok(names.await?)
    }

    /// Keeps a head's vector, and returns the nearest other heads, each with its similarity.
    /// What a person has corrected is near nothing.
    pub async fn place_tag(
        &mut self,
        name: &str,
        model: &str,
        vector: &[f32],
    ) -> Result<Vec<(String, f32)>> {
        let nearest = rows!(
            self,
            r#"WITH own AS (
                 UPDATE tags SET model = $4, embedding = $5
                 WHERE org_id = $1 AND space_id = $2 AND name = $3 AND head = name RETURNING corrected
             )
             SELECT name, -(embedding <#> $5)::real AS "similarity!" FROM own, tags t
             WHERE org_id = $1 AND space_id = $2 AND model = $4 AND head = name AND name <> $3 AND NOT (own.corrected OR t.corrected)
             ORDER BY 2 DESC LIMIT 3"#,
            name,
            model,
            half_vector(vector) as _
        );
        Ok(nearest.await?.into_iter().map(|row| (row.name, row.similarity)).collect())
    }

    /// Puts all that one head leads under another.
    pub async fn merge_tags(&mut self, head: &str, into: &str) -> Result<()> {
        execute!(self, "UPDATE tags SET head = $4, model = NULL, embedding = NULL WHERE org_id = $1 AND space_id = $2 AND head = $3", head, into).await?;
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
