//! Takes keys, tokens and passwords out of text. Patterns catch the common forms, and no more.

use std::{borrow::Cow, sync::LazyLock};

use regex::{Captures, Regex};
use serde_json::Value;

pub const REDACTED: &str = "[REDACTED]";

/// A word that the name of a secret ends in.
const SENSITIVE: &str = "(?:pass(?:word|wd|phrase)|pwd|secret|token|(?:api|access|account|secret|private|signing|master)[_-]?key)";

/// Words of which a text must hold one, and the pattern that is then compiled. A hook lives for
/// milliseconds, so it compiles only those that could match. What is in `keep` stays.
struct Rule {
    hints: &'static [&'static str],
    pattern: LazyLock<Regex>,
}

macro_rules! rule {
    ($hints:expr, $($pattern:tt)+) => {
        Rule { hints: &$hints, pattern: LazyLock::new(|| compile(&format!($($pattern)+))) }
    };
}

#[rustfmt::skip]
static RULES: [Rule; 6] = [
    rule!(["private key"], r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?s:.*?-----END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----|[A-Za-z0-9+/=\\ \n]*)"),
    rule!(
        ["akia", "asia", "aiza", "ya29.", "gh", "glpat-", "xox", "xapp-", "sk-", "k_live_", "k_test_", "whsec_", "npm_", "pypi-", "hf_", "sg.", "dop_v1_", "hvs.", "ntn_", "cairn_", "eyj", "github_pat_"],
        r"\b(?:(?:AKIA|ASIA)[A-Z0-9]{{16}}\b|AIza[\w-]{{35}}|ya29\.[\w-]{{20,}}|gh[pousr]_[A-Za-z0-9]{{20,}}|github_pat_\w{{20,}}|glpat-[\w-]{{20,}}|(?:xox[abeprs]|xapp)-[\w-]{{10,}}|sk-(?:(?:proj|ant|svcacct|admin|or)-[\w-]{{16,}}|[A-Za-z0-9]{{20,}})|[sr]k_(?:live|test)_\w{{12,}}|whsec_\w{{20,}}|(?:npm|hf|ntn|dop_v1)_[A-Za-z0-9]{{30,}}|pypi-[\w-]{{40,}}|SG\.[\w-]{{16,}}\.[\w-]{{16,}}|hvs\.[\w-]{{20,}}|cairn_[0-9a-f]{{32}}_[0-9a-f]{{64}}|eyJ[\w-]{{8,}}\.eyJ[\w-]{{8,}}\.[\w-]+)"
    ),
    rule!(["hooks.slack.com", "/api/webhooks/"], r"(?<keep>hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)[\w/-]{{20,}}"),
    rule!(["://"], r"(?<keep>[a-z]://(?u:[^ \t\n/:@])*:)(?<value>(?u:[^ \t\n/])+)(?<after>@)"),
    rule!(["bearer", "basic"], r"(?<keep>(?i:authorization: *basic|bearer) +)(?<value>[\w.~+/-]{{16,}}=*)"),
    rule!(
        ["pass", "pwd", "secret", "token", "key"],
        r#"(?<keep>(?i:{SENSITIVE})(?:["']?[ \t]*(?<sign>:=|=>|=|:)[ \t]*|(?<is> is )))(?<value>"(?u:[^"\n]){{3,}}"|'(?u:[^'\n]){{3,}}'|`(?u:[^`\n]){{3,}}`|(?u:[^ \t\n"'`,;&=]){{2}}(?u:[^ \t\n"'`,;&])+)"#
    ),
];

static SENSITIVE_NAME: LazyLock<Regex> = LazyLock::new(|| compile(&format!("(?i:{SENSITIVE})$")));

fn compile(pattern: &str) -> Regex {
    // ASCII classes compile many times faster than Unicode's.
    Regex::new(&format!("(?-u){}", pattern.replace("(?s:.", "(?su:.")))
        .expect("the pattern is fixed")
}

pub fn redact(text: &str) -> Cow<'_, str> {
    let lower = text.to_ascii_lowercase();
    let mut text = Cow::Borrowed(text);
    for rule in RULES.iter().filter(|rule| rule.hints.iter().any(|hint| lower.contains(hint))) {
        if let Cow::Owned(redacted) = rule.pattern.replace_all(&text, replacement) {
            text = Cow::Owned(redacted);
        }
    }
    text
}

/// Strings anywhere in it, and whole values under such names as `password`.
pub fn redact_json(value: &mut Value) {
    match value {
        Value::String(text) => *text = redact(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(redact_json),
        Value::Object(entries) => {
            for (name, value) in entries {
                match value.as_str() {
                    Some(text) if SENSITIVE_NAME.is_match(name) && !stands_for_one(text) => {
                        *value = REDACTED.into()
                    }
                    _ => redact_json(value),
                }
            }
        }
        _ => {}
    }
}

fn replacement(found: &Captures) -> String {
    let part = |name| found.name(name).map_or("", |part| part.as_str());
    let whole = part("value");
    let value =
        if whole.ends_with(['"', '\'', '`']) { whole } else { whole.trim_end_matches(['.', ')']) };
    let (quoted, bare) = (value.ends_with(['"', '\'', '`']), value.trim_matches(['"', '\'', '`']));
    // In prose, "the token is expired" and "password: required" give nothing away.
    let in_prose = !part("is").is_empty() || (part("sign") == ":" && !quoted);
    let like_a_word = !bare.contains(|c: char| c.is_ascii_digit() || "!@#%^*+".contains(c));
    let a_count = bare.len() < 6 && !quoted && in_prose;
    let of_a_password = part("keep").to_ascii_lowercase().contains("pass");
    let described = !part("is").is_empty() && !of_a_password && bare.len() < 16;
    if !whole.is_empty()
        && (stands_for_one(bare) || (in_prose && (like_a_word || a_count || described)))
    {
        return found[0].to_owned();
    }
    format!("{}{REDACTED}{}{}", part("keep"), &whole[value.len()..], part("after"))
}

/// A variable, a placeholder, or code that fetches a secret.
fn stands_for_one(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_call = value.split_once(['(', '[']).is_some_and(|(name, _)| {
        name.chars().all(|c| c.is_ascii_alphabetic() || "_.:".contains(c))
    });
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || name.chars().all(|c| c.is_ascii_uppercase() || c == '_')
    });
    value.starts_with(['<', '{', '%'])
        || is_call
        || is_variable
        || value.chars().all(|c| "*xX.…".contains(c))
        || ["true", "false", "null", "none", "nil", "undefined"].contains(&lower.as_str())
        || ["process.env", "os.environ", "env.", "secrets.", "var.", "self.", "config."]
            .iter()
            .any(|start| lower.starts_with(start))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn common_secrets_go_and_what_is_around_them_stays() {
        let (long, upper) = ("a1B2".repeat(10), "A1B2".repeat(4));
        let mut cases: Vec<(String, &str)> = [
            "ghp_",
            "github_pat_",
            "sk-",
            "sk-ant-api03-",
            "sk_live_",
            "xoxb-",
            "glpat-",
            "npm_",
            "hf_",
        ]
        .map(|start| (format!("Use {start}{long}."), "Use [REDACTED]."))
        .into();
        cases.extend([
            (format!("id AKIA{upper} here"), "id [REDACTED] here"),
            (format!("jwt eyJ{long}.eyJ{long}.{long}"), "jwt [REDACTED]"),
            (format!("-H 'Authorization: Bearer {long}'"), "-H 'Authorization: Bearer [REDACTED]'"),
            (
                format!(
                    "a -----BEGIN RSA {0}-----\n{long}é\n-----END RSA {0}----- b",
                    "PRIVATE KEY"
                ),
                "a [REDACTED] b",
            ),
            (format!("-----BEGIN {}-----\n{long}", "PRIVATE KEY"), "[REDACTED]"),
            (format!("AWS_SECRET_ACCESS_KEY={long}/x"), "AWS_SECRET_ACCESS_KEY=[REDACTED]"),
            (
                "postgres://app:p@ss:wörd@db.test:5432/app".into(),
                "postgres://app:[REDACTED]@db.test:5432/app",
            ),
            (
                "Server=db;Password=hunter;Pooling=true".into(),
                "Server=db;Password=[REDACTED];Pooling=true",
            ),
            (r#"{"db_password": "two words"}"#.into(), r#"{"db_password": [REDACTED]}"#),
            ("password: hunter22".into(), "password: [REDACTED]"),
            ("The password is hunter22.".into(), "The password is [REDACTED]."),
        ]);
        for (text, expected) in cases {
            assert_eq!(redact(&text), expected);
            assert_eq!(redact(expected), expected);
        }
    }

    #[test]
    fn hashes_ids_and_talk_of_secrets_stay() {
        for text in [
            "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8 for 3f2504e0-4f89-11d3-9a0c-0305e82c3301.",
            "The token is expired, and the password is rotated monthly. The token is 256-bit.",
            "password: required; max_tokens=4096; token = get_token(); API_KEY=$API_KEY; secret=<yours>",
            "if token == other { ssh://git@host.test:22/repo } https://host.test:8443/a@b",
            "The task-runner-with-a-rather-long-name uses risk-scoring-for-all-the-accounts.",
            "Primary key: 12345678. Use bearer authentication.",
        ] {
            assert_eq!(redact(text), text);
        }
    }

    #[test]
    fn json_loses_the_values_of_sensitive_names() {
        let mut value =
            json!({ "db": { "password": "plain", "tokens": 7 }, "notes": ["pwd=abc123"] });
        redact_json(&mut value);
        assert_eq!(
            value,
            json!({ "db": { "password": REDACTED, "tokens": 7 }, "notes": ["pwd=[REDACTED]"] })
        );
    }
}
