//! Cleaning and checking of input. Every error names its field.

use std::{
    borrow::Cow,
    collections::BTreeSet,
    fmt::{self, Display},
    marker::PhantomData,
    ops::RangeInclusive,
    sync::LazyLock,
};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use chrono::{TimeDelta, Utc};
use regex::Regex;
use serde::{Deserialize, Deserializer, de};
use serde_json::{Map, Value};
use url::{Host, Url};

use crate::{Error, LocalTime, Result, Timestamp, limits, secrets, time::When, visible};

/// A terminal's colours, movements, titles and links.
static TERMINAL_CODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([0B])")
        .expect("the pattern is fixed")
});

/// For protocols and keys, in which nothing is guessed. A byte-order mark is passed over.
pub fn utf8(bytes: &[u8]) -> Option<&str> {
    Some(str::from_utf8(bytes).ok()?.trim_start_matches('\u{feff}'))
        .filter(|text| !text.contains('\0'))
}

/// For files that people save, in whatever encoding. `None` if no encoding fits.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    // The byte of "£" is a letter further east, and before a number the detector takes it for that.
    let country = bytes
        .windows(3)
        .any(|run| matches!(run, [b' ' | b'\n' | b',' | b'(', 0xa3, b'0'..=b'9']))
        .then_some(&b"uk"[..]);
    let (text, _, is_malformed) = detector.guess(country, Utf8Detection::Allow).decode(bytes);
    (!is_malformed).then_some(text)
}

/// Text that is to be kept: cleaned, and without hidden characters or secrets.
pub fn text(field: &str, raw: &str, limit: usize) -> Result<String> {
    let text = secrets::redact(&visible::only(&cleaned(field, raw, limit)?)).into_owned();
    if text.trim().is_empty() {
        return Err(Error::invalid(field, "must hold more than hidden characters"));
    }
    // A mark can be longer than the secret that it stands for.
    if text.len() > limit { Err(Error::TooLarge { field: field.into(), limit }) } else { Ok(text) }
}

pub fn title(raw: Option<String>) -> Result<Option<String>> {
    let raw = raw.map(|raw| visible::only(&raw).into_owned());
    let title = optional_line("title", raw, limits::TITLE_CHARS)?;
    Ok(title.map(|title| secrets::redact(&title).chars().take(limits::TITLE_CHARS).collect()))
}

/// Line ends become `\n`, a leading byte-order mark and terminal codes go, and other control characters become spaces.
pub fn cleaned(field: &str, raw: &str, limit: usize) -> Result<String> {
    if raw.len() > limit {
        return Err(Error::TooLarge { field: field.into(), limit });
    }
    let cleaned: String = TERMINAL_CODE
        .replace_all(raw, "")
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .chars()
        .map(|c| match c {
            '\r' | '\n' | '\u{85}' | '\u{2028}' | '\u{2029}' => '\n',
            '\t' => c,
            _ if c.is_control() => ' ',
            _ => c,
        })
        .collect();
    if cleaned.trim().is_empty() {
        return Err(Error::invalid(field, "must not be empty"));
    }
    Ok(cleaned)
}

/// One trimmed line, such as a title or a key. Control characters are refused: cleaning them
/// could make two keys one.
pub fn line(field: &str, raw: &str, max_chars: usize) -> Result<String> {
    let line = raw.trim();
    if line.is_empty() {
        Err(Error::invalid(field, "must not be empty"))
    } else if line.chars().any(|c| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')) {
        Err(Error::invalid(field, "must be one line without control characters"))
    } else if line.chars().count() > max_chars {
        Err(Error::invalid(field, format!("must be at most {max_chars} characters")))
    } else {
        Ok(line.to_owned())
    }
}

/// For an application's own id, which trimming could turn into another's.
pub fn exact_line(field: &str, raw: &str, max_chars: usize) -> Result<String> {
    let line = line(field, raw, max_chars)?;
    if line == raw {
        Ok(line)
    } else {
        Err(Error::invalid(field, "must not begin or end with white space"))
    }
}

pub fn optional_line(field: &str, raw: Option<String>, max_chars: usize) -> Result<Option<String>> {
    raw.map(|raw| line(field, &raw, max_chars)).transpose()
}

/// A name that is safe in a URL, a shell and a prompt. Case is folded.
pub fn name(field: &str, raw: &str) -> Result<String> {
    let name = raw.trim().to_ascii_lowercase();
    let well_formed = name.len() <= limits::NAME_CHARS
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    if !well_formed {
        let problem = format!(
            "must be 1 to {} letters, digits, '-' or '_', and start with a letter or digit",
            limits::NAME_CHARS
        );
        return Err(Error::invalid(field, problem));
    }
    Ok(name)
}

pub fn email(field: &str, raw: &str) -> Result<String> {
    let email = line(field, raw, 254)?.to_lowercase();
    let parts: Vec<&str> = email.split('@').collect();
    if parts.len() != 2 || parts.contains(&"") || email.contains(char::is_whitespace) {
        return Err(Error::invalid(field, "must be an email address"));
    }
    Ok(email)
}

/// Tags, folded to lower case, each once, in their first order.
pub fn tags(field: &str, raw: &[String]) -> Result<Vec<String>> {
    at_most(field, raw, limits::TAGS)?;
    let mut tags = Vec::with_capacity(raw.len());
    for (index, tag) in raw.iter().enumerate() {
        let tag = visible::only(tag);
        // Folding can make it longer, so that comes first.
        let tag = line(
            &format!("{field}[{index}]"),
            &secrets::redact(&tag).to_lowercase(),
            limits::TAG_CHARS,
        )?;
        if !tags.contains(&tag) {
            tags.push(tag);
        }
    }
    Ok(tags)
}

/// An allow-list, with each entry checked and there once.
pub fn list<T: Ord>(field: &str, raw: Vec<T>, check: impl Fn(T) -> Result<T>) -> Result<Vec<T>> {
    at_most(field, &raw, limits::ALLOW_LIST)?;
    raw.into_iter().map(check).collect::<Result<BTreeSet<T>>>().map(Vec::from_iter)
}

pub fn metadata(field: &str, object: Map<String, Value>) -> Result<Value> {
    json(field, Value::Object(object))
}

pub fn json(field: &str, mut value: Value) -> Result<Value> {
    check_json(field, &value, limits::METADATA_DEPTH)?;
    visible::only_in(&mut value);
    secrets::redact_json(&mut value);
    if value.to_string().len() > limits::METADATA_BYTES {
        return Err(Error::TooLarge { field: field.into(), limit: limits::METADATA_BYTES });
    }
    Ok(value)
}

fn check_json(field: &str, value: &Value, levels_left: usize) -> Result<()> {
    // Postgres cannot store NUL in JSON.
    let check_string = |text: &String| match text.contains('\0') {
        true => Err(Error::invalid(field, "must not contain the NUL character")),
        false => Ok(()),
    };
    let check_child = |child| check_json(field, child, levels_left - 1);
    match value {
        Value::Array(_) | Value::Object(_) if levels_left == 0 => Err(Error::invalid(
            field,
            format!("must be nested at most {} levels deep", limits::METADATA_DEPTH),
        )),
        Value::Array(items) => items.iter().try_for_each(check_child),
        Value::Object(entries) => {
            entries.keys().try_for_each(check_string)?;
            entries.values().try_for_each(check_child)
        }
        Value::String(text) => check_string(text),
        _ => Ok(()),
    }
}

/// Refuses a list that is too long, before its items are looked at.
pub fn at_most<T>(field: &str, items: &[T], most: usize) -> Result<()> {
    match items.len() <= most {
        true => Ok(()),
        false => Err(Error::invalid(field, format!("must hold at most {most}"))),
    }
}

pub fn within<T: PartialOrd + Display>(
    field: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<T> {
    if !range.contains(&value) {
        let problem = format!("must be between {} and {}", range.start(), range.end());
        return Err(Error::invalid(field, problem));
    }
    Ok(value)
}

/// Reads an optional RFC 3339 time, to the microsecond as Postgres keeps it, or the start of a day in UTC.
pub fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    Ok(Option::<When>::deserialize(deserializer)?.map(|when| when.start(&Utc)))
}

/// A time that is stored, with the offset that it was written in. A day alone has none.
pub fn local_time<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<LocalTime>, D::Error> {
    let instant = |when| match when {
        When::Instant(time) => Ok(time),
        When::Day(_) => {
            Err(de::Error::custom("must be an RFC 3339 time, such as 2026-03-14T09:30:00Z"))
        }
    };
    Option::deserialize(deserializer)?.map(instant).transpose()
}

/// As [`time`], for a bound that takes in the whole of a day.
pub fn last_time<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Timestamp>, D::Error> {
    Ok(Option::deserialize(deserializer)?.map(|when| match when {
        When::Instant(time) => time.to_utc(),
        day => day.end(&Utc) - TimeDelta::microseconds(1),
    }))
}

/// Tells an absent field (`None`) from one set to null (`Some(None)`).
pub fn nullable<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

/// Reads an optional struct from an object only. Serde would also take a list, by position.
pub fn object<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    struct Object<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Object<T> {
        type Value = Option<T>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_unit<E>(self) -> Result<Option<T>, E> {
            Ok(None)
        }

        fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Option<T>, A::Error> {
            T::deserialize(de::value::MapAccessDeserializer::new(map)).map(Some)
        }
    }
    deserializer.deserialize_any(Object(PhantomData))
}

/// Reads one value or a list of them.
pub fn one_or_many<'de, T: de::DeserializeOwned, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Null => Ok(Vec::new()),
        list @ Value::Array(_) => Vec::deserialize(list),
        one => T::deserialize(one).map(|one| vec![one]),
    }
    .map_err(de::Error::custom)
}

/// Whether an address leads to the machine that uses it.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        name => name == Some(Host::Domain("localhost")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn text_is_cleaned_without_joining_words() {
        let cleaned = text("text", "\u{feff}a\0b\r\nc\rd\te\u{1b}[0m", 100).unwrap();
        assert_eq!(cleaned, "a b\nc\nd\te");
        assert!(text("text", "\0 \n", 100).is_err());
    }

    #[test]
    fn times_outside_what_postgres_and_json_share_are_refused() {
        let read = |text: &str| time(json!(text));
        assert!(read("0000-01-01T00:00:00Z").is_err());
        assert!(read("9999-12-31T23:59:59-10:00").is_err());
        assert!(read("2026-02-30T00:00:00Z").is_err());
        assert_eq!(
            read("2016-12-31T23:59:60Z").unwrap(),
            read("2017-01-01T01:00:00+01:00").unwrap()
        );
    }
}
