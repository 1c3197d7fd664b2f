//! The review queue, one key for each decision.

use std::collections::HashSet;

use anyhow::Result;
use cairn_client::{
    Client,
    model::{
        ChangeId, PageRequest,
        review::{BulkVerdict, Decision, ProposalKind, QueueEntry},
    },
};
use console::{Key, Term, style};
use uuid::Uuid;

use super::memories::heading;
use crate::{
    account::is_interactive,
    output::{Output, counted, indented, note},
};

/// Without a terminal, or with `--json`, it only lists.
pub async fn run(client: &Client, output: Output) -> Result<()> {
    if output.json || !is_interactive() {
        let queue = client.review_queue(&PageRequest { limit: Some(200), cursor: None }).await?;
        return output.show(&queue, |queue| {
            let entries: Vec<String> = queue.items.iter().map(describe).collect();
            format!("{}\n{} to review.", entries.join("\n"), queue.total).trim_start().into()
        });
    }
    let (terminal, mut skipped, mut changes) =
        (Term::stderr(), HashSet::new(), Vec::<ChangeId>::new());
    // It is read anew each time, since one decision can settle others.
    while let Some((entry, left)) = next(client, &skipped).await? {
        note(format_args!(
            "\n{}\n{}",
            style(format!("{left} left")).for_stderr().bold(),
            describe(&entry)
        ));
        let edits =
            entry.proposal.as_ref().is_none_or(|proposal| proposal.kind != ProposalKind::Forget);
        note(format_args!(
            "[a]pprove  [r]eject  {}[s]kip  [u]ndo  [q]uit",
            if edits { "[e]dit  " } else { "" }
        ));
        let verdict = |decision, text| BulkVerdict {
            id: id_of(&entry),
            decision,
            revision: Some(entry.memory.revision),
            text,
        };
        let verdict = match terminal.read_key()? {
            Key::Char('a' | 'y') => verdict(Decision::Approve, None),
            Key::Char('r' | 'n') => verdict(Decision::Reject, None),
            Key::Char('e') if edits => {
                note("Approve it as, or leave empty to go back:");
                match terminal.read_line()? {
                    text if text.trim().is_empty() => continue,
                    text => verdict(Decision::Approve, Some(text)),
                }
            }
            Key::Char('s' | ' ') => {
                skipped.insert(id_of(&entry));
                continue;
            }
            Key::Char('u') => {
                if let Some(last) = changes.pop() {
                    client.undo(last).await?;
                }
                continue;
            }
            Key::Char('q') | Key::Escape | Key::CtrlC => break,
            _ => continue,
        };
        match client.review(&[verdict]).await {
            Err(error)
                if error.problem().is_some_and(|problem| [404, 409].contains(&problem.status)) =>
            {
                note("It changed meanwhile.")
            }
            changed => changes.push(changed?.change_id),
        }
    }
    note(format_args!("\nYou made {}.", counted(changes.len(), "decision", "decisions")));
    Ok(())
}

/// The first entry that was not skipped, and how many such there are.
async fn next(client: &Client, skipped: &HashSet<Uuid>) -> Result<Option<(QueueEntry, usize)>> {
    let mut page = PageRequest { limit: Some(skipped.len().min(199) as u32 + 1), cursor: None };
    loop {
        let queue = client.review_queue(&page).await?;
        let entry = queue.items.into_iter().find(|entry| !skipped.contains(&id_of(entry)));
        if entry.is_some() || queue.next_cursor.is_none() {
            return Ok(entry.map(|entry| (entry, queue.total.saturating_sub(skipped.len()).max(1))));
        }
        page.cursor = queue.next_cursor;
    }
}

fn id_of(entry: &QueueEntry) -> Uuid {
    entry.proposal.as_ref().map_or(entry.memory.id.0, |proposal| proposal.id.0)
}

/// All that approving would accept is shown.
fn describe(entry: &QueueEntry) -> String {
    let mut text =
        format!("{}\n{}", heading(&entry.memory), indented(&entry.memory.text_with_observations()));
    let Some(proposal) = &entry.proposal else { return text };
    match (&entry.rival, &proposal.patch) {
        (Some(rival), _) => text.extend([
            "This may be out of date. Approving replaces it with:\n",
            &indented(&rival.text),
        ]),
        (None, Some(patch)) => {
            text.push_str("An agent would change it:\n");
            let fields = serde_json::json!(patch);
            let is_cleared = |name: &str| ["title", "workspace", "thread"].contains(&name);
            for (name, value) in fields
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(name, value)| !value.is_null() || is_cleared(name))
            {
                text.push_str(&indented(&format!(
                    "{name}: {}",
                    value.as_str().map_or_else(|| value.to_string(), Into::into)
                )));
            }
        }
        (None, None) => text.push_str("An agent forgot this. Rejecting brings it back.\n"),
    }
    text
}
