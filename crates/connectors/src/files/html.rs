use std::sync::LazyLock;

use cairn_core::{file::Skipped, input, limits};
use encoding_rs::{Encoding, UTF_8};
use htmd::{
    Element, HtmlToMarkdown,
    element_handler::{HandlerResult, Handlers},
};
use regex::Regex;

use super::{decode, isolated::Converted, unreadable};
use crate::{one_line, pattern};

static TITLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?is)<title\b[^>]*>(.*?)</title>"));
/// The elements that are always closed, so that counting their tags gives a depth.
static BLOCK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)<(/?)(?:div|section|article|blockquote|ul|ol|table)[\s>]"));

static CHARSET: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i)<meta[^>]+charset=["']?([\w-]+)"#));

pub(super) fn convert(bytes: &[u8]) -> Result<Converted, Skipped> {
    let declared = CHARSET
        .captures(&String::from_utf8_lossy(bytes))
        .and_then(|meta| Encoding::for_label(meta[1].as_bytes()));
    let html = &match declared
        .filter(|encoding| encoding.output_encoding() != UTF_8 && input::decode(bytes).is_none())
    {
        Some(encoding) => encoding.decode(bytes).0,
        None => decode(bytes)?,
    };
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
        "del", "s", "strike",
    ];
    let converter = HtmlToMarkdown::builder()
        .skip_tags(not_prose)
        .add_handler(vec!["table", "thead", "tbody", "tfoot", "tr", "th", "td", "sup"], plainly)
        .build();
    let title = TITLE.captures(html).and_then(|title| converter.convert(&title[1]).ok());
    Ok(Converted {
        title: title.map(|title| title.replace('\\', "")).filter(|title| !title.trim().is_empty()),
        text: converter.convert(html).map_err(unreadable)?,
        skipped: Vec::new(),
    })
}

/// The library's own tables drop the headers of rows, which moves every value to another column.
fn plainly(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let content = handlers.walk_children_content(element.node, element.context);
    let text = match element.tag {
        "sup" => format!("^{content}"),
        "th" | "td" => format!("{} |", one_line(&content, usize::MAX)),
        "tr" => format!("\n\n| {}\n\n", one_line(&content.replace('|', "| "), usize::MAX)),
        _ => content,
    };
    Some(text.into())
}
