//! The passages that memories are split into. Every write here needs the space locked.

use cairn_core::{MemoryId, PassageId, Result};
use chrono::NaiveDate;
use serde::Serialize;
use sqlx::types::Json;
use uuid::Uuid;

use crate::{
    kernel::SpaceTx,
    sql::{
        each,
        in_space::{execute, rows, values},
        only,
    },
};

#[derive(Debug, Serialize)]
pub struct NewPassage {
    pub memory_id: MemoryId,
    pub first_revision: i32,
    pub place: i32,
    pub language: Option<&'static str>,
    pub undated: bool,
    pub heading: Vec<String>,
    pub text: String,
    pub tokens: u32,
    pub digest: Uuid,
    /// Each term once, and beside it how often it occurs.
    pub terms: Vec<String>,
    #[serde(skip)]
    pub frequencies: Vec<i16>,
    pub length: i16,
    pub subject: Option<String>,
    pub first_person: bool,
    pub asks: bool,
    pub names_from: Option<NaiveDate>,
    pub names_until: Option<NaiveDate>,
}

pub struct StoredPassage {
    pub id: PassageId,
    pub digest: Uuid,
    pub tokens: i32,
}

impl SpaceTx {
    /// Stores passages, findable by their words. Returns the id of the first; the rest follow it.
    pub async fn insert_passages(&mut self, passages: &[NewPassage]) -> Result<PassageId> {
        let length: i64 = passages.iter().map(|passage| i64::from(passage.length)).sum();
        let first = values!(
            self,
            r#"UPDATE space_totals SET last_passage = last_passage + $3, passages = passages + $3, terms = terms + $4
             WHERE org_id = $1 AND space_id = $2 RETURNING last_passage - $3 + 1 AS "id!""#,
            passages.len() as i32,
            length
        );
        let first = only(first.await?)?;
        values!(
            self,
            "INSERT INTO passages (org_id, space_id, id, memory_id, first_revision, heading, text, tokens, digest, terms, length,
                                   subject, first_person, asks, names_from, names_until, place, language, undated)
             SELECT $1, $2, ($4::int - 1 + ordinality)::int, memory_id, first_revision, heading, text, tokens, digest, terms, length,
                    subject, first_person, asks, names_from, names_until, place, language, undated
             FROM ROWS FROM (jsonb_to_recordset($3) AS (
                 memory_id uuid, first_revision int, heading text[], text text, tokens int, digest uuid, terms text[], length smallint,
                 subject text, first_person boolean, asks boolean, names_from date, names_until date, place int, language text, undated boolean
             )) WITH ORDINALITY RETURNING true AS done",
            Json(passages) as _,
            first
        )
        .await?;
        self.post(passages, first).await?;
        Ok(first)
    }

    pub async fn current_passages(&mut self, memory: MemoryId) -> Result<Vec<StoredPassage>> {
        let found = rows!(
            self,
            StoredPassage,
            "SELECT id, digest, tokens FROM passages
             WHERE org_id = $1 AND space_id = $2 AND memory_id = $3 AND last_revision IS NULL",
            memory.0
        );
        Ok(found.await?)
    }

    pub async fn place_passages(&mut self, places: &[(PassageId, i32)]) -> Result<()> {
        execute!(self, "UPDATE passages p SET place = wanted.place FROM unnest($3::int[], $4::int[]) AS wanted (id, place)
             WHERE org_id = $1 AND space_id = $2 AND p.id = wanted.id AND p.place <> wanted.place",
            &each(places, |one| one.0), &each(places, |one| one.1)).await?;
        Ok(())
    }

    pub async fn tokens_in(&mut self, memories: &[MemoryId]) -> Result<i64> {
        let sum = values!(
            self,
            r#"SELECT coalesce(sum(tokens), 0) AS "tokens!" FROM passages
               WHERE org_id = $1 AND space_id = $2 AND memory_id = ANY($3) AND last_revision IS NULL"#,
            memories as _
        );
        only(sum.await?)
    }

    /// Takes passages out of the current revision and out of the space's statistics.
    pub async fn retire_passages(&mut self, ids: &[PassageId], last_revision: i32) -> Result<()> {
        let retired = rows!(
            self,
            "UPDATE passages SET last_revision = $4 WHERE org_id = $1 AND space_id = $2 AND id = ANY($3) RETURNING terms, length",
            ids,
            last_revision
        );
        let retired = retired.await?;
        let length: i64 = retired.iter().map(|passage| i64::from(passage.length)).sum();
        execute!(
            self,
            "UPDATE space_totals SET passages = passages - $3, terms = terms - $4 WHERE org_id = $1 AND space_id = $2",
            retired.len() as i32,
            length
        )
        .await?;
        self.uncount(&Vec::from_iter(retired.into_iter().flat_map(|passage| passage.terms))).await
    }
}
