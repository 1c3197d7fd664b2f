//! Transactions: who may have one, what Postgres is told, and how they end.

mod admission;
mod journal;
mod journal_files;
mod organizations;
mod replica;
mod replies;
mod store;
mod transaction;
mod tx;
mod watch;

pub use journal::Copied;
pub use journal_files::Journal;
pub use organizations::Organizations;
pub use replies::{Key, Reply};
pub use store::{Activity, Store};
pub use transaction::{Intent, Session, refuse_in_transaction};
pub use tx::{SpaceTx, Tx};
