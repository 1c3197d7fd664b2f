//! A conversation that is sent again under its name gives only the messages that have not come before.
//!
//! Its text is mostly gone by then, so each message leaves a mark. Marks are counted and not lined up,
//! since applications also cut a thread's start, edit its messages and change its system prompt.

use std::collections::HashMap;

use cairn_core::{
    LocalTime, Result, SourceId, UtcOffset,
    source::{Message, Source, SourceState, checked_messages},
};
use cairn_keys::Keyring;
use cairn_store::{Heard, Task};

use super::transcripts::{encrypted, unseal};
use crate::space::{Writing, digest};

/// Four times what one request can hold.
const MARKS_KEPT: usize = 20_000;

/// Enough bits to tell a conversation's messages apart, and too few to give their texts away.
pub(super) fn marks(id: SourceId, messages: &[Message]) -> Vec<i32> {
    let id = id.to_string();
    let mark = |message: &Message| digest(&[&id, message.role.as_str(), &message.text]);
    messages.iter().map(|message| mark(message).as_fields().0.cast_signed()).collect()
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
    let news = beyond(&known, id, sent);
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
    let sealed = encrypted(keyring, space.tx, id, &checked_messages(text)?).await?;
    source.state = SourceState::Pending;
    (source.observed_at, source.utc_offset) = (observed.to_utc(), UtcOffset::of(observed));
    space.tx.extend_source(source, &sealed, &heard).await?;
    space.charge(sealed.len()).await?;
    space.tx.enqueue(&[Task::Extract { source: id }]).await?;
    space.record(space.event("source.store").on(id.0));
    Ok(true)
}

/// A third "yes" is new if only two have come.
fn beyond(known: &[i32], id: SourceId, sent: Vec<Message>) -> Vec<Message> {
    let mut unmatched = HashMap::<i32, i32>::new();
    known.iter().for_each(|&mark| *unmatched.entry(mark).or_default() += 1);
    let mut is_new = |mark| {
        let left = unmatched.entry(mark).or_default();
        *left -= 1;
        *left < 0
    };
    marks(id, &sent)
        .into_iter()
        .zip(sent)
        .filter(|(mark, _)| is_new(*mark))
        .map(|(_, new)| new)
        .collect()
}
