//! Pieces of statements that read memories as they were.

/// A column of the revision `kept`, which is `$shared` of the next whole one if it has no copy of its own.
macro_rules! own_or_shared {
    ($column:literal, $shared:literal) => {
        concat!(
            "CASE WHEN observation_count IS NULL THEN ", $column, " ELSE (SELECT ", $shared, " FROM (
                 (SELECT revision, ", $column, " FROM revisions WHERE org_id = $1 AND space_id = $2 AND id = kept.id
                     AND revision > kept.revision AND observation_count IS NULL ORDER BY revision LIMIT 1)
                 UNION ALL
                 SELECT revision, ", $column, " FROM memories WHERE org_id = $1 AND space_id = $2 AND id = kept.id
             ) later ORDER BY revision LIMIT 1) END AS ", $column
        )
    };
}

/// The table of revisions, with all that each said.
macro_rules! whole_revisions {
    () => {
        concat!(
            "(SELECT org_id, space_id, id, position, superseded_at, ", small_fields!(), ", ",
            own_or_shared!("text", "text"), ", ", own_or_shared!("metadata", "metadata"), ", ",
            own_or_shared!("observations", "jsonb_path_query_array(observations, '$[0 to $n - 1]', jsonb_build_object('n', kept.observation_count))"),
            " FROM revisions kept)"
        )
    };
}

/// Every revision of the space's memories, the current ones included.
macro_rules! every_revision {
    () => {
        concat!(
            "(SELECT id, ",
            fields!(),
            " FROM memories WHERE org_id = $1 AND space_id = $2
              UNION ALL
              SELECT id, ",
            fields!(),
            " FROM ",
            whole_revisions!(),
            " r WHERE org_id = $1 AND space_id = $2) every"
        )
    };
}

/// The condition that the caller may see the past of the memory that has the revision `r`. What is
/// forgotten now stays hidden from all but the people who could restore it.
macro_rules! past_is_open {
    () => {
        "((caller_actor() = 'person' AND editable_space() IS NOT NULL)
          OR (SELECT forgotten_at IS NULL FROM memories WHERE org_id = $1 AND space_id = $2 AND id = r.id))"
    };
}

/// Put before a statement, it has `memories` stand for them as they were at the time `$15`.
macro_rules! as_they_were {
    () => {
        concat!(
            "WITH memories AS NOT MATERIALIZED (
                 SELECT org_id, space_id, id, position, ",
            fields!(),
            " FROM memories WHERE updated_at <= $15
                 UNION ALL
                 SELECT org_id, space_id, id, position, ",
            fields!(),
            " FROM ",
            whole_revisions!(),
            " r
                 WHERE updated_at <= $15 AND superseded_at > $15 AND ",
            past_is_open!(),
            ") "
        )
    };
}

/// A statement about `memories`, now or as of a [`Moment`].
macro_rules! at_moment {
    ($moment:expr, $($sql:tt)+) => {
        match $moment.as_of {
            None => composed!($($sql)+),
            Some(_) => composed!(as_they_were!(), $($sql)+),
        }
    };
}
