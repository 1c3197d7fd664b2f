//! Finds the decisions, preferences, procedures, fixes and facts in English text, with no model.
//!
//! A fact is one or two sentences as they were written. docs/benchmarks.md has the precision and
//! recall of these rules.

mod sentences;

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

use crate::terms;

const MOST_BYTES: usize = 700;
/// The fewest words in which a sentence with no other cue states how things are. An assistant says
/// more in passing than a person does.
const PROMPT_WORDS: usize = 7;
const RESPONSE_WORDS: usize = 11;
const FEWEST_TERMS: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    pub kind: &'static str,
    pub text: String,
}

fn pattern(source: &str) -> Regex {
    // Without Unicode, word boundaries keep the engine on its fast path.
    let source = source.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[a-z0-9_]");
    RegexBuilder::new(&source).case_insensitive(true).build().expect("the pattern is fixed")
}

macro_rules! patterns {
    ($($(#[$doc:meta])* $name:ident = $($source:literal)+;)+) => {
        $($(#[$doc])* static $name: LazyLock<Regex> = LazyLock::new(|| pattern(concat!($($source),+)));)+
    };
}

patterns! {
    QUOTED = r#""[^"]{12,}"|“[^”]{12,}”"#;
    /// Asked, guessed, proposed or imagined.
    UNSURE = r"\?$|^(why|what|how|which|where|who|is|are|can|could|does|did|do (we|you|i)|should|when (is|do|did))\b|"
        r"\b(maybe|might|probably|perhaps|possibly|would|could|'d|guess|i think|thinks|suspect|suppose|imagine|pretend|"
        r"seems?|not sure|if we|if i|haven't|says|said|reads|i lean|i suggest|i propose|nothing decided|my old|my last job)\b";
    /// True only for the moment.
    PASSING = r"\b(for now|right now|this (once|time|pass|one|afternoon|morning|session)|today|tonight|so far|yet|"
        r"at the moment|temporar\w+|throwaway|while i|until i|one of these days|lol|haha)\b";
    /// It makes no sense alone.
    DEPENDENT = r"^((yeah|yes|no|ok|okay|so|and|but),? )?(it|that|they|those|these|he|she|there|both|this (is|was|one))\b|"
        r"\b(like (that|this)$|that way|the (first|second|third|other) (one|option))";
    /// A request whose answer is general knowledge or made-up text, and not about the project.
    GENERAL = r"\b(difference between|differ from|in general|generally|explain|what does (this|that|the \w+ (flag|option))|why do people|"
        r"what's the \w+ (command|flag)|what is an?|what's an?|eli5|translate|pretend|draft|summari[sz]e|placeholder|suppose|hypothetical\w*|what would)\b";
    DECISION = r"\b(we('ve| have)? (decided|agreed|chose|picked|settled|standardi[sz]ed)|(go|going|went) with \w+|settled\b|decision\b|"
        r"signed off on|won the vote|standardi[sz]ed on|ruled out|we're (not doing|dropping|moving|switching|keeping|sticking|staying)|"
        r"(is|are) moving (off|to)|from here on|it's going to be|now uses?|(is|are) now (stored|kept)|will live|no exceptions)";
    PREFERENCE = r"\b(always|never|from now on|going forward|in future|i (prefer|hate|dislike|can't stand|don't like|want all)|"
        r"we (don't|do not|only|prefer)|convention|everywhere|throughout|in this (repo|project|codebase)|belongs? in|"
        r"(aren't|isn't|not) (welcome|allowed)|is \w+ only|house (rule|style)|all \w+( \w+){0,3} (goes|go|must|has to|have to))\b";
    PROCEDURE = r"^(to|after|before|whenever|when|every time|if) [^,]{4,}?,? (you |first |the way \w+ is )?(run|use|start|open|trigger|bump|add|set|is \w+,)\b|"
        r"\brun `[^`]+`.*\b(then|first)\b|\bthen run\b|:\n1[.)] |\bmeans (running|triggering)\b|\bare \S+ed with `";
    CAUSE = r"\b(because|root cause|caused by|came from|the (cause|culprit)|turned out|mismatch|"
        r"(was|were) (being \w+|\w+ing|missing|never|not)|(wasn't|weren't|didn't) \w+|so (it|the|every|\w+ing) \w+.*\b(broke|shifted|failed|didn't)|so it broke)\b";
    REMEDIED = r"\b(now|pass(es|ed)?|confirmed|verified|resolve[sd]|fixe[sd]|cured|sorts it|green|gone|no more|none|zero since|works|launches|stays|working|clean|succeed\w*)\b";
    UNSOLVED = r"\b(still (fails|hangs|crashes|broken|failing|happens)|same error|didn't help|wasn't the cause|put it back|inconclusive|no idea)\b";
    REMEDY = r"^(i|we) (\w+ed|set|made|put)\b|^(with|after|\w+ing)\b|\b(now|set)\b";
    /// Who the speaker is.
    PERSONAL = r"^(i (live|work|was born|grew up) (in|at|for|on|from|as)|i( am|'m) (an?|the|allergic|based|vegetarian|vegan)|"
        r"i (use|own|speak|like|love|report to|have an?)|my \w+('s \w+| \w+)? (is|are) (called|named|(?-i:[A-Z])\w*))\b";
    /// An order for the moment, or a report of what was just done or is under way.
    ERRAND = r"^((ok|okay|so|and|but|now|just|also|then|please|first|yes|no),? )*(i|i'\w+|you|your|my|me|let|let's|thanks|sorry|"
        r"\w+ed|\w+ing|ran|made|done|left|took|got|add|make|remove|delete|rename|run|try|show|give|tell|check|look|open|write|move|put|change|"
        r"fix|update|revert|explain|review|figure|go|skip|leave|stop|wait|hold|bump|print|list|find|take|here|all (done|good|\w+ pass))\b";
    PRESENT = r"\b(is|are|isn't|aren't|has|have|does|doesn't|don't|must|can't|cannot|needs?|gets?|goes|go|stays?|will|won't|"
        r"(live|use|run|own|come|take|read|write|return|hold|keep|send|mean|require|handle|expect|count|belong|expire)s?)\b|"
        r"[a-z]{3}[^s ]s (the|an?|its|all|every|only|them|us|`)";
    /// It speaks of this moment's work.
    SITUATED = r"\b(i|i'm|i've|i'll|me|you|your|yours|still|already|currently|just|again|looks|passing|failing|running|pass|passes|"
        r"lines? \d+|usually|typically|often|generally|people|means|here|these|those|how|why|what|fine|getting)\b";
}

/// The facts in what a person said, and in the reply to it.
pub fn of_turn(prompt: &str, response: &str) -> Vec<Fact> {
    let mut facts = of(prompt, PROMPT_WORDS);
    if !GENERAL.is_match(prompt) {
        facts.extend(of(response, RESPONSE_WORDS));
    }
    facts
}

fn of(text: &str, plain_words: usize) -> Vec<Fact> {
    let sentences = sentences::of(text);
    let solved = REMEDIED.is_match(text) && !UNSOLVED.is_match(text);
    let mut facts = Vec::new();
    let mut rest = sentences.iter().peekable();
    while let Some(sentence) = rest.next() {
        let Some(kind) = kind_of(sentence, solved, plain_words) else { continue };
        let mut text = sentence.clone();
        // A cause is of little use without its remedy, and a second sentence often completes the first.
        let goes_on = |next: &&String| match kind {
            "fix" => REMEDY.is_match(next),
            _ => {
                !next.contains('\n')
                    && kind_of(next, solved, plain_words).is_some_and(|its| its == "semantic")
            }
        };
        if let Some(next) = rest.next_if(goes_on) {
            text.extend([" ", next]);
        }
        if text.len() <= MOST_BYTES {
            facts.push(Fact { kind, text });
        }
    }
    facts
}

fn kind_of(sentence: &str, solved: bool, plain_words: usize) -> Option<&'static str> {
    let own_words = QUOTED.replace_all(sentence, "\"…\"");
    let has = |pattern: &Regex| pattern.is_match(&own_words);
    if sentence.len() > MOST_BYTES
        || has(&UNSURE)
        || has(&PASSING)
        || has(&DEPENDENT)
        || terms::of(sentence).len() < FEWEST_TERMS - usize::from(has(&PERSONAL))
    {
        return None;
    }
    let kinds = [
        ("fix", solved && has(&CAUSE)),
        ("procedural", has(&PROCEDURE)),
        ("decision", has(&DECISION)),
        ("preference", has(&PREFERENCE)),
        ("semantic", has(&PERSONAL)),
        (
            "semantic",
            sentence.split_whitespace().count() >= plain_words
                && has(&PRESENT)
                && !has(&ERRAND)
                && !has(&SITUATED),
        ),
    ];
    kinds.into_iter().find_map(|(kind, fits)| fits.then_some(kind))
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::of_turn;

    #[test]
    fn what_people_say_of_themselves_is_kept() {
        for fact in [
            "I live in Lisbon.",
            "My name is Ana.",
            "I am allergic to peanuts.",
            "My dog is called Rex.",
        ] {
            assert_eq!(of_turn(&format!("Hello! {fact} Any tips?"), "Noted.")[0].text, fact);
        }
    }

    /// Prints the figures in docs/benchmarks.md. A fact is right if it holds all of a label's keys.
    #[test]
    fn the_rules_keep_their_precision_on_the_labelled_turns() {
        for (name, set) in [
            ("development", include_str!("../../../../tests/data/turns-development.json")),
            ("held out", include_str!("../../../../tests/data/turns-held-out.json")),
        ] {
            let (mut extracted, mut right, mut labelled, mut found) = (0, 0, 0, 0);
            for turn in serde_json::from_str::<Vec<Value>>(set).unwrap() {
                let facts =
                    of_turn(turn["prompt"].as_str().unwrap(), turn["response"].as_str().unwrap());
                let states = |fact: &super::Fact, label: &Value| {
                    let mut keys = label["keys"].as_array().unwrap().iter();
                    keys.all(|key| fact.text.to_lowercase().contains(key.as_str().unwrap()))
                };
                let labels = turn["facts"].as_array().unwrap();
                extracted += facts.len();
                right += facts
                    .iter()
                    .filter(|fact| labels.iter().any(|label| states(fact, label)))
                    .count();
                labelled += labels.len();
                found += labels
                    .iter()
                    .filter(|label| facts.iter().any(|fact| states(fact, label)))
                    .count();
            }
            println!("{name}: {right} right of {extracted} extracted; {found} found of {labelled}");
            assert!(right * 2 >= extracted && found * 2 >= labelled, "{name}");
        }
    }
}
