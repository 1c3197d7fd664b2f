//! A conversation that is sent again under its name gives only the messages that have not come before.
//!
//! Its text is mostly gone by then, so each message leaves a mark. Marks are counted, since applications
//! edit a thread's messages and change its system prompt. Only a thread's last few are lined up.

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

/// Which of the marks that were sent are new.
fn news_among(known: &[i32], sent: &[i32]) -> Vec<bool> {
    // A third "yes" is new if only two have come.
    let mut unmatched = HashMap::<i32, i32>::new();
    known.iter().for_each(|&mark| *unmatched.entry(mark).or_default() += 1);
    let (overlap, mut place) = (overlap(known, sent), 0);
    let is_new = |&mark: &i32| {
        let left = unmatched.entry(mark).or_default();
        *left -= 1;
        place += usize::from(is_said(mark));
        *left < 0 || (is_said(mark) && overlap.is_some_and(|overlap| place > overlap))
    };
    sent.iter().map(is_new).collect()
}

/// If only the last few messages were sent, with how many of them the known ones end.
fn overlap(known: &[i32], sent: &[i32]) -> Option<usize> {
    let said = |marks: &[i32]| Vec::from_iter(marks.iter().copied().filter(|&mark| is_said(mark)));
    let (known, sent) = (said(known), said(sent));
    let overlap = (1..=sent.len()).rev().find(|&length| known.ends_with(&sent[..length]))?;
    let from_the_start = known.iter().zip(&sent).take_while(|(a, b)| a == b).count();
    let has_come_before = known.windows(sent.len()).any(|part| part == sent);
    (overlap >= from_the_start && !has_come_before).then_some(overlap)
}

fn is_said(mark: i32) -> bool {
    mark >= 0
}

#[test]
fn a_message_is_new_unless_it_has_come_in_that_place() {
    for (known, sent, new) in [
        (&[1, 2][..], &[1, 2, 1, 2][..], "..nn"),
        (&[1, 2, 3, 2], &[3, 2, 1, 2], "..nn"),
        (&[-1, 1, 2, -2, 3, 2], &[-1, 3, 2, 1], "...n"),
        (&[1, 2, 3, 2, 1, 2], &[1, 2, 3, 2], "...."),
        (&[1, 2, 3, 1], &[1, 2, 4, 3], "..n."),
        (&[1, 2], &[-5, 7], "nn"),
    ] {
        let found =
            news_among(known, sent).into_iter().map(|is_new| if is_new { 'n' } else { '.' });
        assert_eq!(String::from_iter(found), new, "{sent:?} after {known:?}");
    }
}
