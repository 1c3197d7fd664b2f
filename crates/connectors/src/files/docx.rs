//! A Word document's headings, paragraphs, lists, tables and footnotes, as Markdown.

use std::{
    collections::HashMap,
    io::{Cursor, Read},
};

use cairn_core::{file::Skipped, limits};
use roxmltree::{Document, Node};
use zip::ZipArchive;

use super::{isolated::Converted, unreadable};

pub(super) fn convert(bytes: &[u8]) -> Result<Converted, Skipped> {
    let not_docx = || unreadable("it is not a DOCX file, or it has a password");
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| not_docx())?;
    let mut part = |name: &str| -> Result<Option<String>, Skipped> {
        let Ok(file) = archive.by_name(name) else { return Ok(None) };
        let mut xml = String::new();
        let length = file
            .take(limits::UNPACKED_BYTES as u64 + 1)
            .read_to_string(&mut xml)
            .map_err(unreadable)?;
        match length > limits::UNPACKED_BYTES {
            true => Err(Skipped::new(
                "too_large",
                format!("it unpacks to more than {} bytes", limits::UNPACKED_BYTES),
            )),
            false => Ok(Some(xml)),
        }
    };
    let (styles, body) =
        (part("word/styles.xml")?, part("word/document.xml")?.ok_or_else(not_docx)?);
    let styles = styles.as_deref().map(Document::parse).transpose().map_err(unreadable)?;
    let numbering = part("word/numbering.xml")?;
    let numbering = numbering.as_deref().map(Document::parse).transpose().map_err(unreadable)?;
    let mut writer = Writer {
        numbering: numbering.as_ref(),
        counts: Vec::new(),
        style_names: styles.as_ref().map(style_names).unwrap_or_default(),
        text: String::new(),
    };
    for xml in [body].into_iter().chain(part("word/footnotes.xml")?) {
        writer.blocks(Document::parse(&xml).map_err(unreadable)?.root());
    }
    Ok(Converted { text: writer.text, ..Converted::default() })
}

/// A style's id is in the author's language, and its name in English.
fn style_names<'a>(styles: &'a Document) -> HashMap<&'a str, &'a str> {
    let named =
        |style| Some((attribute(style, "styleId")?, attribute(child(style, "name")?, "val")?));
    styles.root_element().children().filter_map(named).collect()
}

struct Writer<'a> {
    numbering: Option<&'a Document<'a>>,
    /// Of the items so far at each level of the present list.
    counts: Vec<usize>,
    style_names: HashMap<&'a str, &'a str>,
    text: String,
}

impl Writer<'_> {
    fn blocks(&mut self, parent: Node) {
        for node in parent.children() {
            let block = match node.tag_name().name() {
                "p" => Some(words(node))
                    .filter(|words| !words.trim().is_empty())
                    .map(|words| self.mark(node) + &words),
                "tr" => Some(
                    node.children()
                        .filter(|cell| cell.has_tag_name("tc"))
                        .map(|cell| words(cell).trim().to_owned())
                        .collect::<Vec<_>>()
                        .join(" | "),
                ),
                _ => {
                    self.blocks(node);
                    None
                }
            };
            self.text.extend(block.iter().flat_map(|block| [block.trim_end(), "\n\n"]));
        }
    }

    fn mark(&mut self, paragraph: Node) -> String {
        let property = |path: &[&str]| {
            attribute(
                path.iter().try_fold(child(paragraph, "pPr")?, |node, name| child(node, name))?,
                "val",
            )
        };
        let id = property(&["pStyle"]).unwrap_or_default();
        let (style, list) =
            (self.style_names.get(id).unwrap_or(&id).to_lowercase(), property(&["numPr", "numId"]));
        let heading = style
            .strip_prefix("heading")
            .and_then(|level| level.trim().parse::<usize>().ok())
            .or((style == "title").then_some(1));
        if heading.is_some() || (list.is_none() && !style.starts_with("list")) {
            self.counts.clear();
            return heading.map(|level| "#".repeat(level.clamp(1, 6)) + " ").unwrap_or_default();
        }
        let level = property(&["numPr", "ilvl"])
            .and_then(|level| level.parse::<usize>().ok())
            .unwrap_or(0)
            .min(8);
        let numbered =
            list.and_then(|list| self.is_numbered(list, level)).unwrap_or(style.contains("number"));
        self.counts.resize(level + 1, 0);
        self.counts[level] = if numbered { self.counts[level] + 1 } else { 0 };
        format!(
            "{}{} ",
            "   ".repeat(level),
            if numbered { format!("{}.", self.counts[level]) } else { "-".into() }
        )
    }

    fn is_numbered(&self, list: &str, level: usize) -> Option<bool> {
        let with = |name: &str, id: &str| {
            self.numbering?
                .root_element()
                .children()
                .find(|node| attribute(*node, name) == Some(id))
        };
        let levels = with(
            "abstractNumId",
            attribute(child(with("numId", list)?, "abstractNumId")?, "val")?,
        )?;
        let format =
            child(levels.children().filter(|node| node.has_tag_name("lvl")).nth(level)?, "numFmt")?;
        Some(attribute(format, "val")? != "bullet")
    }
}

fn words(parent: Node) -> String {
    let of_node = |node: Node| match node.tag_name().name() {
        "t" => node.text().unwrap_or_default().into(),
        "tab" => "\t".into(),
        "br" | "cr" => "\n".into(),
        "noBreakHyphen" => "-".into(),
        // Properties, what was moved away with changes tracked, and a second copy for older readers.
        "pPr" | "moveFrom" | "Fallback" => String::new(),
        "p" => words(node) + " ",
        _ => words(node),
    };
    parent.children().map(of_node).collect()
}

fn child<'a, 'b>(parent: Node<'a, 'b>, name: &str) -> Option<Node<'a, 'b>> {
    parent.children().find(|node| node.has_tag_name(name))
}

fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == name).map(|attribute| attribute.value())
}
