//! Works out when relations held, from all that memories say of them.
//!
//! What was said later prevails, and a date in the text only moves the moment of a change. Nothing
//! unreviewed ends what is reviewed: the two then stand side by side.

use super::Period;
use crate::{EntityId, MemoryId, Timestamp};

const CITED: usize = 20;

/// A claim, with the standing of its memory.
#[derive(Clone, Debug)]
pub struct Testimony {
    pub memory_id: MemoryId,
    pub object_id: EntityId,
    pub said_at: Timestamp,
    pub dated: Option<Timestamp>,
    pub ends: bool,
    pub sole: bool,
    pub settled: bool,
    /// A person added it to the graph, so its date stands whatever else was said.
    pub corrects: bool,
    /// When its memory was closed.
    pub lapses_at: Option<Timestamp>,
}

struct Holding<'a> {
    latest: &'a Testimony,
    period: Period,
    /// Its start was stated, and is not just when it was first said.
    dated: bool,
    /// Set while all that it rests on is closed.
    lapses_at: Option<Timestamp>,
}

/// The periods of one subject's relation, each with its object. `testimony` is in the order said.
pub fn periods(testimony: &[Testimony]) -> Vec<(EntityId, Period)> {
    let mut all: Vec<Holding> = Vec::new();
    for one in testimony.iter().filter(|one| one.lapses_at.is_none_or(|end| end > one.said_at)) {
        let at = one.dated.unwrap_or(one.said_at);
        all.iter_mut()
            .filter(|held| held.lapses_at.is_some_and(|end| end < one.said_at))
            .for_each(Holding::lapse);
        let same = all.iter().rposition(|held| held.latest.object_id == one.object_id);
        let open = same.filter(|&place| all[place].is_open());
        if one.ends {
            match (open, same) {
                (Some(place), _) => all[place].close(at, one),
                (None, None) => all.push(Holding::known_by_its_end(one, at)),
                (None, Some(_)) => {}
            }
            continue;
        }
        // It tells when a period began that is known to be over.
        if let Some(past) = same
            .map(|place| &mut all[place])
            .filter(|held| one.dated.is_some_and(|dated| Some(dated) < held.period.valid_until))
        {
            past.confirm(one);
            continue;
        }
        let mut new = Holding::new(one, at);
        for rival in all
            .iter_mut()
            .filter(|held| one.sole && held.is_open() && held.latest.object_id != one.object_id)
        {
            if rival.dated && one.dated.is_some() && rival.period.valid_from > Some(at) {
                new.period.valid_until = rival.period.valid_from;
            } else if (rival.latest.memory_id, rival.latest.said_at) != (one.memory_id, one.said_at)
            {
                rival.close(at, one);
            }
        }
        match open {
            Some(place) => all[place].confirm(one),
            None => all.push(new),
        }
    }
    all.into_iter().map(Holding::finish).collect()
}

impl<'a> Holding<'a> {
    fn new(first: &'a Testimony, from: Timestamp) -> Self {
        let period = Period {
            valid_from: Some(from),
            valid_until: None,
            reviewed: first.settled,
            memories: vec![first.memory_id],
            citations: 0,
            closed_by: None,
        };
        Self { latest: first, period, dated: first.dated.is_some(), lapses_at: first.lapses_at }
    }

    fn known_by_its_end(only: &'a Testimony, end: Timestamp) -> Self {
        let mut held = Self::new(only, end);
        (held.period.valid_from, held.period.valid_until) = (None, Some(end));
        held.period.closed_by = Some(only.memory_id);
        held
    }

    fn is_open(&self) -> bool {
        self.period.valid_until.is_none()
    }

    fn gives_way_to(&self, other: &Testimony) -> bool {
        other.settled || !self.period.reviewed
    }

    fn confirm(&mut self, again: &'a Testimony) {
        let earlier = self.period.valid_from.is_none() || again.dated < self.period.valid_from;
        if again.dated.is_some() && (again.corrects || (earlier && self.gives_way_to(again))) {
            (self.period.valid_from, self.dated) = (again.dated, true);
        }
        if self.latest.memory_id != again.memory_id {
            self.period.memories.push(again.memory_id);
        }
        self.period.reviewed |= again.settled;
        self.lapses_at = self.lapses_at.zip(again.lapses_at).map(|(own, other)| own.max(other));
        self.latest = again;
    }

    fn close(&mut self, at: Timestamp, by: &Testimony) {
        if self.gives_way_to(by) {
            // It had ended by the time it was first said, so it began at some time before.
            self.period.valid_from = self.period.valid_from.filter(|from| *from < at);
            (self.period.valid_until, self.period.closed_by) = (Some(at), Some(by.memory_id));
        }
    }

    fn lapse(&mut self) {
        self.period.valid_until = self.period.valid_until.or(self.lapses_at);
    }

    fn finish(mut self) -> (EntityId, Period) {
        self.lapse();
        let cited = &mut self.period.memories;
        self.period.citations = cited.len() as i32;
        cited.drain(..cited.len().saturating_sub(CITED));
        (self.latest.object_id, self.period)
    }
}

#[cfg(test)]
mod tests {
    use chrono::DateTime;
    use uuid::Uuid;

    use super::*;

    fn day(day: i64) -> Timestamp {
        DateTime::from_timestamp(day, 0).unwrap()
    }

    fn at(employer: u128, said: i64) -> Testimony {
        Testimony {
            memory_id: MemoryId::generate(),
            object_id: EntityId(Uuid::from_u128(employer)),
            said_at: day(said),
            dated: None,
            ends: false,
            sole: true,
            settled: true,
            corrects: false,
            lapses_at: None,
        }
    }

    fn spans(testimony: &[Testimony]) -> String {
        let show = |time: Option<Timestamp>| {
            time.map(|time| time.timestamp().to_string()).unwrap_or_default()
        };
        let all = periods(testimony).into_iter().map(|(id, it)| {
            format!("{}:{}-{}", id.0.as_u128(), show(it.valid_from), show(it.valid_until))
        });
        all.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_employer_ends_the_one_before() {
        assert_eq!(spans(&[at(1, 10), at(1, 15), at(2, 20), at(1, 30)]), "1:10-20 2:20-30 1:30-");
        assert_eq!(spans(&[at(1, 10), Testimony { sole: false, ..at(2, 20) }]), "1:10- 2:20-");
    }

    #[test]
    fn nothing_unreviewed_ends_what_is_reviewed() {
        let by_agent = |one| Testimony { settled: false, ..one };
        assert_eq!(spans(&[at(1, 10), by_agent(at(2, 20))]), "1:10- 2:20-");
        assert_eq!(spans(&[at(1, 10), by_agent(Testimony { ends: true, ..at(1, 20) })]), "1:10-");
        assert_eq!(spans(&[by_agent(at(1, 10)), by_agent(at(2, 20))]), "1:10-20 2:20-");
    }

    #[test]
    fn a_stated_date_moves_the_change() {
        let since = |dated, one| Testimony { dated: Some(day(dated)), ..one };
        assert_eq!(spans(&[at(1, 10), since(15, at(2, 20))]), "1:10-15 2:15-");
        assert_eq!(spans(&[at(1, 10), since(5, at(2, 20))]), "1:-5 2:5-");
        assert_eq!(spans(&[since(8, at(1, 10)), since(5, at(2, 20))]), "1:8- 2:5-8");
        assert_eq!(spans(&[at(1, 10), at(2, 20), since(5, at(1, 30))]), "1:5-20 2:20-");
        assert_eq!(
            spans(&[at(1, 10), Testimony { corrects: true, ..since(15, at(1, 30)) }]),
            "1:15-"
        );
    }

    #[test]
    fn a_relation_lapses_with_the_last_memory_that_it_rests_on() {
        let closed = |end, one| Testimony { lapses_at: Some(day(end)), ..one };
        assert_eq!(spans(&[closed(20, at(1, 10))]), "1:10-20");
        assert_eq!(spans(&[closed(20, at(1, 10)), at(1, 20)]), "1:10-");
        assert_eq!(spans(&[closed(20, at(1, 10)), at(1, 30)]), "1:10-20 1:30-");
    }
}
