//! Tags that mean the same are taken as one: by their spelling at once, and by a model later.
//!
//! No memory is changed by that. Lists and the `about` filter read through the merges.

use std::{cmp::Reverse, collections::HashMap, time::Duration};

use cairn_core::{
    Caller, Error, OrgId, Result, SpaceId, input, limits,
    memory::Memory,
    space::{Locator, SpaceName},
    tag::{Tag, TagCorrection},
};
use cairn_inference::local::DEFAULT_MODEL;
use cairn_policy::Action;
use cairn_store::{NewTag, SpaceTx, Task};
use cairn_text::{entities, language::Language, tags::spelling};

use crate::{Memories, workspaces};

const COUNTED_MEMORIES: i64 = 50_000;
const TAGS_PER_SPACE: i64 = 10_000;
/// Of the extracted tags that one job meets for the first time, the most frequent few are compared.
/// The others have their turn when they are used again, so that an import is not slowed.
const NEW_EXTRACTED_PER_JOB: usize = 12;
const COMPARED_PER_RUN: i64 = 256;
/// The least similarity for a merge. Just below it are opposites, such as frontend and backend.
const SAME_MEANING: f32 = 0.88;
/// How long a worker waits for the tag model to load, before it does other work.
const PATIENCE: Duration = Duration::from_secs(1);

impl Memories {
    /// The most used first.
    pub async fn tags(
        &self,
        caller: &Caller,
        space: &SpaceName,
        workspace: Option<String>,
        limit: Option<u32>,
    ) -> Result<Vec<Tag>> {
        let mut workspace = input::optional_line("workspace", workspace, limits::KEY_CHARS)?;
        let limit = input::within("limit", limit.unwrap_or(100), 1..=limits::PAGE_ITEMS)?;
        let mut tx = self.open(caller, Locator::Own(space), Action::Read).await?;
        workspaces::update_names(&mut tx, [&mut workspace]).await?;
        let mut merged: HashMap<String, Tag> = HashMap::new();
        for (name, uses, head) in tx.tag_uses(workspace.as_deref(), COUNTED_MEMORIES).await? {
            let first = || Tag { name: name.clone(), variants: Vec::new(), uses: 0 };
            let tag = merged.entry(head.unwrap_or_else(|| spelling(&name))).or_insert_with(first);
            tag.uses += uses;
            tag.variants.extend((name != tag.name).then_some(name));
        }
        let mut tags: Vec<Tag> = merged.into_values().collect();
        tags.sort_by(|a, b| (b.uses, &a.name).cmp(&(a.uses, &b.name)));
        tags.truncate(limit as usize);
        Ok(tags)
    }

    pub async fn correct_tag(
        &self,
        caller: &Caller,
        space: &SpaceName,
        correction: TagCorrection,
    ) -> Result<()> {
        let mut space = self.lock(caller, Locator::Own(space), Action::Review).await?;
        correct(&mut space.tx, correction).await?;
        let event = space.event(["tag.correct"; 2]);
        space.tx.record(event).await?;
        self.commit(space).await
    }

    /// The job. Returns whether work is left. Without a model, tags wait for the next such job.
    pub(crate) async fn merge_tags(&self, org: OrgId, space: SpaceId) -> Result<bool> {
        let mut tx = self.store.begin_in_space(org, space).await?;
        let by_embedder = self.embedder.model() == DEFAULT_MODEL;
        let needs_another = !by_embedder || !tx.has_only_english_tags().await?;
        let other = self.tag_model.as_ref().filter(|_| needs_another);
        if other.is_none() && !(by_embedder && self.embedder.is_ready()) {
            return Ok(false);
        }
        let model = other.map_or(DEFAULT_MODEL, |other| other.model());
        let names = tx.uncompared_tags(model, COMPARED_PER_RUN).await?;
        tx.commit().await?;
        if names.is_empty() {
            return Ok(false);
        }
        let words = names.iter().map(|name| name.replace(['-', '_'], " "));
        let vectors = match other {
            None => self.embedder.embed_passages(words.collect()).await,
            Some(other) => {
                let loading = other.clone();
                if tokio::time::timeout(
                    PATIENCE,
                    tokio::spawn(async move { loading.prepare().await }),
                )
                .await
                .is_err()
                {
                    return Ok(true);
                } else if !other.is_loaded() {
                    return Ok(false);
                }
                other.embed(words.map(in_both_cases).collect()).await
            }
        };
        let vectors = vectors.map_err(|error| Error::Unavailable(error.to_string()))?;

        let Some(mut space) = self.lock_as_cairn(org, space).await? else { return Ok(false) };
        for (name, vector) in names.iter().zip(vectors) {
            let means_the_same = |(head, similarity): &(String, f32)| {
                *similarity >= SAME_MEANING && !is_a_name(name) && !is_a_name(head)
            };
            if let Some((head, _)) =
                space.tx.place_tag(name, model, &vector).await?.into_iter().find(means_the_same)
            {
                space.tx.merge_tags(name, &head).await?;
            }
        }
        space.tx.commit().await?;
        Ok(names.len() as i64 == COMPARED_PER_RUN)
    }
}

/// The multilingual model heeds case, and knows German nouns only with their capitals.
fn in_both_cases(tag: String) -> String {
    let mut letters = tag.chars();
    let capital: String = letters.next().into_iter().flat_map(char::to_uppercase).collect();
    format!("{capital}{} {tag}", letters.as_str())
}

/// Models find all versions alike, and all databases.
fn is_a_name(tag: &str) -> bool {
    tag.contains(char::is_numeric) || entities::is_listed(tag)
}

/// Notes the tags of new memories, and queues their comparison. It needs the space locked.
pub(crate) async fn note(tx: &mut SpaceTx, memories: &[Memory]) -> Result<()> {
    let mut met: HashMap<&String, (bool, usize, &Memory)> = HashMap::new();
    for memory in memories {
        for tag in memory.tags.iter().chain(&memory.extracted_tags) {
            let (given, times, _) = met.entry(tag).or_insert((false, 0, memory));
            (*given, *times) = (*given || memory.tags.contains(tag), *times + 1);
        }
    }
    let mut new = tx.unknown_tags(&met.keys().copied().cloned().collect::<Vec<_>>()).await?;
    new.sort_by_key(|name| (Reverse((met[name].0, met[name].1)), name.clone()));
    new.truncate(new.iter().filter(|name| met[name].0).count() + NEW_EXTRACTED_PER_JOB);
    if new.is_empty() {
        return Ok(());
    }
    let described = |name: &String| {
        let english =
            [name, &met[name].2.text].iter().all(|text| Language::of(text) == Language::ENGLISH);
        new_tag(name, english)
    };
    tx.insert_tags(&new.iter().map(described).collect::<Vec<_>>(), TAGS_PER_SPACE).await?;
    tx.enqueue(&[Task::MergeTags]).await
}

pub(crate) async fn correct(tx: &mut SpaceTx, correction: TagCorrection) -> Result<()> {
    let checked =
        |field, tag: &str| input::line(field, tag, limits::TAG_CHARS).map(|tag| tag.to_lowercase());
    let name = checked("name", &correction.name)?;
    let same_as = correction.same_as.map(|other| checked("same_as", &other)).transpose()?;
    let rows: Vec<NewTag> = same_as.iter().chain([&name]).map(|name| new_tag(name, true)).collect();
    tx.insert_tags(&rows, TAGS_PER_SPACE * 2).await?;
    tx.correct_tag(&TagCorrection { name, same_as }).await
}

pub(crate) async fn add_synonyms(tx: &mut SpaceTx, tags: &mut Vec<String>) -> Result<()> {
    if !tags.is_empty() {
        let spellings: Vec<String> = tags.iter().map(|tag| spelling(tag)).collect();
        let synonyms = tx.synonyms(tags, &spellings).await?;
        tags.extend(synonyms);
    }
    Ok(())
}

fn new_tag(name: &str, english: bool) -> NewTag {
    NewTag { name: name.into(), spelling: spelling(name), english }
}
