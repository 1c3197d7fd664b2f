//! Reasoning traces. Any of a member's agents can take up one whose id it has.

use cairn_core::{
    Caller, Error, Page, PageRequest, Result, TraceId,
    directory::ToolGroup,
    erasure::{Erased, Erasure},
    reasoning::{NewThought, PathChoice, Standpoint, Trace},
    secrets::fields_with_secrets,
    space::SpaceName,
};
use cairn_policy::Action;
use cairn_store::SpaceTx;

use crate::space::{Access, ChangeSet, Derivation, Derived, Spaces, Writing};

pub enum Move {
    Think(NewThought),
    SelectPath(PathChoice),
    Backtrack,
}

/// Keeps the steps of reasoning.
pub struct Traces {
    spaces: Spaces,
}

impl Traces {
    pub(crate) fn new(spaces: Spaces) -> Self {
        Self { spaces }
    }

    /// Makes a move in a trace or, without an id, begins a trace with it.
    pub async fn reason(
        &self,
        caller: &Caller,
        space: &SpaceName,
        id: Option<TraceId>,
        step: Move,
    ) -> Result<Standpoint> {
        self.spaces
            .write(caller, traces_in(space, Action::Write), async |space| {
                let now = space.author.at;
                let mut trace = match id {
                    Some(id) => stored(space.tx, id).await?,
                    None => Trace::begun_by(space.author),
                };
                let before = trace.clone();
                let (redacted, advice) = match step {
                    Move::Think(thought) => {
                        (fields_with_secrets(&thought), trace.think(thought, now)?)
                    }
                    Move::SelectPath(choice) => {
                        (fields_with_secrets(&choice), trace.select_path(choice, now)?)
                    }
                    Move::Backtrack => (Vec::new(), trace.backtrack()),
                };
                let standpoint = Standpoint { redacted, ..trace.standpoint(advice)? };
                trace.updated_at = now;
                if id.is_some() {
                    space.tx.update_trace(&before, &trace).await?;
                } else {
                    space.tx.insert_trace(&trace).await?;
                    let event = space.event("trace.begin").on(trace.id.0);
                    space.tx.record(event);
                }
                if trace.bytes() > before.bytes() {
                    space.charge(trace.bytes() - before.bytes()).await?;
                }
                Ok(standpoint)
            })
            .await
    }

    /// Without an id, the caller's own that moved last.
    pub async fn reasoning_trace(
        &self,
        caller: &Caller,
        space: &SpaceName,
        id: Option<TraceId>,
    ) -> Result<Trace> {
        self.spaces
            .read(caller, traces_in(space, Action::Read), async |tx| {
                let id = match id {
                    Some(id) => id,
                    None => {
                        tx.latest_trace(caller.agent()).await?.ok_or(Error::NotFound("trace"))?
                    }
                };
                stored(tx, id).await
            })
            .await
    }

    /// Newest first. For the person alone.
    pub async fn reasoning_traces(
        &self,
        caller: &Caller,
        space: &SpaceName,
        page: &PageRequest,
    ) -> Result<Page<Trace>> {
        self.spaces
            .read(caller, traces_in(space, Action::Inspect), async |tx| {
                let traces = tx.traces(page.cursor()?, page.limit()? + 1).await?;
                Ok(Page::new(traces, page.limit()?, |trace| trace.id.to_string()))
            })
            .await
    }

    /// Its conclusion stays.
    pub async fn erase_trace(
        &self,
        caller: &Caller,
        space: &SpaceName,
        id: TraceId,
    ) -> Result<Erasure> {
        self.spaces
            .write(caller, Access::own(space, Action::Review), async |space| {
                stored(space.tx, id).await?;
                let receipt = space.erase(Erased::Trace, id.0).await?;
                Ok(receipt)
            })
            .await
    }
}

/// Notes in a trace the memory that concludes it.
pub(crate) struct Conclusions;

impl Derivation for Conclusions {
    fn follow<'a>(&self, space: &'a mut Writing<'_>, changes: &'a ChangeSet) -> Derived<'a> {
        Box::pin(async move {
            for memory in changes.new_memories() {
                if let Some(trace) = memory.trace_id.filter(|_| !changes.is_imported)
                    && !space.tx.conclude_trace(trace, memory.id).await?
                {
                    return Err(Error::NotFound("trace"));
                }
            }
            Ok(())
        })
    }
}

fn traces_in(space: &SpaceName, action: Action) -> Access<'_> {
    Access::own(space, action).through(ToolGroup::Reasoning)
}

async fn stored(tx: &mut SpaceTx, id: TraceId) -> Result<Trace> {
    tx.trace(id).await?.ok_or(Error::NotFound("trace"))
}
