//! Text analysis, chunking and token counts. Nothing here does I/O.

pub mod cues;
pub mod dates;
pub mod facts;
pub mod names;
pub mod passages;
pub mod sections;
pub mod statements;
mod stop_words;
pub mod terms;
pub mod tokens;
