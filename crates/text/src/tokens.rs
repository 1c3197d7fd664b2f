//! Token counts in cl100k_base, which is close to what current chat models charge.

use tiktoken_rs::cl100k_base_singleton;

/// Loads the vocabulary, so that no request has to.
pub fn warm_up() {
    cl100k_base_singleton();
}

/// Meant for passages: the time grows quadratically with the longest word.
pub fn count(text: &str) -> u32 {
    cl100k_base_singleton().count_ordinary(text) as u32
}
