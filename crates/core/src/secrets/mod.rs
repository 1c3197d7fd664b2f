//! Takes keys, tokens and passwords out of text. Patterns catch the common forms, and no more.

mod assigned;
mod cookies;
#[cfg(test)]
mod tests;

use std::{borrow::Cow, sync::LazyLock};

use regex::{Captures, Regex};
use serde::Serialize;
use serde_json::Value;

use crate::limits;

pub const REDACTED: &str = "[REDACTED]";
const MOST_PASSES: usize = 8;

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
static RULES: [Rule; 9] = [
    rule!(["private key"], r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?s:.*?-----END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----|(?:(?:\s|\\n)*[A-Za-z0-9+/=]{{20,}})+)"),
    rule!(
        ["akia", "asia", "aiza", "ya29.", "gh", "glpat-", "xox", "xapp-", "sk-", "k_live_", "k_test_", "whsec_", "npm_", "pypi-", "hf_", "sg.", "dop_v1_", "hvs.", "ntn_", "cairn_", "eyj", "github_pat_"],
        r"\b(?:(?:AKIA|ASIA)[A-Z0-9]{{16}}\b|AIza[\w-]{{35}}|ya29\.[\w-]{{20,}}|gh[pousr]_[A-Za-z0-9]{{20,}}|github_pat_\w{{20,}}|glpat-[\w-]{{20,}}|(?:xox[abeprs]|xapp)-[\w-]{{10,}}|sk-(?:(?:proj|ant|svcacct|admin|or)-[\w-]{{16,}}|[A-Za-z0-9]{{20,}})|[sr]k_(?:live|test)_\w{{12,}}|whsec_\w{{20,}}|(?:npm|hf|ntn|dop_v1)_[A-Za-z0-9]{{30,}}|pypi-[\w-]{{40,}}|SG\.[\w-]{{16,}}\.[\w-]{{16,}}|hvs\.[\w-]{{20,}}|cairn_[0-9a-f]{{32}}_[0-9a-f]{{64,}}|eyJ[\w-]{{8,}}\.eyJ[\w-]{{8,}}\.[\w-]+)"
    ),
    rule!(["hooks.slack.com", "/api/webhooks/"], r"(?<keep>hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)[\w/-]{{20,}}"),
    rule!(["://"], r#"(?<keep>[a-z]://(?u:[^\s/:@])*:)(?<value>(?u:[^\s/?#"])+|(?u:[^\s/0-9"])(?u:[^\s"@])*)(?<after>@)"#),
    rule!(["bearer", "authorization"], r#"(?<keep>(?i:authorization["']? *[:=] *["']?(?:basic|token|apikey)|bearer) +)(?<value>[\w.~+/-]{{16,}}=*|[A-Za-z0-9+/]{{6,}}=+)"#),
    rule!(["sig="], r"(?<keep>[?&]sig=)[\w%+/=-]{{20,}}"),
    rule!(["curl ", "mysql"], r#"(?<keep>\bcurl\b(?u:[^\n])*? (?:-u|--user) +["']?[\w.@-]+:|\bmysql\w*(?: (?u:[^\n])*?)? -p)(?<value>(?u:[^\s"'])*(?u:[^\s"'\\]))"#),
    rule!([" login ", "sshpass ", "redis-cli "], r#"(?<keep>\b(?:(?:docker|podman|helm registry) login(?: (?u:[^\n])*?)? -p|sshpass -p|redis-cli(?: (?u:[^\n])*?)? -a) +["']?)(?<value>(?u:[^\s"'])*(?u:[^\s"'\\]))"#),
    rule!(["identified by", "with password"], r"(?<keep>(?i:identified by|with password) +')(?<value>(?u:[^'\n])+)"),
];

fn compile(pattern: &str) -> Regex {
    // ASCII classes compile many times faster than Unicode's.
    Regex::new(&format!("(?-u){}", pattern.replace("(?s:.", "(?su:.")))
        .expect("the pattern is fixed")
}

/// Taking one secret out can bring another into view, so a text that changes is read again.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MOST_PASSES {
        match redact_once(&text) {
            Cow::Owned(redacted) if redacted != text => text = Cow::Owned(redacted),
            _ => break,
        }
    }
    text
}

fn redact_once(text: &str) -> Cow<'_, str> {
    let lower = text.to_ascii_lowercase();
    let mut text = Cow::Borrowed(text);
    for rule in RULES.iter().filter(|rule| rule.hints.iter().any(|hint| lower.contains(hint))) {
        if let Cow::Owned(redacted) = rule.pattern.replace_all(&text, replacement) {
            text = Cow::Owned(redacted);
        }
    }
    let text = cookies::redact(&text, &lower).map_or(text, Cow::Owned);
    assigned::redact(&text, &lower).map_or(text, Cow::Owned)
}

/// Strings anywhere in it, and whole values under such names as `password`.
pub fn redact_json(value: &mut Value) {
    match value {
        Value::String(text) => *text = redact(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(redact_json),
        Value::Object(entries) => {
            for (name, value) in entries {
                match value.as_str() {
                    Some(text) if assigned::is_secret_under(name, text) => *value = REDACTED.into(),
                    _ => redact_json(value),
                }
            }
        }
        _ => {}
    }
}

/// The fields of a write from which the filter takes something, to tell its writer.
pub fn fields_with_secrets(write: &impl Serialize) -> Vec<String> {
    // Names are kept as they are given.
    const UNFILTERED: [&str; 6] =
        ["workspace", "thread", "kind", "key", "external_id", "conversation"];
    let Ok(Value::Object(fields)) = serde_json::to_value(write) else { return Vec::new() };
    let loses_something = |(name, sent): (String, Value)| {
        // It will be refused, and that must stay cheap.
        if sent.as_str().is_some_and(|text| text.len() > limits::TEXT_BYTES) {
            return None;
        }
        let mut kept = sent.clone();
        redact_json(&mut kept);
        (kept != sent && !UNFILTERED.contains(&name.as_str())).then_some(name)
    };
    fields.into_iter().filter_map(loses_something).collect()
}

fn replacement(found: &Captures) -> String {
    let part = |name| found.name(name).map_or("", |part| part.as_str());
    match part("value") {
        value if !value.is_empty() && is_placeholder(value) => found[0].into(),
        _ => format!("{}{REDACTED}{}", part("keep"), part("after")),
    }
}

/// A variable, a template or a mask, in the place of a secret.
fn is_placeholder(value: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    let enclosed = [('<', '>'), ('{', '}'), ('%', '%'), ('[', ']')]
        .iter()
        .any(|&(open, close)| value.starts_with(open) && value.ends_with(close));
    enclosed
        || ["${", "$(", "{{", "%(", REDACTED].iter().any(|start| value.starts_with(start))
        || value.strip_prefix('$').is_some_and(is_name)
        || value.chars().all(|c| "*xX.…".contains(c))
}
