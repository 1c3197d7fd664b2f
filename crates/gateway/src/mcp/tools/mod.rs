//! The tools. Their doc comments are what the model reads.

mod bounds;
mod changing;
mod graph;
mod knowledge;
mod reading;
mod reasoning;
mod recall;
mod remember;
mod scratchpad;

use std::sync::LazyLock;

use cairn_core::{LocalTime, Timestamp, input, space::SpaceName};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    part::{shown, taken},
    tool::{Effect, Entry, Tool},
};

/// Some clients take few tools from all their servers together, so there are at most 20.
pub static ALL: LazyLock<[Entry; 20]> = LazyLock::new(|| {
    [
        Entry::of::<recall::Recall>(),
        Entry::of::<remember::Remember>(),
        Entry::of::<reading::GetMemory>(),
        Entry::of::<reading::ListMemories>(),
        Entry::of::<reading::GetOverview>(),
        Entry::of::<changing::UpdateMemory>(),
        Entry::of::<changing::LinkMemories>(),
        Entry::of::<changing::Forget>(),
        Entry::of::<changing::BatchMemories>(),
        Entry::of::<graph::ExploreEntities>(),
        Entry::of::<graph::SearchGraph>(),
        Entry::of::<scratchpad::Scratchpad>(),
        Entry::of::<reasoning::Think>(),
        Entry::of::<reasoning::SelectPath>(),
        Entry::of::<reasoning::Backtrack>(),
        Entry::of::<reasoning::ShowCurrentPath>(),
        Entry::of::<reasoning::GetUnexploredBranches>(),
        Entry::of::<knowledge::ListDomains>(),
        Entry::of::<knowledge::SearchKnowledge>(),
        Entry::of::<knowledge::ReadDocument>(),
    ]
});

pub fn named(name: &str) -> Option<&'static Entry> {
    ALL.iter().find(|entry| entry.definition.name == name)
}

/// Leave it out for the usual memory. runtime is this agent's own, if it also has the user's private one.
#[derive(Default, Deserialize, JsonSchema)]
struct Space(#[schemars(with = "String")] SpaceName);

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
struct Time(
    #[serde(deserialize_with = "input::local_time")]
    #[schemars(with = "String")]
    Option<LocalTime>,
);

/// A time to look back to, which may be a whole day.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
struct Past(
    #[serde(deserialize_with = "input::last_time")]
    #[schemars(with = "String")]
    Option<Timestamp>,
);

impl Past {
    fn instant(self) -> Option<Timestamp> {
        self.0
    }
}
