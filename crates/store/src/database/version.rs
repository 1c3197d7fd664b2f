/// Before this release, pgvector could damage an HNSW index while vacuuming it.
pub const SOUND_PGVECTOR: &str = "0.8.4";

/// Compares dotted numbers.
pub fn is_before(version: &str, other: &str) -> bool {
    let numbers = |text: &str| {
        Vec::from_iter(text.split(['.', '-']).map_while(|part| part.parse::<u32>().ok()))
    };
    numbers(version) < numbers(other)
}
