use cairn_core::{
    MemoryId, PassageId, Result, Timestamp,
    memory::{Filter, Review, Status},
};

use super::filter::{bind_filter, passes_filter};
use crate::SpaceTx;

/// Where one term occurs, as parallel lists.
#[derive(sqlx::FromRow)]
pub struct Postings {
    pub term: String,
    /// How many current passages hold the term.
    pub passages: i32,
    pub ids: Vec<PassageId>,
    pub frequencies: Vec<i16>,
    pub lengths: Vec<i16>,
}

/// Which memories a recall may return. Forgotten ones never count.
pub struct Scope {
    pub filter: Filter,
    /// Leaves out the memories of every other workspace.
    pub workspace: Option<String>,
}

/// A passage with what a reply says about its memory.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Candidate {
    pub passage: PassageId,
    pub heading: Vec<String>,
    pub text: String,
    pub memory: MemoryId,
    pub revision: i32,
    pub title: Option<String>,
    pub kind: String,
    pub review: Review,
    pub status: Status,
    pub workspace: Option<String>,
    pub observed_at: Timestamp,
}

impl SpaceTx {
    pub async fn postings(&mut self, terms: &[&str]) -> Result<Vec<Postings>> {
        let find = self.query_as(
            "SELECT t.term, t.passages, p.* FROM terms t, LATERAL (
                 SELECT array_agg(passage_id) AS ids, array_agg(frequency) AS frequencies,
                        array_agg(length) AS lengths
                 FROM postings WHERE org_id = $1 AND space_id = $2 AND term = t.term) p
             WHERE t.org_id = $1 AND t.space_id = $2 AND t.term = ANY($3) AND p.ids IS NOT NULL",
        );
        Ok(find.bind(terms).fetch_all(self.connection()).await?)
    }

    /// Those of these passages that are current and in scope, in the order asked for.
    pub async fn candidates(&mut self, ids: &[PassageId], scope: &Scope) -> Result<Vec<Candidate>> {
        let find = self.query_as(concat!(
            "SELECT p.id AS passage, p.heading, p.text, m.id AS memory, m.revision, m.title, m.kind, m.review,
                    m.status, m.workspace, m.observed_at
             FROM unnest($13::int[]) WITH ORDINALITY AS wanted (id, place),
                  LATERAL (SELECT * FROM passages
                           WHERE org_id = $1 AND space_id = $2 AND id = wanted.id LIMIT 1) p,
                  LATERAL (SELECT * FROM memories
                           WHERE org_id = $1 AND space_id = $2 AND id = p.memory_id LIMIT 1) m
             WHERE p.last_revision IS NULL AND m.forgotten_at IS NULL
               AND ($14::text IS NULL OR m.workspace IS NULL OR m.workspace = $14) AND ",
            passes_filter!(),
            " ORDER BY wanted.place"
        ));
        let find = bind_filter(find, &scope.filter).bind(ids).bind(&scope.workspace);
        Ok(find.fetch_all(self.connection()).await?)
    }
}
