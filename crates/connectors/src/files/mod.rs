//! Files, as people save them.

mod dates;
mod docx;
mod html;
mod isolated;
mod markdown;
mod pdf;
mod rows;

use std::borrow::Cow;

use cairn_core::{
    domain::Format,
    file::{DateOrder, FileKind, Skipped},
    input, limits,
};
pub use isolated::{Converted, Converter, convert, convert_stdin};

use crate::Content;

/// `name` may be a path. It gives the kind of file, and a title for one that has none.
pub async fn read(
    converter: &Converter,
    name: &str,
    bytes: Vec<u8>,
    dates: Option<DateOrder>,
) -> Result<Content, Skipped> {
    let unsupported = || {
        Skipped::new(
            "unsupported",
            "its name must end in .md, .txt, .html, .pdf, .docx, .csv or .jsonl",
        )
    };
    let kind = FileKind::of(name).ok_or_else(unsupported)?;
    let file_name = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem).to_owned();
    if bytes.len() > limits::FILE_BYTES {
        return Err(Skipped::new(
            "too_large",
            format!("it is larger than {} bytes", limits::FILE_BYTES),
        ));
    } else if bytes.is_empty() {
        return Ok(Content::default());
    } else if matches!(kind, FileKind::Html | FileKind::Pdf | FileKind::Docx) {
        let converted = converter.convert(kind, bytes).await?;
        let title = converted
            .title
            .as_deref()
            .or(markdown::first_heading(&converted.text))
            .unwrap_or(&stem);
        let format = if kind == FileKind::Pdf { Format::Text } else { Format::Markdown };
        return Ok(Content {
            skipped: converted.skipped.clone(),
            ..Content::document(format, title, &converted.text)
        });
    }
    let parse = move || {
        let text = decode(&bytes)?;
        match kind {
            FileKind::Markdown => Ok(markdown::read(&stem, &text, dates)),
            FileKind::Csv => rows::from_csv(&text, dates),
            FileKind::JsonLines => rows::from_json_lines(&text, dates),
            _ => Ok(Content::document(Format::Text, &stem, &text)),
        }
    };
    tokio::task::spawn_blocking(parse).await.map_err(|_| unreadable("reading it failed"))?
}

/// UTF-8, UTF-16, or else Windows-1252, with its line ends as `\n`.
fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Skipped> {
    let text = input::decode(bytes).map_or_else(|| western(bytes), Ok)?;
    if text.contains('\0') {
        return Err(unreadable("it holds NUL bytes, so it is not text"));
    }
    let Some((first, rest)) = text.split_once('\r') else { return Ok(text) };
    let mut unified = String::with_capacity(text.len());
    unified.push_str(first);
    unified
        .extend(rest.split('\r').flat_map(|line| ["\n", line.strip_prefix('\n').unwrap_or(line)]));
    Ok(unified.into())
}

fn western(bytes: &[u8]) -> Result<Cow<'_, str>, Skipped> {
    if bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii()) {
        let line =
            bytes.utf8_chunks().next().map_or(0, |first| first.valid().matches('\n').count()) + 1;
        return Err(unreadable(format!(
            "it is partly UTF-8, but not on line {line}; save it as UTF-8"
        )));
    }
    // Western text seldom has four accented letters in a row, and other scripts little else.
    match bytes.windows(4).any(|run| run.iter().all(|byte| *byte >= 0xa1)) {
        true => {
            Err(unreadable("it is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8"))
        }
        false => Ok(encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0),
    }
}

fn unreadable(detail: impl ToString) -> Skipped {
    Skipped::new("unreadable", detail)
}

/// A field's or a column's name, whatever its case and separators.
fn field_name(written: &str) -> String {
    written.trim().to_lowercase().replace([' ', '-'], "_")
}
