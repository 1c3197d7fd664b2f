//! The job queue, and counts of what has been done.

mod jobs;
mod statistics;
mod usage;

pub use jobs::{Job, Task};
pub use statistics::Queue;
