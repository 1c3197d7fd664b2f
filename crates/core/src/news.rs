//! Which messages of a thread have not come before, by the marks that they leave.
//!
//! Marks are counted, since applications edit a thread's messages and change its system prompt. Only a
//! thread's last few are lined up. The mark of a system prompt or a tool's result is negative.

use std::collections::HashMap;

/// Which of the marks that were sent are new.
pub fn news_among(known: &[i32], sent: &[i32]) -> Vec<bool> {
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
