//! When a stated relation began and ended, by the dates in its sentence.

use chrono::NaiveDate;

use super::{Kind, spans::Span, words::Sentence};
use crate::dates::{self, Period};

/// What a wording says of time.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tense {
    /// "works at"
    Holds,
    /// "joined"
    Begins,
    /// "left"
    Ends,
    /// "worked at", "used to use"
    Held,
}

/// One claim's worth. With no day, it is so as of when it was said.
pub(super) struct Change {
    pub ends: bool,
    pub on: Option<NaiveDate>,
}

/// A beginning, an end, or one and then the other. `object` is where the relation's wording ends.
pub(super) fn changes(
    sentence: &Sentence,
    spans: &[Span],
    object: usize,
    tense: Tense,
    today: NaiveDate,
) -> Vec<Change> {
    let named =
        |span: &Span| Some((span.from, dates::find(&format!("in {}", span.name), today).pop()?));
    let mut dates: Vec<(usize, Period)> =
        spans.iter().filter(|span| span.kind == Kind::Date).filter_map(named).collect();
    if dates.iter().any(|(place, _)| *place >= object) {
        dates.retain(|(place, _)| *place >= object);
    } else if dates.is_empty() {
        let relative = dates::find(sentence.text, today)
            .into_iter()
            .find(|period| period.from > NaiveDate::default());
        dates.extend(relative.map(|period| (0, period)));
    }
    // "In June", said in June, is no earlier than now as far as anyone can tell.
    let start = |period: Period| {
        Some(period.from)
            .filter(|from| *from < today && (period.until <= today || sentence.has("since")))
    };
    let (begins, ends) = (|on| Change { ends: false, on }, |on| Change { ends: true, on });
    let leaves_at =
        |place: usize| ["left", "quit"].contains(&sentence.before(place.wrapping_sub(1)));
    match (tense, &dates[..]) {
        (Tense::Holds, [(_, first), ..]) if sentence.has("since") => vec![begins(start(*first))],
        (Tense::Holds, _) | (Tense::Begins, []) => vec![begins(None)],
        (Tense::Begins, [(_, first), (place, second), ..]) if leaves_at(*place) => {
            vec![begins(start(*first)), ends(start(*second))]
        }
        (Tense::Begins, [(_, first), ..]) => vec![begins(start(*first))],
        (Tense::Held, [(_, first), (_, second), ..]) if first.from < second.from => {
            vec![begins(start(*first)), ends(start(*second))]
        }
        (Tense::Held, [(place, only), ..])
            if ["in", "during"].contains(&sentence.before(*place)) && only.until <= today =>
        {
            vec![begins(Some(only.from)), ends(Some(only.until))]
        }
        (Tense::Ends | Tense::Held, dates) => {
            vec![ends(dates.first().and_then(|(_, period)| start(*period)))]
        }
    }
}
