//! Fixed statements whose `$1` is the caller's organization.

macro_rules! execute {
    ($tx:ident, $sql:literal $(, $($argument:tt)*)?) => {
        sqlx::query!($sql, $tx.org(), $($($argument)*)?).execute($tx.connection())
    };
}

/// Fills the struct that is named, field by field, or else one that has the columns' names.
macro_rules! rows {
    ($tx:ident, $sql:literal $(, $($argument:tt)*)?) => {
        sqlx::query!($sql, $tx.org(), $($($argument)*)?).fetch_all($tx.connection())
    };
    ($tx:ident, $row:ident, $first:literal $(+ $sql:literal)* $(, $($argument:tt)*)?) => {
        sqlx::query_as!($row, $first $(+ $sql)*, $tx.org(), $($($argument)*)?)
            .fetch_all($tx.connection())
    };
}

/// For one column.
macro_rules! values {
    ($tx:ident, $sql:literal $(, $($argument:tt)*)?) => {
        sqlx::query_scalar!($sql, $tx.org(), $($($argument)*)?)
            .fetch_all($tx.connection())
    };
}

pub(crate) use {execute, rows, values};
