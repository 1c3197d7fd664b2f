//! Small domains are searched as one, since a search of each would spend its time on round trips.

use cairn_core::SpaceId;
use cairn_store::{Overview, Totals};

use super::{meaning, vector_index::LargeSpaces};

/// Spaces that take the same vector for a query, and together are no large one. Or else one space.
pub(super) struct Group {
    /// Of its first space, among those that were asked for.
    pub place: usize,
    pub spaces: Vec<SpaceId>,
    pub overview: Overview,
}

impl Group {
    /// `first` is the place of the first of these.
    pub fn all_of(
        spaces: impl IntoIterator<Item = (SpaceId, Overview)>,
        first: usize,
        large_spaces: &LargeSpaces,
    ) -> Vec<Self> {
        let mut groups: Vec<Self> = Vec::new();
        for (place, (space, overview)) in (first..).zip(spaces) {
            let takes_it = |Self { overview: held, .. }: &&mut Self| {
                let models = held.model.as_ref().zip(overview.model.as_ref());
                models.is_none_or(|(held, own)| held == own)
                    && held.frequent == overview.frequent
                    && !large_spaces.include(sum(held.totals, overview.totals))
            };
            match groups.iter_mut().find(takes_it) {
                Some(group) => group.add(space, overview),
                None => groups.push(Self { place, spaces: vec![space], overview }),
            }
        }
        groups
    }

    fn add(&mut self, space: SpaceId, new: Overview) {
        let all = &mut self.overview;
        all.centroid =
            meaning::pooled([(all.totals, &all.centroid), (new.totals, &new.centroid)].into_iter());
        all.totals = sum(all.totals, new.totals);
        all.model = all.model.take().or(new.model);
        all.languages.extend(new.languages);
        all.languages.sort();
        all.languages.dedup();
        all.reranks |= new.reranks;
        self.spaces.push(space);
    }
}

fn sum(a: Totals, b: Totals) -> Totals {
    Totals {
        last_passage: a.last_passage.saturating_add(b.last_passage),
        passages: a.passages.saturating_add(b.passages),
        terms: a.terms + b.terms,
        tokens: a.tokens + b.tokens,
    }
}
