//! Text analysis, chunking and token counts. Nothing here does I/O.

pub mod cues;
pub mod dates;
pub mod names;
pub mod passages;
pub mod sections;
mod stop_words;
pub mod terms;
pub mod tokens;
