use sqlx::{
    FromRow, Postgres,
    postgres::{PgArguments, PgRow},
};

pub(crate) type QueryAs<'q, T> = sqlx::query::QueryAs<'q, Postgres, T, PgArguments>;

/// A statement that is put together from pieces, which sqlx's macros cannot expand.
#[derive(Clone, Copy)]
pub struct Composed {
    pub sql: &'static str,
    /// The file and the line.
    pub place: &'static str,
}

inventory::collect!(Composed);

impl Composed {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        inventory::iter::<Self>()
    }

    #[expect(clippy::disallowed_methods, reason = "a test prepares every one of these")]
    pub(crate) fn query_as<'q, T: for<'r> FromRow<'r, PgRow>>(self) -> QueryAs<'q, T> {
        sqlx::query_as(self.sql)
    }
}

/// As `concat!`, and lists the statement in [`Composed::all`].
macro_rules! composed {
    ($($piece:tt)+) => {{
        const STATEMENT: $crate::sql::Composed =
            $crate::sql::Composed { sql: concat!($($piece)+), place: concat!(file!(), ":", line!()) };
        inventory::submit!(STATEMENT);
        STATEMENT
    }};
}
