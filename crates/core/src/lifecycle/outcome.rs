//! What follows when two memories say the same, or the opposite.

use serde_json::json;

use crate::{
    memory::{Memory, Reason, Review, Status},
    text_enum::text_enum,
};

text_enum! {
    /// How a later statement stands to an earlier one.
    Relation {
        Duplicate = "duplicate",
        /// The same in other words, by the judge's reading.
        Rewording = "rewording",
        Contradiction = "contradiction",
        PossibleContradiction = "possible_contradiction",
        Similar = "similar",
        Compatible = "compatible",
    }
}

#[derive(Debug, PartialEq)]
pub enum Outcome<'a> {
    Close {
        loser: &'a Memory,
        survivor: &'a Memory,
        reason: Reason,
    },
    Reject {
        copy: &'a Memory,
        of: &'a Memory,
    },
    /// Put them to the person.
    Ask,
    /// Ask whether it holds in every repository.
    Offer,
    /// Show them together in the review queue.
    Group,
    Leave,
}

impl Relation {
    pub fn outcome<'a>(self, older: &'a Memory, newer: &'a Memory) -> Outcome<'a> {
        if older.metadata_disagrees_with(&newer.metadata) {
            return Outcome::Leave;
        }
        let outcome = self.by_the_rules(older, newer);
        match outcome {
            // A person has taken back this very outcome.
            Outcome::Close { loser: changed, survivor: other, .. }
            | Outcome::Reject { copy: changed, of: other }
                if changed.was_put_back_after(other) =>
            {
                Outcome::Leave
            }
            outcome => outcome,
        }
    }

    fn by_the_rules<'a>(self, older: &'a Memory, newer: &'a Memory) -> Outcome<'a> {
        for (copy, of) in [(newer, older), (older, newer)] {
            let captured_again =
                copy.is_current() && !copy.is_settled() && copy.created_at > of.updated_at;
            let is_rejected_here = of.review == Review::Rejected && of.workspace == copy.workspace;
            if self <= Self::Rewording && is_rejected_here && captured_again {
                return Outcome::Reject { copy, of };
            }
        }
        if !older.is_current() || !newer.is_current() {
            return Outcome::Leave;
        }
        let close = |loser, survivor, reason| Outcome::Close { loser, survivor, reason };
        let own_statement = newer.review == Review::Reviewed
            && newer.created_by_member.is_some()
            && newer.created_by_agent.is_none();
        let older_may_close =
            !older.is_settled() || (own_statement && older.status != Status::Canonical);
        let is_in_two = older.workspace.is_some()
            && newer.workspace.is_some()
            && older.workspace != newer.workspace;
        // A wording that a person has settled stays. Otherwise the newer does, if it applies as widely.
        let keeps_newer = !older.is_settled() && (newer.is_settled() || holds_all_of(newer, older));
        let (kept, copy) = if keeps_newer { (newer, older) } else { (older, newer) };
        match self {
            Self::Rewording if is_in_two => Outcome::Offer,
            Self::Rewording if copy.status != Status::Canonical && holds_all_of(kept, copy) => {
                close(copy, kept, Reason::Duplicate)
            }
            Self::Duplicate if older_may_close && holds_all_of(newer, older) => {
                close(older, newer, Reason::Duplicate)
            }
            Self::Duplicate
                if older.is_settled() && !newer.is_settled() && holds_all_of(older, newer) =>
            {
                close(newer, older, Reason::Duplicate)
            }
            Self::Contradiction if older_may_close => close(older, newer, Reason::Contradicted),
            // One repository may well depart from a general note, which only matters once that is reviewed.
            Self::PossibleContradiction
                if older.workspace != newer.workspace && !older.is_settled() =>
            {
                Outcome::Leave
            }
            Self::Contradiction | Self::PossibleContradiction => Outcome::Ask,
            Self::Duplicate | Self::Rewording | Self::Similar
                if !older.is_settled() && !newer.is_settled() =>
            {
                Outcome::Group
            }
            _ => Outcome::Leave,
        }
    }
}

/// Nothing that a filter or a search could have found the copy by is lost with it. Only a kind
/// that Cairn guessed, or that an agent chose for what a person has settled, does not count.
fn holds_all_of(survivor: &Memory, copy: &Memory) -> bool {
    let kind_yields = copy.source_id.is_some() || (survivor.is_settled() && !copy.is_settled());
    (copy.kind == survivor.kind || copy.kind == "semantic" || kind_yields)
        && (survivor.workspace.is_none() || survivor.workspace == copy.workspace)
        && (copy.title.is_none() || copy.title == survivor.title)
        && copy.tags.iter().all(|tag| survivor.tags.contains(tag))
        && (copy.metadata == json!({}) || copy.metadata == survivor.metadata)
}
