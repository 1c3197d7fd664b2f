//! Pieces of statements that read memories as they were.

/// The condition that the caller may see the past of the memory that has the revision `r`. What is
/// forgotten now stays hidden from all but the people who could restore it.
macro_rules! past_is_open {
    () => {
        "((SELECT caller_actor() = 'person' AND entered_space(true) IS NOT NULL)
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
            " FROM revisions r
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
