//! What agents keep while they work.

mod scratchpad;
mod traces;
