//! What a reply shows of a memory: one passage or, of a document, all that match.

use cairn_core::{
    domain::fields,
    recall::{RecallItem, Signal},
    visible,
};
use cairn_store::Shown;
use cairn_text::{blocks, terms};
use serde_json::{Map, Value};

use super::{query::Query, shortlist::Candidate};

const GAP: &str = "[…]";
const MOST_FIELDS: usize = 8;
const LONGEST_FIELD: usize = 300;

pub(crate) struct Excerpt {
    /// With its best passage alone.
    pub(super) item: RecallItem,
    /// Best first. Empty if there is only one.
    passages: Vec<Passage>,
    most: usize,
    /// Those of the query that it holds.
    words: String,
}

struct Passage {
    place: i32,
    heading: Vec<String>,
    text: String,
}

impl From<RecallItem> for Excerpt {
    fn from(item: RecallItem) -> Self {
        Self { item, passages: Vec::new(), most: 1, words: String::new() }
    }
}

impl Excerpt {
    pub(super) fn new(query: &Query, mut candidate: Candidate, domain: Option<String>) -> Self {
        let more = std::mem::take(&mut candidate.more);
        let all = [&candidate.shown].into_iter().chain(&more).filter(|_| !more.is_empty());
        let passage = |shown: &Shown| Passage {
            place: shown.place,
            heading: heading(shown),
            text: shown.text.clone(),
        };
        let passages = Vec::from_iter(all.map(passage));
        let most = passages.len().clamp(1, query.passages);
        let words = candidate.words.join(" ");
        Self { item: RecallItem { domain, ..item(query, candidate) }, passages, most, words }
    }

    /// The line of a text that matches best, and the text from there on, under its table's header or in its
    /// code block. A word counts for less the more lines have it.
    pub(super) fn best_line<'a>(&self, text: &'a str) -> Option<(&'a str, String)> {
        let (asked, lines) = (terms::of(&self.words), Vec::from_iter(text.lines()));
        let held = Vec::from_iter(
            lines
                .iter()
                .map(|line| Vec::from_iter(terms::of(line).into_iter().map(|term| term.key))),
        );
        let mut worth = vec![0.0; lines.len()];
        for term in &asked {
            let holders =
                Vec::from_iter((0..lines.len()).filter(|&place| held[place].contains(&term.key)));
            holders.iter().for_each(|&place| worth[place] += 1.0 / holders.len() as f32);
        }
        let is_rule = |place: usize| {
            lines
                .get(place)
                .is_some_and(|line| line.contains("--") && line.chars().all(|c| "|-: ".contains(c)))
        };
        let (best, _) = worth
            .iter()
            .enumerate()
            .rev()
            .filter(|&(place, worth)| {
                *worth > 0.0 && !is_rule(place + 1) && !lines[place].starts_with('#')
            })
            .max_by(|a, b| a.1.total_cmp(b.1))?;
        let before = lines[..best].join("\n");
        let rule = (1..best)
            .rev()
            .take_while(|&place| lines[place].contains('|'))
            .find(|&place| is_rule(place));
        let above = rule
            .map(|rule| lines[rule - 1..=rule].join("\n"))
            .or(blocks::open_fence(&before).map(Into::into));
        let parts = (best > 0)
            .then_some(GAP)
            .into_iter()
            .chain(above.as_deref())
            .chain(lines[best..].iter().copied());
        Some((lines[best], Vec::from_iter(parts).join("\n")))
    }

    /// How many passages it may show.
    pub(super) fn most(&self) -> usize {
        self.most
    }

    /// The item with so many of its best passages, in the document's order.
    pub(super) fn with(&self, count: usize) -> RecallItem {
        let mut shown = Vec::from_iter(self.passages.iter().take(count));
        shown.sort_by_key(|one| one.place);
        let Some(first) = shown.first() else { return self.item.clone() };
        let is_shared = |&(depth, name): &(usize, &String)| {
            shown.iter().all(|one| one.heading.get(depth) == Some(name))
        };
        let heading = Vec::from_iter(
            first.heading.iter().enumerate().take_while(is_shared).map(|(_, name)| name.clone()),
        );

        let (mut parts, mut before) = (Vec::new(), None::<&Passage>);
        for &one in &shown {
            parts.extend(
                before.filter(|before| before.place + 1 != one.place).map(|_| GAP.to_owned()),
            );
            let own = &one.heading[heading.len()..];
            if !own.is_empty()
                && !one.text.starts_with('#')
                && before.is_none_or(|before| before.heading != one.heading)
            {
                parts.push(format!("## {}", own.join(" › ")));
            }
            parts.push(one.text.clone());
            before = Some(one);
        }
        parts.extend((count < self.passages.len()).then(|| GAP.to_owned()));
        RecallItem { heading, text: parts.join("\n\n"), ..self.item.clone() }
    }
}

fn heading(shown: &Shown) -> Vec<String> {
    shown.heading.iter().map(|heading| visible::only(heading).into()).collect()
}

/// Those whose name or value shares a word with the query. "Owns" finds `owner`.
fn matching_fields(query: &Query, metadata: Map<String, Value>) -> Map<String, Value> {
    let asked = if metadata.is_empty() { Vec::new() } else { terms::of(&query.text) };
    let matches = |(name, value): &(String, Value)| {
        let value = value.to_string();
        let is_named =
            |own: &str| asked.iter().any(|term| term.key.len() > 2 && own.starts_with(&term.key));
        value.len() + name.len() <= LONGEST_FIELD
            && (terms::of(name).iter().any(|own| is_named(&own.key))
                || terms::of(&value).iter().any(|own| asked.iter().any(|term| term.key == own.key)))
    };
    metadata.into_iter().filter(matches).take(MOST_FIELDS).collect()
}

fn item(query: &Query, candidate: Candidate) -> RecallItem {
    let Candidate { scored, shown, words, similarity, duplicates, .. } = candidate;
    let by_words = (!words.is_empty()).then(|| format!("words: {}", words.join(", ")));
    let by_meaning = similarity
        .filter(|_| candidate.vector.is_some())
        .map(|it| format!("meaning: similarity {it:.2}"));
    let others = [
        (Signal::Phrase, "phrase: holds the quoted words"),
        (Signal::Time, "time: fits the time asked about"),
        (Signal::Entity, "entity: about whom or what the query names"),
        (Signal::Thread, "thread: among relevant memories"),
        (Signal::Passages, "passages: other passages of it match too"),
        (Signal::Use, "use: it has been confirmed or used"),
        (Signal::Link, "link: linked to a relevant memory"),
    ];
    let others =
        others.into_iter().filter(|(signal, _)| scored.has(*signal)).map(|(_, why)| why.to_owned());
    let mut metadata = shown.metadata.clone().map(|it| it.0).unwrap_or_default();
    let url = fields::url(metadata.remove(fields::URL).as_ref(), shown.origin.as_deref());
    RecallItem {
        url,
        id: scored.facts.memory,
        revision: shown.revision,
        citation: 0,
        heading: heading(&shown),
        title: shown.title,
        key: shown.key,
        domain: None,
        origin: shown.origin,
        text: shown.text,
        fields: matching_fields(query, metadata),
        score: scored.score(),
        similarity,
        why: by_words.into_iter().chain(by_meaning).chain(others).collect(),
        signals: query.explain.then(|| {
            scored.shares.iter().map(|(signal, points)| (signal.to_string(), *points)).collect()
        }),
        kind: shown.kind,
        review: shown.review,
        status: shown.status,
        workspace: shown.workspace,
        observed_at: scored.facts.observed_at,
        utc_offset: scored.facts.utc_offset,
        undated: scored.facts.undated,
        valid_until: shown.valid_until,
        may_be_outdated: shown.may_be_outdated,
        duplicates,
        related: None,
    }
}
