//! Reads the words between the names of a sentence.
//!
//! A rule's cue must end those words. What comes before the cue must be harmless, so that "doesn't
//! use" and "hopes to join" state nothing, and it also tells which earlier name is the subject.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    Kind::{self, Organization, Person, Place, Project, Skill, Technology},
    ME,
    rules::{Form, ROLE, RULES, Rule, pattern},
    spans::{Evidence, Span},
    timing::Tense,
    words::Sentence,
};
use crate::stop_words;

const LONGEST_GAP: usize = 20;
const HARMLESS: &str = "((is|are|am|was|were|has|have|had|been|got|will|'s|'m|'re|'ve|now|still|also|both|all|just|already|\
    currently|recently|finally|mostly|mainly|really|very|only|then|today|officially|actually|finished|a|an|the|our|one|deep|real|old|good|\
    solid|strong|years|of|wholly|project|service|repo) )*";
const OVER: &str =
    "(?<over>no longer |used to |stopped |formerly |previously |(do|does|is|are)(n't| not) )?";

/// The words before a cue, when the name just before them is its subject.
static DIRECT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        "^(\\) )?(, (an?|the|our|my|their) [a-z -]+ , |, |\\( )?(?<relative>(who|which|that) )?{HARMLESS}{OVER}{HARMLESS}$"
    ))
});
/// The same, when the subject of the clause before carries on.
static CARRIED: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!("(^| )(and|but|,) {HARMLESS}{OVER}{HARMLESS}$")));
static LIST: LazyLock<Regex> =
    LazyLock::new(|| pattern("^([0-9.]+ )?(, |(, )?(and|&|plus) )(the )?$"));
static SUPPOSED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "(^| )(if|whether|unless|suppose|maybe|perhaps|ideally|rumou?r|wish|hope|once|until|assuming|doubt|not sure|not true|false|untrue|wrong) [^,;]*$",
    )
});
/// A cue's free words must not hide one of these.
static UNSURE: LazyLock<Regex> = LazyLock::new(|| {
    pattern("(^| )(not|never|no|[a-z]+n't|would|could|might|should|may|former|ex-[a-z]+|future) ")
});
static APPOSED: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!("^(, |\\( )(now )?(an?|the|our|their|my|{ROLE}) ")));
static TOGETHER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^(know each other|(work|worked) together|are ((old|good|close) )?(friends|colleagues)) ",
    )
});
static COPULA: LazyLock<Regex> =
    LazyLock::new(|| pattern("^(is|are|am|'s|'m|'re) ((an?|the|our) ([a-z-]+ )*)?$"));
/// In "met the CEO of Acme", the title is someone else's.
static ANOTHERS_TITLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!("^(?<verb>[a-z-]+) ([a-z]+ )?(the|an?|our|their) ([a-z-]+ )*{ROLE} "))
});
static TITLED: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^{ROLE} ")));
static AN_EXPERT: LazyLock<Regex> =
    LazyLock::new(|| pattern("^(, |is |am |'m |'s )(an?|our|the) (resident )?$"));

pub(super) struct Stated {
    pub subject: Span,
    pub relation: &'static str,
    pub object: Span,
    pub additional: bool,
    pub tense: Tense,
    /// Where the second of the two names ends.
    pub until: usize,
}

/// Remembers, from one sentence to the next, whom pronouns stand for.
pub(super) struct Reader {
    writer: Span,
    topic: Option<Span>,
    /// The latest last.
    recent: Vec<Span>,
    /// The keys of those who have been called he, and of those called she.
    called: [Vec<String>; 2],
}

/// What one name was found to be the object of.
#[derive(Clone)]
struct Link {
    rule: &'static Rule,
    /// Places among the sentence's spans.
    subjects: Vec<usize>,
    tense: Tense,
    additional: bool,
    /// It describes its subject in passing, and the sentence goes on about that.
    aside: bool,
}

impl Link {
    fn plain(rule: &'static Rule, subject: usize) -> Self {
        Self {
            rule,
            subjects: vec![subject],
            tense: Tense::Holds,
            additional: false,
            aside: rule.form == Form::Attached,
        }
    }
}

impl Reader {
    pub fn about(topic: Option<Span>) -> Self {
        Self {
            writer: Span::me(),
            recent: Vec::from_iter(topic.clone()),
            topic,
            called: Default::default(),
        }
    }

    pub fn read(&mut self, sentence: &Sentence, spans: &mut Vec<Span>) -> Vec<Stated> {
        if let Some(speaker) = spans.first().filter(|first| {
            first.from == 0 && sentence.at(first.until) == ":" && first.kind == Person
        }) {
            self.writer = speaker.clone();
        }
        self.add_pronouns(sentence, spans);
        let mut links: Vec<Option<Link>> = Vec::new();
        for place in 0..spans.len() {
            let link = (!sentence.has("?")).then(|| link(sentence, spans, &links, place)).flatten();
            if let Some(link) = &link {
                settle(&mut spans[place], link.rule.right);
                link.subjects
                    .iter()
                    .for_each(|&subject| settle(&mut spans[subject], link.rule.left));
            }
            links.push(link);
        }
        // The subject is the likeliest thing for a pronoun to stand for, so it goes last.
        let named =
            spans.iter().filter(|span| span.evidence > Evidence::Tentative && span.key != ME);
        self.recent.extend(named.rev().cloned());
        self.recent.drain(..self.recent.len().saturating_sub(8));

        let mut stated = Vec::new();
        for (object, link) in spans.iter().zip(links).filter_map(|(span, link)| Some((span, link?)))
        {
            stated
                .extend(link.subjects.iter().map(|&subject| state(&link, &spans[subject], object)));
        }
        stated
    }

    fn add_pronouns(&mut self, sentence: &Sentence, spans: &mut Vec<Span>) {
        let mut pronouns = Vec::new();
        for from in (0..sentence.words.len())
            .filter(|&at| spans.iter().all(|span| !(span.from..span.until).contains(&at)))
        {
            let gender = [["he", "him", "his"], ["she", "her", "hers"]]
                .iter()
                .position(|words| words.contains(&sentence.at(from)));
            let quoted = || {
                sentence.words[..from]
                    .iter()
                    .filter(|word| ["\"", "“", "”"].contains(&word.text))
                    .count()
                    % 2
                    == 1
            };
            let latest = |kinds: &[Kind]| {
                let earlier = spans
                    .iter()
                    .filter(|span| span.from < from && span.evidence > Evidence::Tentative);
                let mut fitting = earlier
                    .chain(self.recent.iter().rev())
                    .filter(|span| kinds.contains(&span.kind));
                fitting
                    .find(|span| gender.is_none_or(|own| !self.called[1 - own].contains(&span.key)))
                    .cloned()
            };
            let meant = match sentence.at(from) {
                "i" | "my" | "me" if !quoted() => Some(self.writer.clone()),
                "user" if from == 0 || (from == 1 && sentence.at(0) == "the") => Some(Span::me()),
                "he" | "she" | "him" => latest(&[Person]),
                "his" | "her" if TITLED.is_match(&sentence.wording(from + 1, from + 2)) => {
                    latest(&[Person])
                }
                "it" => latest(&[Project]).or_else(|| latest(&[Organization])),
                "they" => latest(&[Organization]),
                _ => None,
            };
            if let Some((gender, meant)) =
                gender.zip(meant.as_ref()).filter(|(own, it)| !self.called[*own].contains(&it.key))
            {
                self.called[gender].push(meant.key.clone());
            }
            pronouns.extend(meant.map(|meant| Span {
                from,
                until: from + 1,
                pronoun: true,
                ..meant
            }));
        }
        spans.retain(|span| !(span.from == 0 && span.key == "user"));
        spans.extend(pronouns);
        spans.sort_by_key(|span| span.from);
        // Notes leave their subject out: "Works at Acme", or "Met Ana".
        if spans.first().is_some_and(|first| first.from > 0) {
            let own_deed = ["met", "paired", "talked", "spoke", "joined"].contains(&sentence.at(0));
            let implied = self.topic.clone().or_else(|| own_deed.then(|| self.writer.clone()));
            spans
                .splice(..0, implied.map(|span| Span { from: 0, until: 0, pronoun: true, ..span }));
        }
    }
}

fn link(sentence: &Sentence, spans: &[Span], links: &[Option<Link>], place: usize) -> Option<Link> {
    let object = &spans[place];
    // A word that turned out to be no name is part of the gap.
    let counts = |at: &usize| spans[*at].evidence > Evidence::Tentative || links[*at].is_some();
    let nearest = place.checked_sub(1)?;
    let supposed = SUPPOSED.is_match(&sentence.wording(0, object.from));
    if supposed {
        return None;
    }
    [Some(nearest), (0..nearest).rev().find(counts).filter(|_| !counts(&nearest))]
        .into_iter()
        .flatten()
        .find_map(|previous| link_after(sentence, spans, links, previous, object))
}

fn link_after(
    sentence: &Sentence,
    spans: &[Span],
    links: &[Option<Link>],
    previous: usize,
    object: &Span,
) -> Option<Link> {
    let before = &spans[previous];
    if object.from - before.until > LONGEST_GAP {
        return None;
    }
    let possessive =
        before.until > before.from && ["my", "his", "her"].contains(&sentence.at(before.from));
    let gap = format!(
        "{}{}",
        if possessive { "'s " } else { "" },
        sentence.wording(before.until, object.from)
    );
    let after = sentence.at(object.until);
    if let Some(link) = continued(&gap, after, links[previous].as_ref(), before, object, spans) {
        return Some(link);
    }
    if before.kind == Person
        && AN_EXPERT.is_match(&gap)
        && ["expert", "specialist", "wizard", "guru"].contains(&after)
    {
        let rule = rule_for("skilled_in", Form::Verb)?;
        return fits(object, rule.right).then(|| Link::plain(rule, previous));
    }
    // "Ana's laptop" is not Ana.
    if after == "'s" {
        return None;
    }
    if gap == "and "
        && [before.kind, object.kind] == [Person; 2]
        && TOGETHER.is_match(&sentence.wording(object.until, object.until + 3))
    {
        return Some(Link::plain(rule_for("knows", Form::Verb)?, previous));
    }

    let attempt = |rule: &'static Rule, exact: bool| {
        let suits = |span: &Span, kinds: &[Kind]| {
            if exact { kinds.contains(&span.kind) } else { fits(span, kinds) }
        };
        if !suits(object, rule.right) {
            return None;
        }
        let found = rule.cue.captures(&gap)?;
        let Some(cue) = found.name("cue") else {
            let team_only = ["on ", "in "].iter().any(|word| gap.starts_with(word))
                && rule.relation == "works_at";
            let holds = rule.left.contains(&before.kind)
                && rule.right.contains(&object.kind)
                && before.evidence > Evidence::Tentative
                && object.evidence > Evidence::Tentative;
            return (holds && (!team_only || object.is_team()) && (!before.pronoun || possessive))
                .then(|| Link::plain(rule, previous));
        };
        // A bare "is" says nothing of what follows it.
        if UNSURE.is_match(cue.as_str()) || (!exact && COPULA.is_match(cue.as_str())) {
            return None;
        }
        let own_title = |verb: &str| {
            ["is", "am", "are", "now", "currently", "work", "works", "working"].contains(&verb)
        };
        // "The Zoom call" is no Zoom, and "a Docker image" no Docker.
        let describes = ["the ", "a ", "an "].iter().any(|article| gap.ends_with(article))
            && after.starts_with(char::is_alphabetic)
            && !stop_words::contains(after)
            && !object.is_team()
            && object.kind != Project;
        if ANOTHERS_TITLE.captures(cue.as_str()).is_some_and(|found| !own_title(&found["verb"]))
            || (describes && ["works_at", "created"].contains(&rule.relation))
        {
            return None;
        }
        let lead = &gap[..cue.start()];
        let apposed = APPOSED.is_match(&gap);
        let (reading, candidates) = match (DIRECT.captures(lead), CARRIED.captures(lead)) {
            (Some(direct), _) if apposed || direct.name("relative").is_some() => {
                (direct, vec![previous, head(links, previous)])
            }
            (Some(direct), _) => (direct, vec![head(links, previous)]),
            (None, Some(carried)) => {
                (carried, vec![clause_subject(sentence, spans, links, previous)?])
            }
            (None, None) => return None,
        };
        let subject = candidates
            .into_iter()
            .find(|&at| suits(&spans[at], rule.left) && spans[at].key != object.key)?;
        let over = reading.name("over").map(|over| over.as_str());
        let denied = over.is_some_and(|over| over.contains("not") || over.contains("n't"));
        if denied && !sentence.has("anymore") && !sentence.has("longer")
            || lead.contains("will ") && rule.relation != "scheduled_for"
        {
            return None;
        }
        let perfect = ["has ", "have ", "'ve "].iter().any(|word| lead.contains(word));
        let tense = match rule.form {
            _ if over.is_some() => Tense::Held,
            Form::Past if !perfect => Tense::Held,
            Form::Ends if ["early", "late"].contains(&after) => return None,
            Form::Ends => Tense::Ends,
            Form::Begins => Tense::Begins,
            _ => Tense::Holds,
        };
        Some(Link {
            rule,
            subjects: listed_with(sentence, spans, links, subject, rule),
            tense,
            additional: lead.contains("also "),
            aside: apposed || reading.name("relative").is_some(),
        })
    };
    [true, false].into_iter().find_map(|exact| RULES.iter().find_map(|rule| attempt(rule, exact)))
}

/// A link that follows from the one before: the next in a list, or the second half of "from … to".
fn continued(
    gap: &str,
    after: &str,
    last: Option<&Link>,
    before: &Span,
    object: &Span,
    spans: &[Span],
) -> Option<Link> {
    let last = last?;
    if last.rule.form == Form::Ends
        && ["to ", "to the ", "for ", "and onto "].contains(&gap)
        && fits(object, last.rule.right)
    {
        let rule = rule_for(last.rule.relation, Form::Begins)
            .or_else(|| rule_for(last.rule.relation, Form::Verb))?;
        return Some(Link { rule, tense: Tense::Begins, ..last.clone() });
    }
    // "Ana works at Acme in Lyon on Python projects".
    if ["on ", "on the "].contains(&gap)
        && [Organization, Place].contains(&before.kind)
        && [Tense::Holds, Tense::Begins].contains(&last.tense)
        && spans[0].kind == Person
    {
        let relation = [(Technology, "uses"), (Project, "works_on")]
            .into_iter()
            .find(|(kind, _)| *kind == object.kind)?
            .1;
        return Some(Link {
            rule: rule_for(relation, Form::Verb)?,
            subjects: vec![0],
            ..last.clone()
        });
    }
    let alike = object.kind == before.kind
        || [object.kind, before.kind].iter().all(|kind| [Skill, Technology].contains(kind));
    // In "Ana uses Go and Ben prefers Rust", the second name opens a clause.
    let opens_clause = after.len() > 1
        && (after.ends_with('s') && after != "as"
            || after.ends_with("ed")
            || ["are", "will", "can"].contains(&after));
    let in_list =
        last.rule.form != Form::Attached && LIST.is_match(gap) && !opens_clause && !object.pronoun;
    (in_list && (alike || (object.evidence == Evidence::Guessed && gap.contains("and"))))
        .then(|| Link { additional: true, ..last.clone() })
}

fn rule_for(relation: &str, form: Form) -> Option<&'static Rule> {
    RULES.iter().find(|rule| rule.relation == relation && rule.form == form && !rule.reversed)
}

/// The name that a chain of attachments hangs on: Ana, in "Ana from Acme in Lyon".
fn head(links: &[Option<Link>], place: usize) -> usize {
    match &links[place] {
        Some(link)
            if link.aside && !(link.rule.form == Form::Attached && link.rule.right == [Person]) =>
        {
            link.subjects.last().map_or(place, |&subject| head(links, subject))
        }
        _ => place,
    }
}

fn clause_subject(
    sentence: &Sentence,
    spans: &[Span],
    links: &[Option<Link>],
    previous: usize,
) -> Option<usize> {
    let by_verb = links[..=previous].iter().rev().flatten().find(|link| !link.aside);
    let opening = || {
        (0..=previous).find(|&at| {
            spans[at].from <= 1
                && (spans[at].from == 0 || sentence.at(0) == "the")
                && spans[at].until > 0
                && spans[at].evidence > Evidence::Tentative
        })
    };
    by_verb.and_then(|link| link.subjects.last().copied()).or_else(opening)
}

/// A subject, with those that it is listed with: "Ana and Ben work on Heron".
fn listed_with(
    sentence: &Sentence,
    spans: &[Span],
    links: &[Option<Link>],
    subject: usize,
    rule: &Rule,
) -> Vec<usize> {
    let mut subjects = vec![subject];
    for place in (0..subject).rev() {
        let gap = sentence.wording(spans[place].until, spans[place + 1].from);
        let joined = gap == "and " || (subjects.len() > 1 && gap == ", ");
        if !joined
            || links[place].is_some()
            || !fits(&spans[place], rule.left)
            || spans[place].evidence == Evidence::Tentative
        {
            break;
        }
        subjects.insert(0, place);
    }
    subjects
}

/// A guess at a name's kind gives way to what a cue needs.
fn fits(span: &Span, kinds: &[Kind]) -> bool {
    let open =
        [Person, Organization, Project, Technology, Place].iter().any(|kind| kinds.contains(kind));
    let company =
        span.kind == Technology && kinds == [Organization] && span.evidence != Evidence::Declared;
    kinds.contains(&span.kind)
        || (open && span.evidence == Evidence::Guessed && !span.pronoun)
        || company
}

fn settle(span: &mut Span, kinds: &[Kind]) {
    if !kinds.contains(&span.kind) {
        span.kind = kinds.iter().copied().find(|kind| *kind != Skill).unwrap_or(span.kind);
    }
    let evidence = if kinds.len() == 1 { Evidence::Context } else { Evidence::Guessed };
    span.evidence = span.evidence.max(evidence);
}

fn state(link: &Link, left: &Span, right: &Span) -> Stated {
    let (subject, object) = if link.rule.reversed { (right, left) } else { (left, right) };
    let relation = if link.rule.relation == "works_at" && object.is_team() {
        "member_of"
    } else {
        link.rule.relation
    };
    Stated {
        subject: subject.clone(),
        relation,
        object: object.clone(),
        additional: link.additional,
        tense: link.tense,
        until: right.until,
    }
}
