use cairn_core::memory::Filter;
use sqlx::types::Json;

use crate::tx::QueryAs;

/// The condition that a memory `m` passes a [`Filter`]. It takes `$3` to `$12`.
macro_rules! passes_filter {
    () => {
        "(cardinality($3::text[]) = 0 OR m.kind = ANY($3))
         AND (cardinality($4::text[]) = 0 OR m.status = ANY($4))
         AND (cardinality($5::text[]) = 0 OR m.review = ANY($5))
         AND (cardinality($6::text[]) = 0 OR m.layer = ANY($6))
         AND ($7::text IS NULL OR m.workspace = $7)
         AND ($8::text IS NULL OR m.thread = $8)
         AND m.tags @> $9::text[]
         AND ($10::jsonb IS NULL OR m.metadata @> $10)
         AND ($11::timestamptz IS NULL OR m.observed_at >= $11)
         AND ($12::timestamptz IS NULL OR m.observed_at < $12)"
    };
}

pub(super) use passes_filter;

pub(super) fn bind_filter<'q, T>(query: QueryAs<'q, T>, filter: &'q Filter) -> QueryAs<'q, T> {
    query
        .bind(&filter.kind)
        .bind(&filter.status)
        .bind(&filter.review)
        .bind(&filter.layer)
        .bind(&filter.workspace)
        .bind(&filter.thread)
        .bind(&filter.tags)
        .bind(filter.metadata.as_ref().map(Json))
        .bind(filter.since)
        .bind(filter.until)
}
