//! Finds the passages that a narrow filter may let through, without reading a large space whole.

use cairn_core::Result;
use cairn_store::{PassageKey, Scope, SpaceTx};

use crate::space::facets;

/// `None` unless some condition has an index, and fewer than `most` memories meet it.
pub(super) async fn few_passages(
    tx: &mut SpaceTx,
    scope: &Scope,
    most: usize,
) -> Result<Option<Vec<PassageKey>>> {
    // The indexes are of memories as they are now.
    if scope.moment.as_of.is_some() {
        return Ok(None);
    }
    match holders(tx, &facets::needed_by(&scope.filter)?, most).await? {
        Some(holders) => tx.passages_beside(&holders).await.map(Some),
        None => tx.passages_if_few(&scope.filter, most).await,
    }
}

/// A passage of each memory that has or had one of a list's facets, for the list that gives fewest.
async fn holders(
    tx: &mut SpaceTx,
    needed: &[Vec<String>],
    most: usize,
) -> Result<Option<Vec<PassageKey>>> {
    if needed.is_empty() || tx.awaits_reindexing().await? {
        return Ok(None);
    }
    let terms = Vec::from_iter(needed.iter().flatten().map(String::as_str));
    let lists = tx.postings(&terms, most).await?;
    let of_list = |any: &Vec<String>| {
        let mut all = Vec::new();
        for list in lists.iter().filter(|list| any.contains(&list.term)) {
            let is_whole = (list.passages as usize..most).contains(&list.ids.len());
            all.extend(is_whole.then_some(&list.ids)?);
        }
        Some(all)
    };
    Ok(needed.iter().filter_map(of_list).min_by_key(Vec::len))
}
