//! Conditions on a memory `m` that several features' statements share.

/// The columns that the conditions here read.
macro_rules! standing {
    () => {
        "review, status, forgotten_at, archived_at, valid_until, expires_at"
    };
}

/// Joins the memory `m` that has an id, with its standing and these other columns.
macro_rules! its_memory {
    ($id:literal $(, $column:literal)*) => {
        concat!(
            ", LATERAL (SELECT ", standing!(), $(", ", $column,)*
            " FROM memories WHERE org_id = $1 AND space_id = $2 AND id = ", $id, " LIMIT 1) m "
        )
    };
}

/// It is neither forgotten, expired, archived, closed nor rejected.
macro_rules! is_current {
    () => {
        "(m.review <> 'rejected' AND num_nonnulls(m.forgotten_at, m.archived_at, m.valid_until) = 0 AND (m.expires_at > now()) IS NOT FALSE)"
    };
}

/// What it says is part of the graph.
macro_rules! informs_graph {
    () => {
        "(m.review <> 'rejected' AND num_nonnulls(m.forgotten_at, m.archived_at) = 0 AND m.status IN ('active', 'canonical'))"
    };
}

/// What one revision counts for in a quota.
macro_rules! stored_bytes {
    () => {
        "octet_length(text) + octet_length(metadata::text) + coalesce(octet_length(nullif(observations, '[]')::text), 0)"
    };
}
