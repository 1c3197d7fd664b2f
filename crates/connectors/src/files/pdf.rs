use cairn_core::file::Skipped;
use pdf_extract::{Document, extract_text_from_mem_by_pages};

use super::{isolated::Converted, unreadable};

pub(super) fn convert(bytes: &[u8]) -> Result<Converted, Skipped> {
    let pages = extract_text_from_mem_by_pages(bytes).map_err(|error| {
        unreadable(format!("it is not a PDF that opens without a password: {error}"))
    })?;
    let with_text = pages.iter().filter(|page| !page.trim().is_empty()).count();
    if with_text == 0 {
        return Err(Skipped::new("empty", "it has no text layer; run it through OCR first"));
    }
    // The reader stops without a word at a page that it cannot read.
    let all =
        Document::load_mem(bytes).map_or(0, |document| document.get_pages().len()).max(pages.len());
    let left_out = (with_text < all).then(|| {
        Skipped::new(
            "incomplete",
            format!("{} of its {all} pages have no text that can be read", all - with_text),
        )
    });
    Ok(Converted { title: None, text: pages.join("\n"), skipped: left_out.into_iter().collect() })
}
