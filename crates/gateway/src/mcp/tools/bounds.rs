//! Keeps results under the size at which clients warn or cut, which is about 10,000 tokens.

use cairn_core::{Error, Result, recall::RecallRequest};
use serde::Serialize;
use serde_json::json;

pub const RESULT_BYTES: usize = 24_000;
const TEXT_BYTES_PER_CALL: usize = 16_000;
const OPENING_BYTES: usize = 300;

/// This and the next two give less than was asked for rather than refuse, which would cost the model a turn.
pub fn limit(asked: Option<u32>, by_default: u32) -> u32 {
    asked.unwrap_or(by_default).min(50)
}

pub fn token_budget(asked: Option<u32>) -> Option<u32> {
    asked.map(|budget| budget.min(8000))
}

pub fn recall(asked: RecallRequest) -> RecallRequest {
    RecallRequest {
        limit: Some(limit(asked.limit, 10)),
        token_budget: token_budget(asked.token_budget),
        ..asked
    }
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
    let end = text.floor_char_boundary(OPENING_BYTES);
    format!("{}{}", &text[..end], if end < text.len() { "…" } else { "" })
}

/// One call's part of a long text, and the offset of the next.
pub fn part(text: &str, offset: usize) -> Result<(String, Option<usize>)> {
    let rest = text.get(offset..).filter(|rest| !rest.is_empty());
    let rest =
        rest.ok_or_else(|| Error::invalid("offset", "must be the next_offset of an earlier call"))?;
    let end = rest.floor_char_boundary(TEXT_BYTES_PER_CALL);
    Ok((rest[..end].into(), (end < rest.len()).then_some(offset + end)))
}
