//! Splits Markdown at its headings.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

/// Beyond this many, headings are ordinary text, so a file of nothing else stays cheap to index.
const MAX_SECTIONS: usize = 5000;
const MAX_HEADING_BYTES: usize = 200;

#[derive(Debug, PartialEq, Eq)]
pub struct Section<'a> {
    /// The headings above it, outermost first.
    pub path: Vec<String>,
    pub text: &'a str,
}

/// Each section starts with its heading. One that has no text of its own joins the first under it.
pub fn of(markdown: &str) -> Vec<Section<'_>> {
    let mut sections = Vec::new();
    let mut path: Vec<(HeadingLevel, String)> = Vec::new();
    let (mut start, mut body_start, mut in_heading) = (0, 0, false);
    let section = |path: &[(HeadingLevel, String)], text| Section {
        path: path
            .iter()
            .map(|(_, name)| name[..name.floor_char_boundary(MAX_HEADING_BYTES)].trim().to_owned())
            .collect(),
        text,
    };

    for (event, span) in
        Parser::new_ext(markdown, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter()
    {
        match (event, path.last_mut()) {
            (Event::Start(Tag::Heading { level, .. }), parent) if sections.len() < MAX_SECTIONS => {
                let bare = markdown[body_start..span.start].trim().is_empty();
                if !bare || parent.is_some_and(|(outer, _)| *outer >= level) {
                    sections.push(section(&path, &markdown[start..span.start]));
                    start = span.start;
                }
                path.retain(|(outer, _)| *outer < level);
                path.push((level, String::new()));
                (body_start, in_heading) = (span.end, true);
            }
            (Event::End(TagEnd::Heading(_)), _) => in_heading = false,
            // Entities can spell control characters, line ends among them.
            (Event::Text(text) | Event::Code(text), Some((_, name))) if in_heading => {
                name.extend(
                    text.chars().map(|c| if c.is_control() || c.is_whitespace() { ' ' } else { c }),
                );
            }
            (Event::SoftBreak | Event::HardBreak, Some((_, name))) if in_heading => name.push(' '),
            _ => {}
        }
    }
    sections.push(section(&path, &markdown[start..]));
    sections
}

#[test]
fn sections_keep_their_heading_path() {
    let markdown = "Intro\n\n# Leave\n## `Sick` *days*\nTen.\n```\n# a comment\n```\n## Empty\n\nPay&#10;day\n===\nMonthly.";
    let found: Vec<(String, &str)> = of(markdown)
        .iter()
        .map(|section| (section.path.join(" > "), section.text.trim()))
        .collect();
    let expected = [
        ("", "Intro"),
        ("Leave > Sick days", "# Leave\n## `Sick` *days*\nTen.\n```\n# a comment\n```"),
        ("Leave > Empty", "## Empty"),
        ("Pay day", "Pay&#10;day\n===\nMonthly."),
    ];
    assert_eq!(found, expected.map(|(path, text)| (path.to_owned(), text)));
}
