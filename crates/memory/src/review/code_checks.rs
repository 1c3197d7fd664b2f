//! What a laptop has found of the code that notes name. It can raise a question, and changes no note.

use cairn_core::{
    Caller, Error, Result,
    code::{CheckedNote, CodeReport, Doubt},
    input, limits,
    memory::Memory,
    review::{Proposal, ProposalKind},
};
use cairn_policy::Action;
use serde_json::json;

use super::service::Reviews;
use crate::space::{Access, Writing};

impl Reviews {
    pub async fn report_code(&self, caller: &Caller, report: CodeReport) -> Result<()> {
        let CodeReport { commit, branch, notes } = report;
        self.spaces
            .write(caller, Access::usual(Action::Write), async |space| {
                input::at_most("notes", &notes, limits::BATCH_ITEMS)?;
                let (seen, count) =
                    (Doubt { commit, branch, findings: Vec::new() }.checked()?, notes.len());
                for (index, note) in notes.into_iter().enumerate() {
                    take(space, note, &seen)
                        .await
                        .map_err(|error| error.within(format_args!("notes[{index}]")))?;
                }
                space.record(space.event("memory.check").with(json!({ "count": count })));
                Ok(())
            })
            .await
    }
}

async fn take(space: &mut Writing<'_>, note: CheckedNote, seen: &Doubt) -> Result<()> {
    let doubt = Doubt { findings: note.findings, ..seen.clone() }.checked()?;
    let is_as_checked = |memory: &Memory| {
        memory.revision == note.revision && memory.is_current() && memory.is_settled()
    };
    let Some(memory) = space.tx.memory(note.id).await?.filter(is_as_checked) else { return Ok(()) };
    if !doubt.findings.iter().all(|finding| memory.text.contains(&finding.name)) {
        return Err(Error::invalid("findings", "must name only what the note names"));
    }
    space.tx.drop_doubt(memory.id).await?;
    if !doubt.findings.is_empty() {
        let question = Proposal::new(ProposalKind::Stale, memory.id, space.author);
        space.tx.propose(&Proposal { doubt: Some(doubt), ..question }).await?;
    }
    Ok(())
}
