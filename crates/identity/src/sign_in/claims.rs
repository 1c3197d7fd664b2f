//! Reading a token's claims.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use cairn_core::{input, limits};
use serde_json::Value;

pub(super) fn unverified_claims(jwt: &str) -> Option<Value> {
    serde_json::from_slice(&BASE64.decode(jwt.split('.').nth(1)?).ok()?).ok()
}

pub(super) fn text_claim<'a>(claims: &'a Value, name: &str) -> Option<&'a str> {
    claims[name].as_str().filter(|text| input::line(name, text, limits::KEY_CHARS).is_ok())
}
