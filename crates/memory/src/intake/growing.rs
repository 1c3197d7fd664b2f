//! A conversation that is sent again under its name gives only the messages that have not come before.
//!
//! Its text is mostly gone by then, so each message leaves a mark.

use cairn_core::{
    LocalTime, Result, SourceId, UtcOffset,
    news::news_among,
    source::{Message, Source, SourceState, checked_messages},
};
use cairn_keys::Keyring;
use cairn_store::{Heard, Task};

use super::transcripts::{encrypted, unseal};
use crate::space::{Writing, digest};

/// Four times what one request can hold.
const MARKS_KEPT: usize = 20_000;

/// Enough bits to tell a conversation's messages apart, and too few to give their texts away.
/// The mark of a system prompt or a tool's result is negative.
pub(super) fn marks(id: SourceId, messages: &[Message]) -> Vec<i32> {
    let id = id.to_string();
    let mark = |message: &Message| {
        let bits =
            (digest(&[&id, message.role.as_str(), &message.text]).as_fields().0 >> 1).cast_signed();
        if message.is_read_for_facts() { bits } else { !bits }
    };
    messages.iter().map(mark).collect()
}

/// Returns whether there was any.
pub(super) async fn take_in_news(
    keyring: &Keyring,
    space: &mut Writing<'_>,
    source: &mut Source,
    sent: Vec<Message>,
    observed: LocalTime,
) -> Result<bool> {
    let (id, heard) = (source.id, space.tx.heard(source.id).await?);
    let mut text = unseal(keyring, space.tx, id).await?.unwrap_or_default();
    let mut known = heard.marks.unwrap_or_else(|| marks(id, &text));
    let are_new = news_among(&known, &marks(id, &sent));
    let news = Vec::from_iter(
        sent.into_iter().zip(are_new).filter_map(|(one, is_new)| is_new.then_some(one)),
    );
    if news.is_empty() {
        return Ok(false);
    }
    known.extend(marks(id, &news));
    known.drain(..known.len().saturating_sub(MARKS_KEPT));
    let waiting = match source.state {
        SourceState::Pending => heard.unread.unwrap_or(text.len() as i32),
        _ => 0,
    };
    let heard = Heard { marks: Some(known), unread: Some(waiting + news.len() as i32) };
    text.extend(news);
    // What is retained must fit into an export.
    let text = if source.retained { checked_messages(text)? } else { text };
    let sealed = encrypted(keyring, space.tx, id, &text).await?;
    source.state = SourceState::Pending;
    (source.observed_at, source.utc_offset) = (observed.to_utc(), UtcOffset::of(observed));
    space.tx.extend_source(source, &sealed, &heard).await?;
    space.charge(sealed.len()).await?;
    space.tx.enqueue(&[Task::Extract { source: id }]).await?;
    space.record(space.event("source.store").on(id.0));
    Ok(true)
}
