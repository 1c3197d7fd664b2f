use cairn_core::{Result, recall::Signal};
use cairn_inference::Languages;
use cairn_store::{PassageKey, SpaceTx};
use cairn_text::cues;
use chrono::TimeDelta;
use foldhash::{HashSet, HashSetExt};

use super::{meaning::Nearness, narrowing::few_passages, query::Query, words::Matches};

/// Passages read for each period or phrase that the query names.
const PER_PERIOD: i64 = 1000;
/// In a large space a period holds too many to list, and the other channels have to find them.
const PER_PERIOD_IF_LARGE: i64 = 150;
const PER_PHRASE: usize = 200;
/// Measuring so many passages one by one takes about as long as asking a large space's vector index.
const FEW: usize = 5000;
/// Things are often written down some days after they happen.
pub(super) const DAYS_TO_TELL: f32 = 5.0;

/// What the indexes say of each passage, before any is read.
#[derive(Clone)]
pub(super) struct Channels {
    pub words: Matches,
    pub meaning: Nearness,
    pub during: HashSet<PassageKey>,
    pub with_phrase: HashSet<PassageKey>,
    /// In a large space, the few passages to which the filter has narrowed the search.
    pub among: Option<Vec<PassageKey>>,
    /// The best score by words in any space, where several are searched.
    pub best_words: Option<f32>,
    /// The languages that the embedder knows.
    pub understood: Languages,
}

impl Channels {
    /// Everything but meaning, which has to wait for the model.
    pub async fn look_up(
        tx: &mut SpaceTx,
        query: &Query,
        languages: &[String],
        large: bool,
        understood: Languages,
    ) -> Result<Self> {
        let per_period = if large { PER_PERIOD_IF_LARGE } else { PER_PERIOD };
        let words = Matches::look_up(tx, query, languages).await?;
        let (mut during, mut with_phrase) = (HashSet::new(), HashSet::new());
        for window in query.windows.iter().filter(|_| query.uses(Signal::Time)) {
            let told_by = window.until + TimeDelta::days(DAYS_TO_TELL as i64);
            during.extend(tx.passages_during(window.from, told_by, per_period).await?);
        }
        for phrase in query.phrases.iter().filter(|_| query.uses(Signal::Phrase)) {
            let possible: Vec<PassageKey> = words.holding_all(phrase).take(PER_PHRASE).collect();
            for shown in tx.shown(&possible, &query.scope, None).await? {
                if shown
                    .title
                    .iter()
                    .chain([&shown.text])
                    .any(|text| cues::wording(text).contains(phrase))
                {
                    with_phrase.insert(shown.passage);
                }
            }
        }
        Ok(Self {
            words,
            meaning: Nearness::default(),
            during,
            with_phrase,
            among: if large { few_passages(tx, &query.scope, FEW).await? } else { None },
            best_words: None,
            understood,
        })
    }
}
