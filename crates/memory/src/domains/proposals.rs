//! The one way that private text reaches a domain: its owner proposes a copy, and an editor accepts.

use cairn_core::{
    Caller, Error, Page, PageRequest, ProposalId, Result, SpaceId,
    audit::NewEvent,
    domain::{DomainView, NewDocument},
    input, limits,
    memory::NewMemory,
    review::{Decision, DomainProposal, DomainVerdict, NewDomainProposal, WaitingProposals},
    webhook::Notice,
};
use cairn_policy::Action;
use serde_json::json;

use super::service::Domains;
use crate::space::Access;

const TITLE_WORDS: usize = 10;

impl Domains {
    /// Only the title, the text and the observations are copied, with the workspace that is named.
    pub async fn propose_to_domain(
        &self,
        caller: &Caller,
        slug: &str,
        new: NewDomainProposal,
    ) -> Result<DomainProposal> {
        if let Some(earlier) = self.organizations.earlier_reply(caller).await? {
            return Ok(earlier);
        }
        let own = self.spaces.read(caller, Access::usual(Action::Review), async |tx| {
            tx.unforgotten(new.memory_id).await
        });
        let memory = own.await?.ok_or(Error::NotFound("memory"))?;
        memory.check_revision(new.revision)?;
        let opening = || {
            let words: Vec<&str> = memory.text.split_whitespace().take(TITLE_WORDS).collect();
            words.join(" ").chars().take(limits::TITLE_CHARS).collect()
        };
        let title = new.title.or_else(|| memory.title.clone()).unwrap_or_else(opening);
        let title = input::title(Some(title))?.unwrap_or_default();
        let text = input::text("text", &memory.text_with_observations(), limits::TEXT_BYTES)?;
        let workspace = input::optional_line("workspace", new.workspace, limits::KEY_CHARS)?;

        self.spaces
            .write(caller, Access::domain(slug, Action::Read).without_lock(), async |space| {
                let tx = &mut *space.tx;
                let proposal = tx
                    .insert_domain_proposal(
                        memory.id,
                        &title,
                        &text,
                        workspace.as_deref(),
                        limits::WAITING_PROPOSALS,
                    )
                    .await?;
                let too_many = format!(
                    "{} of your proposals to this domain are waiting",
                    limits::WAITING_PROPOSALS
                );
                let proposal =
                    proposal.ok_or_else(|| Error::conflict("too_many_proposals", too_many))?;
                let event =
                    NewEvent::new("document.propose").in_space(tx.space()).on(proposal.id.0);
                tx.record(event);
                tx.announce(Notice::Proposal { proposal_id: proposal.id }).await?;
                Ok(proposal)
            })
            .await
    }

    /// An editor sees all that wait, and anyone else their own.
    pub async fn domain_proposals(
        &self,
        caller: &Caller,
        slug: &str,
        page: &PageRequest,
    ) -> Result<Page<DomainProposal>> {
        self.spaces
            .read(caller, Access::domain(slug, Action::Read), async |tx| {
                self.organizations.require(caller, Action::Read)?;
                let own = !self.spaces.allows_here(tx, Action::Write)?;
                let proposals = tx.domain_proposals(own, page.cursor()?, page.limit()? + 1).await?;
                Ok(Page::new(proposals, page.limit()?, |proposal| proposal.id.to_string()))
            })
            .await
    }

    /// In the domains that the person edits.
    pub async fn waiting_proposals(&self, caller: &Caller) -> Result<Vec<WaitingProposals>> {
        self.organizations.require(caller, Action::Read)?;
        let counts = self.waiting_for_member(caller).await?;
        let counted = |view: DomainView| {
            let &(_, waiting) = counts.iter().find(|(id, _)| *id == view.domain.id)?;
            Some(WaitingProposals { domain: view.domain.slug, name: view.domain.name, waiting })
        };
        Ok(self.domains(caller, None).await?.into_iter().filter_map(counted).collect())
    }

    /// Cairn counts them itself, since the caller may be an agent that cannot see them.
    pub(crate) async fn waiting_for_member(&self, caller: &Caller) -> Result<Vec<(SpaceId, i64)>> {
        let member = caller.require_member()?.member;
        self.organizations
            .read(&Caller::cairn(caller.org), None, async |tx| {
                tx.proposals_waiting_for(member).await
            })
            .await
    }

    pub async fn decide_domain_proposal(
        &self,
        caller: &Caller,
        slug: &str,
        id: ProposalId,
        verdict: DomainVerdict,
    ) -> Result<DomainProposal> {
        let DomainVerdict { decision, pinned, workspace } = verdict;
        self.spaces
            .write(caller, Access::domain(slug, Action::Write), async |space| {
                let proposal = space
                    .tx
                    .waiting_domain_proposal(id)
                    .await?
                    .ok_or(Error::NotFound("proposal"))?;
                let mut document_id = None;
                if let (Decision::Approve, Some(title), Some(text)) =
                    (decision, proposal.title, proposal.text)
                {
                    let workspace = workspace.unwrap_or(proposal.workspace);
                    let document = NewMemory::from(NewDocument {
                        title,
                        text,
                        workspace,
                        pinned,
                        ..NewDocument::default()
                    })
                    .written_by(space.author)?;
                    document_id = Some(document.id);
                    space.add_drafts(vec![document]).await?;
                }
                let decided = space.tx.decide_domain_proposal(id, document_id).await?;
                let event =
                    space.event("proposal.decide").on(id.0).with(json!({ "decision": decision }));
                space.tx.record(event);
                Ok(decided)
            })
            .await
    }

    pub async fn retract_domain_proposal(
        &self,
        caller: &Caller,
        slug: &str,
        id: ProposalId,
    ) -> Result<()> {
        self.spaces
            .write(caller, Access::domain(slug, Action::Read).without_lock(), async |space| {
                let tx = &mut *space.tx;
                self.organizations.require(caller, Action::Write)?;
                if !tx.retract_domain_proposal(id).await? {
                    return Err(Error::NotFound("proposal"));
                }
                let event = NewEvent::new("proposal.retract").in_space(tx.space()).on(id.0);
                tx.record(event);
                Ok(())
            })
            .await
    }
}
