use std::sync::LazyLock;

use cairn_core::{file::Skipped, limits};
use htmd::HtmlToMarkdown;
use regex::Regex;

use super::{isolated::Converted, unreadable};
use crate::pattern;

static TITLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?is)<title\b[^>]*>(.*?)</title>"));
/// The elements that are always closed, so that counting their tags gives a depth.
static BLOCK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)<(/?)(?:div|section|article|blockquote|ul|ol|table)[\s>]"));

pub(super) fn convert(html: &str) -> Result<Converted, Skipped> {
    let mut depth = 0_usize;
    for tag in BLOCK.captures_iter(html) {
        depth = if tag[1].is_empty() { depth + 1 } else { depth.saturating_sub(1) };
        if depth > limits::HTML_DEPTH {
            return Err(Skipped::new(
                "too_large",
                format!("it is nested more than {} levels deep", limits::HTML_DEPTH),
            ));
        }
    }
    let not_prose = vec![
        "head", "title", "script", "style", "noscript", "template", "nav", "svg", "img", "iframe",
    ];
    let converter = HtmlToMarkdown::builder().skip_tags(not_prose).build();
    let title = TITLE.captures(html).and_then(|title| converter.convert(&title[1]).ok());
    Ok(Converted {
        title: title.map(|title| title.replace('\\', "")).filter(|title| !title.trim().is_empty()),
        text: converter.convert(html).map_err(unreadable)?,
    })
}
