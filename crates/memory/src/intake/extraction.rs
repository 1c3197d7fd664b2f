//! The job that turns a conversation into unreviewed memories: its agent's notes first, and then
//! what a language model or the rules find besides.

use std::collections::HashSet;

use cairn_core::{
    MemoryId, Result, SourceId,
    memory::{Memory, NewMemory, Reason},
    review::{Proposal, ProposalKind},
    source::{Message, Source, SourceState, Speaker},
};
use cairn_store::SpaceTx;
use cairn_text::{
    code,
    facts::{self, Note, Reach},
};

use super::{conversations::Conversations, transcripts::unseal};
use crate::{
    lifecycle::fold,
    space::{Background, Writing, off_thread},
};

const MOST_FACTS: usize = 200;
/// An agent that has written a note within so many turns is taken to be listening. A correction that
/// it then passes over is seldom worth keeping.
const RECENT_TURNS: i64 = 50;
const ECHOES_LOOKED_FOR: i64 = 300;
const ECHO_CHARS: i32 = 700;

struct Fact {
    new: NewMemory,
    reason: Reason,
    replaces: Vec<MemoryId>,
    /// The reviewed memory that a remark only says again, with talk around it.
    echoes: Option<Memory>,
}

impl Conversations {
    pub(crate) async fn extract(&self, space: &Background, id: SourceId) -> Result<()> {
        let read = space.read(async |tx| {
            let source = tx.source(id).await?.filter(|source| source.state == SourceState::Pending);
            let Some(source) = source else { return Ok(None) };
            let heard = tx.heard(id).await?;
            let mut messages = unseal(&self.keyring, tx, id).await?.unwrap_or_default();
            let read_before =
                heard.unread.map(|unread| messages.len().saturating_sub(unread as usize));
            messages.drain(..read_before.unwrap_or(0));
            let takes_notes =
                tx.capture_policy().await?.notes && tx.capture_preferences().await?.notes;
            let is_listening = takes_notes && tx.has_recent_notes(RECENT_TURNS).await?;
            let (given, reviewed) = (tx.given_before(id).await?, reviewed(tx, &source).await?);
            Ok(Some((messages, heard, takes_notes, is_listening, given, reviewed)))
        });
        let Some((messages, heard, takes_notes, is_listening, given, reviewed)) = read.await?
        else {
            return Ok(());
        };

        let (mut notes, is_asked_for, messages) =
            off_thread(move || Ok((notes_in(&messages), asks_to_remember(&messages), messages)))
                .await?;
        notes.truncate(if takes_notes { MOST_FACTS } else { 0 });
        let reach =
            if is_listening || !notes.is_empty() { Reach::Rules } else { Reach::Corrections };
        let others =
            self.models.assistant(space.org()).facts_in_conversation(messages, reach).await?;
        let note_count = notes.len() as i16;
        let facts = off_thread(move || Ok(news(notes, others, &given, &reviewed))).await?;

        space
            .write(async |space| {
                let now = space.tx.source(id).await?;
                let Some(source) = now.filter(|now| now.state == SourceState::Pending) else {
                    return Ok(());
                };
                // It has grown meanwhile, which queued a job for all that waits.
                if space.tx.heard(id).await? != heard {
                    return Ok(());
                }
                space.tx.settle_source(id, SourceState::Extracted, note_count).await?;
                let stored = store(space, &source, facts).await?;
                // Any other source was handed in on purpose.
                if source.kind == "turn" && !is_asked_for && !stored.is_empty() {
                    space.tx.let_fade(&stored).await?;
                }
                Ok(())
            })
            .await
    }
}

async fn reviewed(tx: &mut SpaceTx, source: &Source) -> Result<Vec<Memory>> {
    let found = tx.for_bootstrap(source.workspace.as_deref(), &[], ECHOES_LOOKED_FOR).await?;
    tx.openings(&found.iter().map(|memory| memory.id).collect::<Vec<_>>(), ECHO_CHARS).await
}

fn notes_in(messages: &[Message]) -> Vec<Note> {
    let replies = messages.iter().filter(|message| message.role == Speaker::Assistant);
    replies.flat_map(|reply| facts::notes_in(&reply.text)).collect()
}

fn asks_to_remember(messages: &[Message]) -> bool {
    messages
        .iter()
        .any(|message| message.role == Speaker::User && facts::asks_to_remember(&message.text))
}

/// Each fact once.
fn news(
    notes: Vec<Note>,
    mut others: Vec<NewMemory>,
    given: &[MemoryId],
    reviewed: &[Memory],
) -> Vec<Fact> {
    others.truncate(MOST_FACTS);
    others.retain(|fact| !notes.iter().any(|note| facts::overlap(&note.text, &fact.text)));
    let noted = notes.into_iter().map(|Note { text, replaces }| {
        let numbered = |number: &usize| given.get(number.checked_sub(1)?).copied();
        let replaces: Vec<MemoryId> = replaces.iter().filter_map(numbered).collect();
        let new =
            NewMemory { kind: Some(facts::kind_of(&text).into()), ..NewMemory::from_text(text) };
        Fact { new, reason: Reason::Noted, replaces, echoes: None }
    });
    let extracted = others.into_iter().map(|new| {
        let echoes = reviewed.iter().find(|kept| facts::echoes(&new.text, &kept.text)).cloned();
        Fact { new, reason: Reason::Extracted, replaces: Vec::new(), echoes }
    });
    let mut seen = HashSet::new();
    noted.chain(extracted).filter(|fact| seen.insert(fact.new.text.clone())).collect()
}

async fn store(
    space: &mut Writing<'_>,
    source: &Source,
    facts: Vec<Fact>,
) -> Result<Vec<MemoryId>> {
    let (mut memories, mut replacements, mut copies) = (Vec::new(), Vec::new(), Vec::new());
    for Fact { new, reason, replaces, echoes } in facts {
        let mut outdated =
            if replaces.is_empty() { Vec::new() } else { space.tx.openings(&replaces, 0).await? };
        outdated.retain(Memory::is_current);
        // It takes the place of the old one, so it holds wherever that did.
        let workspace = outdated.first().map_or(&source.workspace, |old| &old.workspace).clone();
        let observed_at = Some(source.utc_offset.local(source.observed_at));
        let commit = source.commit.clone().filter(|_| !code::named_in(&new.text).is_empty());
        let Ok(memory) =
            NewMemory { workspace, commit, observed_at, ..new }.written_by(space.author)
        else {
            continue;
        };
        replacements.extend(outdated.iter().map(|old| Proposal {
            rival_id: Some(memory.id),
            created_by_agent: source.created_by_agent,
            ..Proposal::new(ProposalKind::Conflict, old.id, space.author)
        }));
        let mut memory = Memory { source_id: Some(source.id), ..memory }.because(reason);
        if reason == Reason::Noted && source.created_by_agent.is_some() {
            (memory.created_by_member, memory.created_by_agent) =
                (source.created_by_member, source.created_by_agent);
        }
        copies.extend(echoes.map(|kept| (memory.id, kept)));
        memories.push(memory);
    }
    let ids = memories.iter().map(|memory| memory.id).collect();
    space.add_drafts(memories).await?;
    for proposal in replacements {
        space.tx.propose(&proposal).await?;
    }
    for (copy, kept) in copies {
        let (copy, now) = (space.memory(copy).await?, space.tx.memory(kept.id).await?);
        if let Some(kept) = now.filter(|now| now.revision == kept.revision && copy.is_current()) {
            space.next_change().await?;
            fold(space, &copy, &kept).await?;
        }
    }
    Ok(ids)
}
