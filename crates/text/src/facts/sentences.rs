//! The sentences of a message that its writer asserts, without what they pasted or quoted.

use std::sync::LazyLock;

use regex::Regex;

use super::cues::pattern;

static PASTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(>|\s*</?[a-z][a-z_-]*>|(end of the )?notes from cairn|\[\d+\] |\s+(at |file )|[$+#] |npm |traceback|panic|\w*(error|exception|warning)\b:|\[?\d{4}-\d\d-\d\d|\[?(info|warn|debug|error)\b[\]: ]|level=|---)",
    )
});
static LIST_ITEM: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(\d+[.)]|[-*])\s+"));

/// A numbered list stays with the line that introduces it.
pub(super) fn of(message: &str) -> Vec<String> {
    let mut sentences: Vec<String> = Vec::new();
    let (mut in_fence, mut in_steps) = (false, false);
    for line in message.lines().filter(|line| !line.trim().is_empty()) {
        if line.trim_start().starts_with("```") {
            in_fence = !in_fence;
        } else if !in_fence && !PASTED.is_match(line) {
            let numbered = LIST_ITEM.is_match(line)
                && line.trim_start().starts_with(|c: char| c.is_ascii_digit());
            in_steps =
                numbered && (in_steps || sentences.last().is_some_and(|last| last.ends_with(':')));
            match sentences.last_mut() {
                Some(steps) if in_steps => steps.extend(["\n", line.trim()]),
                _ => sentences.extend(split(&LIST_ITEM.replace(line, "")).map(String::from)),
            }
        }
    }
    sentences
}

/// At a stop that a space follows, outside code spans and quotes.
fn split(line: &str) -> impl Iterator<Item = &str> {
    let (mut enclosed, mut previous) = (false, ' ');
    let ends = move |c: char| {
        enclosed ^= matches!(c, '`' | '"');
        let ends = c == ' ' && !enclosed && matches!(previous, '.' | '!' | '?');
        previous = c;
        ends
    };
    line.split(ends).map(str::trim).filter(|sentence| !sentence.is_empty())
}
