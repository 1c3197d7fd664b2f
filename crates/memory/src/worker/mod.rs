//! Jobs, schedules and the backlog. It calls the features, so it stands above them.

mod backlog;
mod runner;

pub use backlog::Backlogs;
pub use runner::{Duty, Worker};
