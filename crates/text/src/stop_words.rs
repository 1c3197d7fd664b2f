/// English function words, which say little of what a text is about.
pub fn contains(word: &str) -> bool {
    WORDS.binary_search(&word).is_ok()
}

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "a", "about", "after", "again", "all", "also", "am", "an", "and", "any", "are", "aren't", "as", "at",
    "be", "because", "been", "before", "being", "both", "but", "by", "can", "can't", "could", "couldn't",
    "did", "didn't", "do", "does", "doesn't", "doing", "don't", "during", "each", "for", "from", "had",
    "has", "hasn't", "have", "haven't", "having", "he", "her", "here", "hers", "him", "his", "how", "i",
    "if", "in", "into", "is", "isn't", "it", "its", "just", "me", "might", "more", "most", "my", "no",
    "nor", "not", "of", "on", "or", "other", "our", "ours", "shall", "she", "should", "so", "some",
    "such", "than", "that", "the", "their", "theirs", "them", "then", "there", "these", "they", "this",
    "those", "through", "to", "too", "us", "very", "was", "wasn't", "we", "were", "what", "when", "where",
    "which", "while", "who", "whom", "whose", "why", "will", "with", "won't", "would", "you", "your",
    "yours",
];

#[test]
fn the_list_is_sorted_for_binary_search() {
    assert!(WORDS.is_sorted());
}
