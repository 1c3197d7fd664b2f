use cairn_core::{
    Result,
    history::Moment,
    memory::{Condition, Filter},
};
use sqlx::types::Json;

use crate::sql::QueryAs;

/// The columns that [`passes_filter`] reads, beyond a memory's standing.
macro_rules! filtered {
    () => {
        "kind, layer, workspace, thread, tags, extracted_tags, metadata, observed_at, origin"
    };
}

/// The condition that a memory `m` is forgotten, or has expired by the time `$15`.
macro_rules! is_forgotten {
    () => {
        "(m.forgotten_at IS NOT NULL OR (m.expires_at <= coalesce($15::timestamptz, now())) IS TRUE)"
    };
}

/// The condition that a memory `m` passes a [`Filter`] at a [`Moment`]. It takes `$3` to `$17`.
macro_rules! passes_filter {
    () => {
        "(cardinality($3::text[]) = 0 OR m.kind = ANY($3))
         AND (cardinality($4::text[]) = 0 OR m.status = ANY($4))
         AND (cardinality($5::text[]) = 0 OR m.review = ANY($5))
         AND (cardinality($6::text[]) = 0 OR m.layer = ANY($6))
         AND ($7::text IS NULL OR m.workspace = $7)
         AND ($8::text IS NULL OR m.thread = $8)
         AND ($17::text IS NULL OR starts_with(m.origin || '/', $17 || '/'))
         AND m.tags @> $9::text[]
         AND (cardinality($16::text[]) = 0 OR m.tags && $16 OR m.extracted_tags && $16)
         AND ($10::jsonb IS NULL OR NOT EXISTS (
             SELECT FROM jsonb_to_recordset($10) AS asked (objects jsonb, path jsonpath, wanted boolean)
             WHERE wanted <> coalesce(m.metadata @? path, EXISTS (
                 SELECT FROM jsonb_array_elements(objects) AS one (object) WHERE m.metadata @> object))))
         AND ($11::timestamptz IS NULL OR m.observed_at >= $11)
         AND ($12::timestamptz IS NULL OR m.observed_at < $12)
         AND ((m.archived_at IS NOT NULL) = $13 OR m.forgotten_at IS NOT NULL)
         AND ($14::timestamptz IS NULL OR (m.observed_at <= $14 AND (m.valid_until IS NULL OR m.valid_until > $14)))"
    };
}

pub(crate) fn bind_filter<'q, T>(
    query: QueryAs<'q, T>,
    filter: &'q Filter,
    moment: Moment,
) -> Result<QueryAs<'q, T>> {
    let conditions = filter.metadata.as_ref().map(Condition::all_in).transpose()?;
    Ok(query
        .bind(&filter.kind)
        .bind(&filter.status)
        .bind(&filter.review)
        .bind(&filter.layer)
        .bind(&filter.workspace)
        .bind(&filter.thread)
        .bind(&filter.tags)
        .bind(conditions.map(Json))
        .bind(filter.since.map(|when| when.start(&chrono::Utc)))
        .bind(filter.until.map(|when| when.end(&chrono::Utc)))
        .bind(filter.archived)
        .bind(moment.valid_at)
        .bind(moment.as_of)
        .bind(&filter.about)
        .bind(&filter.folder))
}
