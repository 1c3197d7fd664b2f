//! Logistic regression over a sentence's features.
//!
//! `weights.txt` is made from `tests/data/turns-training.json` by `UPDATE=1 cargo test -p cairn-text weights`.

use std::{collections::HashMap, sync::LazyLock};

use super::features::Features;

static WEIGHTS: LazyLock<HashMap<&str, f32>> = LazyLock::new(|| {
    let entry = |line: &'static str| {
        line.split_once(' ').and_then(|(weight, name)| Some((name, weight.parse().ok()?)))
    };
    include_str!("weights.txt").lines().filter_map(entry).collect()
});

pub(super) fn likelihood(features: &Features) -> f32 {
    sigmoid(
        features.iter().filter_map(|(name, value)| Some(WEIGHTS.get(name.as_str())? * value)).sum(),
    )
}

fn sigmoid(sum: f32) -> f32 {
    1.0 / (1.0 + (-sum).exp())
}

#[cfg(test)]
mod training {
    use std::collections::BTreeMap;

    use super::*;
    use crate::facts::{features::candidates, tests::turns};

    const RAREST: usize = 3;
    const EPOCHS: usize = 15;
    /// The weight of the penalty on large weights, and the smallest weight that is kept.
    const PENALTY: f32 = 3.0;
    const SMALLEST: f32 = 0.02;

    /// By stochastic descent, in a fixed order that mixes the file's parts.
    fn train(examples: &[(Features, bool)]) -> BTreeMap<&str, f32> {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        examples
            .iter()
            .flat_map(|(features, _)| features.keys())
            .for_each(|name| *counts.entry(name).or_default() += 1);
        let (names, counts): (Vec<&str>, Vec<usize>) =
            counts.into_iter().filter(|(_, count)| *count >= RAREST).unzip();
        let indexed = |features: &Features| -> Vec<(usize, f32)> {
            features
                .iter()
                .filter_map(|(name, value)| {
                    Some((names.binary_search(&name.as_str()).ok()?, *value))
                })
                .collect()
        };
        let rows: Vec<(Vec<(usize, f32)>, f32)> =
            examples.iter().map(|(features, fact)| (indexed(features), f32::from(*fact))).collect();
        let mut weights = vec![0.0; names.len()];
        for epoch in 0..EPOCHS {
            let rate = 0.06 / (1.0 + epoch as f32);
            for (row, fact) in (0..rows.len()).map(|step| &rows[step * 7919 % rows.len()]) {
                let error =
                    sigmoid(row.iter().map(|(at, value)| weights[*at] * value).sum()) - fact;
                for &(at, value) in row {
                    weights[at] -=
                        rate * (error * value + PENALTY * weights[at] / counts[at] as f32);
                }
            }
        }
        names.into_iter().zip(weights).filter(|(_, weight)| weight.abs() >= SMALLEST).collect()
    }

    #[test]
    fn the_weights_are_those_that_the_training_turns_give() {
        let mut examples = Vec::new();
        for turn in turns(include_str!("../../../../tests/data/turns-training.json")) {
            let sentences = candidates(&turn.prompt, &turn.response).into_iter().flatten();
            examples
                .extend(sentences.map(|sentence| {
                    (sentence.features, turn.facts_in(&sentence.text).count() > 0)
                }));
        }
        let trained = train(&examples);
        if std::env::var_os("UPDATE").is_some() {
            let lines: String =
                trained.iter().map(|(name, weight)| format!("{weight:.2} {name}\n")).collect();
            return std::fs::write(
                concat!(env!("CARGO_MANIFEST_DIR"), "/src/facts/weights.txt"),
                lines,
            )
            .unwrap();
        }
        // A weight at the edge of being kept may fall either way on another processor.
        let differs = |(name, weight): &(&&str, &f32)| {
            (WEIGHTS.get(**name).unwrap_or(&0.0) - **weight).abs() > SMALLEST * 1.5
        };
        assert_eq!(trained.iter().find(differs), None, "run this test with UPDATE=1");
    }
}
