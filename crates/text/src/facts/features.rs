//! What the model is told of a sentence: its words, its cues, and a little of the turn around it.

use std::collections::{BTreeMap, BTreeSet};

use super::{cues, sentences};

/// A longer message is a document, and only its start is looked at as a whole.
const CONTEXT_BYTES: usize = 2000;

pub(super) type Features = BTreeMap<String, f32>;

pub(super) struct Candidate {
    pub text: String,
    pub by_person: bool,
    cues: Vec<&'static str>,
    pub features: Features,
}

impl Candidate {
    pub fn has(&self, cue: &str) -> bool {
        self.cues.contains(&cue)
    }
}

/// The sentences of the prompt, and those of the response.
pub(super) fn candidates(prompt: &str, response: &str) -> [Vec<Candidate>; 2] {
    let start = |text: &'_ str| text[..text.floor_char_boundary(CONTEXT_BYTES)].to_owned();
    let (asked, answered) = (start(prompt), start(response));
    let (asked_words, answered_words) = (words(&asked), words(&answered));
    let named = |kind: &str, names: &[&str], weight| {
        names.iter().map(|name| (format!("{kind} {name}"), weight)).collect::<Features>()
    };
    let opening = |words: &'_ [String]| words.iter().take(2).cloned().collect::<Vec<_>>();
    let listed = |kind: &str, words: &[String], weight| {
        named(kind, &words.iter().map(String::as_str).collect::<Vec<_>>(), weight)
    };

    let mut around_prompt = named("prompt has", &cues::found_in(&asked), 1.0);
    around_prompt.extend(listed("answer opens", &opening(&answered_words), 1.0));
    let mut around_response = named("response has", &cues::found_in(&answered), 1.0);
    around_response.extend(named("question has", &cues::found_in(&asked), 1.0));
    around_response.extend(listed("question opens", &opening(&asked_words), 1.0));
    around_response.extend(listed("response says", &answered_words, 0.3));
    [
        of_message(prompt, None, &around_prompt),
        of_message(response, Some(&asked_words), &around_response),
    ]
}

/// `question` is the prompt's words, if this is the response.
fn of_message(message: &str, question: Option<&[String]>, around: &Features) -> Vec<Candidate> {
    let (sentences, who) =
        (sentences::of(message), if question.is_some() { "agent" } else { "person" });
    let count = sentences.len();
    let candidate = |(place, text): (usize, String)| {
        let (words, cues) = (words(&text), cues::found_in(&text));
        let mut features = around.clone();
        let mut add = |name: String, weight| features.insert(format!("{who} {name}"), weight);
        let framed: Vec<&str> =
            ["^"].into_iter().chain(words.iter().map(String::as_str)).chain(["$"]).collect();
        for pair in framed.windows(2) {
            add(format!("pair {} {}", pair[0], pair[1]), 1.0);
        }
        for word in &words {
            add(format!("word {word}"), 1.0);
            add(format!("ending {}", ending(word)), 0.5);
        }
        for cue in &cues {
            add(format!("cue {cue}"), 2.0);
        }
        add(format!("first ends {}", words.first().map_or("", |word| ending(word))), 1.0);
        add(format!("length {}", (words.len() / 4).min(8)), 1.5);
        add(format!("place {}", place.min(3)), 1.0);
        add(format!("last {}", place + 1 == count), 1.0);
        if let Some(question) = question {
            let own: BTreeSet<&String> = words.iter().filter(|word| word.len() > 3).collect();
            add(
                format!(
                    "repeats {}",
                    4 * own.iter().filter(|word| question.contains(word)).count()
                        / own.len().max(1)
                ),
                1.0,
            );
        }
        features.extend(words.iter().map(|word| (format!("word {word}"), 1.0)));
        Candidate { text, by_person: question.is_none(), cues, features }
    };
    sentences.into_iter().enumerate().map(candidate).collect()
}

/// In lower case, with one word standing for any code span and one for any number.
fn words(text: &str) -> Vec<String> {
    let word = |word: &str| {
        if word.contains(char::is_numeric) {
            "0".into()
        } else {
            word.to_lowercase().replace('’', "'")
        }
    };
    let of_part = |(place, part): (usize, &str)| match place % 2 {
        0 => part
            .split(|c: char| !c.is_alphanumeric() && !"'’".contains(c))
            .filter(|word| !word.is_empty())
            .map(word)
            .collect(),
        _ => vec!["`".into()],
    };
    text.split('`').enumerate().flat_map(of_part).collect()
}

fn ending(word: &str) -> &str {
    if word.len() > 4 { &word[word.floor_char_boundary(word.len() - 2)..] } else { "" }
}
