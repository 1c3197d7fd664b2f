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

/// A word's place in the vocabulary, which is ordered by frequency. `None` for one too rare to be
/// a single token.
pub(crate) fn rank(word: &str) -> Option<u32> {
    const LONGEST_WORD: usize = 32;
    if word.len() > LONGEST_WORD {
        return None;
    }
    match cl100k_base_singleton().encode_ordinary(&format!(" {word}"))[..] {
        [token] => Some(token),
        _ => None,
    }
}
