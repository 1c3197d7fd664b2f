//! Secrets of no known form, found by the name that they are given to.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{REDACTED, compile, is_placeholder};

const HINTS: [&str; 5] = ["pass", "pwd", "secret", "token", "key"];
/// How the name of a secret ends.
const NAME: &str = concat!(
    r"(?:(?i:pass(?:word|wd|phrase)|[_-]pass|pwd|secret|token|(?:api|access|account|secret|private|signing|master|encryption)[ _-]?key)",
    r"|[A-Z]_KEY)(?i:_(?:base|prod|production|staging|dev|test|[0-9]+))?"
);
/// What may follow a name in code, and does not give it a secret.
const WORDS: [&str; 14] = [
    "true",
    "false",
    "null",
    "none",
    "nil",
    "undefined",
    "await",
    "new",
    "string",
    "str",
    "argon2",
    "argon2id",
    "base64",
    "sha256",
];

static SENSITIVE: LazyLock<Regex> = LazyLock::new(|| compile(&format!("{NAME}$")));
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let sign = r#"\\?["']?\]?\*{0,2}(?:: *[A-Za-z&]+ +)?[ \t]*(?<sign>:=|=>|=|:)(?:\*\* )?[ \t]*"#;
    let quoted = r#"\\"(?u:[^"\n]){3,}?\\"|"(?u:[^"\n]){3,}"|'(?u:[^'\n]){3,}'|`(?u:[^`\n]){3,}`"#;
    let bare = r#"(?u:[^ \t\n"'`,=<>])(?u:[^ \t\n"'`,<]){2,}<?"#;
    compile(&format!(
        r"(?<name>{NAME})(?:{sign}|(?<prose>(?: for \w+)? is:? )|(?<tag>>)| +)(?:(?<quoted>{quoted})|(?<bare>{bare}))"
    ))
});
/// The next setting in a connection string or a query.
static NEXT_SETTING: LazyLock<Regex> = LazyLock::new(|| compile(r"[;&]\w+="));

pub(super) fn is_sensitive(name: &str) -> bool {
    has_hint(&name.to_ascii_lowercase()) && SENSITIVE.is_match(name)
}

/// `None` if there is nothing to take out.
pub(super) fn redact(text: &str, lower: &str) -> Option<String> {
    if !has_hint(lower) {
        return None;
    }
    let (mut redacted, mut copied, mut from) = (String::new(), 0, 0);
    while let Some(found) = ASSIGNMENT.captures_at(text, from) {
        let (name, value) = (found.name("name")?, found.name("quoted").or(found.name("bare"))?);
        let start = name.start()
            - text[..name.start()]
                .bytes()
                .rev()
                .take(64)
                .take_while(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte))
                .count();
        from = match secret_in(&found, &text[start..name.end()]) {
            Some(length) => {
                redacted.extend([&text[copied..value.start()], REDACTED]);
                copied = value.start() + length;
                copied
            }
            // After a mere space, what looked like its value may be the next name.
            None if found.name("sign").is_none() && found.name("tag").is_none() => value.start(),
            None => {
                value.start()
                    + NEXT_SETTING.find(value.as_str()).map_or(value.len(), |next| next.start())
            }
        };
    }
    (copied > 0).then(|| redacted + &text[copied..])
}

fn has_hint(lower: &str) -> bool {
    HINTS.iter().any(|hint| lower.contains(hint))
}

/// How many bytes of the value are a secret, if any are.
fn secret_in(found: &Captures, name: &str) -> Option<usize> {
    let (quoted, sign) = (
        found.name("quoted").map(|value| value.as_str()),
        found.name("sign").map(|sign| sign.as_str()),
    );
    let bare = found.name("bare").map_or("", |value| value.as_str());
    let written = quoted.unwrap_or_else(|| {
        bare[..NEXT_SETTING.find(bare).map_or(bare.len(), |next| next.start())]
            .trim_end_matches(['.', ')', ';', '<'])
    });
    let value = written.trim_matches(['"', '\'', '`', '\\']);
    let is_random = (value.len() >= 6
        && value.contains(|c: char| c.is_ascii_digit() || "!@#%^*+".contains(c)))
        || (value.len() >= 16 && value.chars().all(|c| c.is_ascii_alphabetic()));
    let is_secret = match sign {
        _ if is_placeholder(value) || (quoted.is_none() && is_code(name, value, bare)) => false,
        // "password: required" gives nothing away.
        Some(":") => {
            quoted.is_some()
                || is_random
                || !name.contains(char::is_lowercase) && name.contains('_')
        }
        Some(_) => true,
        None if found.name("prose").is_some() => {
            is_random && (name.to_lowercase().contains("pass") || value.len() >= 16)
        }
        None if found.name("tag").is_some() => bare.ends_with('<'),
        None => name.starts_with("--") && is_random && !value.starts_with('-'),
    };
    is_secret.then_some(written.len())
}

/// A keyword, a type, a path, a count, or an expression that fetches a secret.
fn is_code(name: &str, value: &str, untrimmed: &str) -> bool {
    let is_word = |text: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_ascii_alphabetic() || "_.:?".contains(c))
    };
    let is_call = untrimmed.split_once(['(', '[']).is_some_and(|(called, _)| is_word(called));
    let is_variable =
        is_word(value) && (value.contains(['_', '.']) || value.eq_ignore_ascii_case(name));
    let is_path = ["~/", "./", "../", "/home/", "/etc/", "/run/", "/var/", "/Users/"]
        .iter()
        .any(|start| value.starts_with(start));
    let is_count =
        value.len() < 7 && value.parse::<u32>().is_ok() && name.to_lowercase().ends_with("token");
    is_call
        || is_variable
        || is_path
        || is_count
        || WORDS.contains(&value.to_ascii_lowercase().as_str())
}
