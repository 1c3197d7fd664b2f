//! What one agent keeps about a member or a subject, seen and erased as a whole.

use cairn_core::{
    Caller, Error, MemberId, Result, SpaceId,
    audit::NewEvent,
    erasure::{Erased, Erasure},
    hosting::{RuntimeMemory, Subject},
    input,
    space::SpaceName,
};
use cairn_policy::Action;
use cairn_store::Tx;
use serde_json::json;

use super::erasure::Eraser;
use crate::space::{Access, held};

impl Eraser {
    /// For each agent that keeps anything about the caller.
    pub async fn runtime_memory(&self, caller: &Caller) -> Result<Vec<RuntimeMemory>> {
        self.spaces
            .visit(caller, async |visit| {
                let agents =
                    visit.enter(Access::usual(Action::Inspect)).await?.agents_with_memory().await?;
                let mut all = Vec::new();
                for space in agents.into_iter().map(|agent| SpaceName::Runtime(Some(agent))) {
                    all.push(
                        visit
                            .enter(Access::own(&space, Action::Inspect))
                            .await?
                            .as_runtime_memory()
                            .await?,
                    );
                }
                Ok(all)
            })
            .await
    }

    pub async fn erase_runtime_memory(&self, caller: &Caller, agent: &str) -> Result<Erasure> {
        let receipt = self.organizations.change(caller, Action::Write, async |tx| {
            let space = tx.runtime_space(&input::name("agent", agent)?).await?;
            let space = space.ok_or(Error::NotFound("runtime memory"))?;
            ask_for(tx, Erased::Runtime, space, caller.member()).await
        });
        self.erase_space(receipt.await?).await
    }

    /// Their runs end. A later run under the same name is for a new subject, with no memory.
    pub async fn erase_subject(&self, caller: &Caller, name: &str) -> Result<Erasure> {
        let receipt = self.organizations.change(caller, Action::Host, async |tx| {
            let space = tx.subject_id(&Subject::checked_name(name)?).await?;
            ask_for(tx, Erased::Subject, space.ok_or(Error::NotFound("subject"))?, None).await
        });
        self.erase_space(receipt.await?).await
    }

    /// A small space goes at once, and a job empties a large one. It can be repeated.
    async fn erase_space(&self, receipt: Erasure) -> Result<Erasure> {
        let space = self.spaces.background(receipt.organization, SpaceId(receipt.target));
        let erased = space.write(async |space| {
            space.tx.allow_erasure().await?;
            space.erase_runtime_memory(&receipt).await
        });
        match erased.await {
            Ok(()) | Err(Error::NotFound(_)) => Ok(receipt),
            Err(error) => Err(error),
        }
    }
}

/// Records the request in its asker's name, unless a legal hold forbids it.
async fn ask_for(
    tx: &mut Tx,
    kind: Erased,
    space: SpaceId,
    owner: Option<MemberId>,
) -> Result<Erasure> {
    if tx.legal_hold().await?.covers(owner) {
        return Err(held());
    }
    let receipt = Erasure::new(tx.caller().org, kind, space.0, Some(space));
    let event =
        NewEvent::new(if kind == Erased::Subject { "subject.erase" } else { "runtime.erase" });
    tx.record(event.on(space.0).with(json!({ "erasure": receipt.id })));
    Ok(receipt)
}
