//! Keeps results under the size at which clients warn or cut, which is about 10,000 tokens.

use cairn_core::{Error, Result, input};
use serde::Serialize;
use serde_json::json;

pub const RESULT_BYTES: usize = 24_000;
const TEXT_CHARS_PER_CALL: usize = 16_000;
const OPENING_CHARS: usize = 300;

pub fn limit(asked: Option<u32>, by_default: u32) -> Result<u32> {
    input::within("limit", asked.unwrap_or(by_default), 1..=50)
}

pub fn token_budget(asked: Option<u32>) -> Result<Option<u32>> {
    asked.map(|budget| input::within("token_budget", budget, 1..=8000)).transpose()
}

/// The first items that fit, and whether any were left out.
pub fn fitting<T: Serialize>(
    items: impl IntoIterator<Item = T>,
    mut bytes: usize,
) -> (Vec<T>, bool) {
    let mut kept = Vec::new();
    for item in items {
        let Some(left) = bytes.checked_sub(json!(item).to_string().len()) else {
            return (kept, true);
        };
        bytes = left;
        kept.push(item);
    }
    (kept, false)
}

pub fn opening(text: &str) -> String {
    match text.char_indices().nth(OPENING_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// One call's part of a long text, and the offset of the next.
pub fn part(text: &str, offset: usize) -> Result<(String, Option<usize>)> {
    let mut rest = text.chars().skip(offset);
    let part: String = rest.by_ref().take(TEXT_CHARS_PER_CALL).collect();
    if part.is_empty() {
        return Err(Error::invalid("offset", "is past the end of the text"));
    }
    Ok((part, rest.next().map(|_| offset + TEXT_CHARS_PER_CALL)))
}
