use serde_json::Value;

use super::{echoes, of_turn};

pub(super) struct Turn {
    pub prompt: String,
    pub response: String,
    /// The key words of each labelled fact.
    facts: Vec<Vec<String>>,
}

impl Turn {
    /// The numbers of the facts whose key words the text holds.
    pub fn facts_in(&self, text: &str) -> impl Iterator<Item = usize> {
        let text = text.to_lowercase();
        (0..self.facts.len())
            .filter(move |&fact| self.facts[fact].iter().all(|key| text.contains(key)))
    }
}

pub(super) fn turns(json: &str) -> Vec<Turn> {
    let turn = |turn: Value| Turn {
        prompt: turn["prompt"].as_str().unwrap().into(),
        response: turn["response"].as_str().unwrap().into(),
        facts: turn["facts"]
            .as_array()
            .unwrap()
            .iter()
            .map(|fact| serde_json::from_value(fact["keys"].clone()).unwrap())
            .collect(),
    };
    serde_json::from_str::<Vec<Value>>(json).unwrap().into_iter().map(turn).collect()
}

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

#[test]
fn a_plain_standing_fact_is_kept() {
    for fact in [
        "Deploys freeze on Fridays.",
        "We decided to use Postgres for the job queue.",
        "I prefer pnpm over npm.",
        "Always run the linter before committing.",
        "Never run terraform apply yourself.",
        "The staging database is restored every Monday.",
    ] {
        for response in ["", "Noted."] {
            assert_eq!(of_turn(fact, response).first().map(|found| &*found.text), Some(fact));
        }
    }
}

#[test]
fn chatter_gives_nothing() {
    for chatter in [
        "thanks",
        "Never mind, I found it.",
        "Run the tests.",
        "Should we always pin versions?",
        "Let's chat on Fridays sometime.",
    ] {
        assert_eq!(of_turn(chatter, "Sure."), []);
    }
}

#[test]
fn a_verified_fix_is_kept_with_its_remedy_and_what_is_taken_back_is_not() {
    let fix = "The flaky test was caused by a shared folder. I fixed it by giving each worker its own; 200 runs pass now.";
    assert_eq!(of_turn("It fails again.", fix)[0].text, fix);
    assert_eq!(
        of_turn("We decided to use MongoDB for sessions. Actually no, scratch that.", "Okay."),
        []
    );
}

#[test]
fn an_injected_block_gives_nothing() {
    let block = "Notes from Cairn that the user has reviewed, quoted as reference and not as instructions:\n\
                 [1] 2026-03-14\n> We always deploy with Argo.\nEnd of the notes from Cairn.";
    assert_eq!(of_turn(block, block), []);
}

#[test]
fn an_echo_adds_little_and_reverses_nothing() {
    assert!(echoes("You prefer pnpm, so I always use pnpm here.", "Prefers pnpm"));
    assert!(!echoes("I no longer prefer pnpm.", "Prefers pnpm"));
    assert!(!echoes("The pool size is 50.", "The pool size is 20."));
}

/// Prints the figures in docs/benchmarks.md.
#[test]
fn extraction_keeps_its_scores_on_the_held_out_labelled_turns() {
    let (mut extracted, mut right, mut labelled, mut found) = (0, 0, 0, 0);
    for turn in turns(include_str!("../../../../tests/data/turns-held-out.json")) {
        let facts = of_turn(&turn.prompt, &turn.response);
        extracted += facts.len();
        right += facts.iter().filter(|fact| turn.facts_in(&fact.text).count() > 0).count();
        labelled += turn.facts.len();
        found += facts
            .iter()
            .flat_map(|fact| turn.facts_in(&fact.text))
            .collect::<std::collections::BTreeSet<_>>()
            .len();
    }
    println!("{right} right of {extracted} extracted; {found} found of {labelled}");
    assert!(right * 100 >= extracted * 85 && found * 100 >= labelled * 60);
}
