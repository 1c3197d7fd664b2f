//! The one way that private text reaches a domain: its owner proposes a copy, and an editor accepts.

use cairn_core::{
    Caller, Error, Page, PageRequest, ProposalId, Result,
    audit::NewEvent,
    domain::NewDocument,
    input, limits,
    memory::NewMemory,
    review::{Decision, DomainProposal, NewDomainProposal},
    space::{Locator, SpaceName},
};
use cairn_policy::{Action, Resource};
use serde_json::json;

use crate::{Memories, index, off_thread};

const TITLE_WORDS: usize = 10;

impl Memories {
    /// Only the title, the text and the observations are copied.
    pub async fn propose_to_domain(
        &self,
        caller: &Caller,
        slug: &str,
        new: NewDomainProposal,
    ) -> Result<DomainProposal> {
        let mut own = self.open(caller, Locator::Own(&SpaceName::Private), Action::Review).await?;
        let memory = own.unforgotten(new.memory_id).await?.ok_or(Error::NotFound("memory"))?;
        own.commit().await?;
        memory.check_revision(new.revision)?;
        let opening = || {
            let words: Vec<&str> = memory.text.split_whitespace().take(TITLE_WORDS).collect();
            words.join(" ").chars().take(limits::TITLE_CHARS).collect()
        };
        let title = new.title.or_else(|| memory.title.clone()).unwrap_or_else(opening);
        let title = input::title(Some(title))?.unwrap_or_default();
        let text = input::text("text", &memory.text_with_observations(), limits::TEXT_BYTES)?;

        let mut tx = self.open(caller, Locator::Domain(slug), Action::Read).await?;
        let proposal =
            tx.insert_domain_proposal(memory.id, &title, &text, limits::WAITING_PROPOSALS).await?;
        let too_many =
            format!("{} of your proposals to this domain are waiting", limits::WAITING_PROPOSALS);
        let proposal = proposal.ok_or_else(|| Error::conflict("too_many_proposals", too_many))?;
        let event = NewEvent::new("document.propose").in_space(tx.space()).on(proposal.id.0);
        tx.record(event).await?;
        tx.commit().await?;
        Ok(proposal)
    }

    /// An editor sees all that wait, and anyone else their own.
    pub async fn domain_proposals(
        &self,
        caller: &Caller,
        slug: &str,
        page: &PageRequest,
    ) -> Result<Page<DomainProposal>> {
        let (mut tx, space) = self.enter(caller, Locator::Domain(slug)).await?;
        self.policy.require(caller, Action::Read, Resource::Space(&space))?;
        self.policy.require(caller, Action::Read, Resource::Organization)?;
        let own = !self.policy.allows(caller, Action::Write, &space)?;
        let proposals = tx.domain_proposals(own, page.cursor()?, page.limit()? + 1).await?;
        Ok(Page::new(proposals, page.limit()?, |proposal| proposal.id.to_string()))
    }

    pub async fn decide_domain_proposal(
        &self,
        caller: &Caller,
        slug: &str,
        id: ProposalId,
        decision: Decision,
    ) -> Result<DomainProposal> {
        let mut space = self.lock(caller, Locator::Domain(slug), Action::Write).await?;
        let proposal =
            space.tx.waiting_domain_proposal(id).await?.ok_or(Error::NotFound("proposal"))?;
        let mut document_id = None;
        if let (Decision::Approve, Some(title), Some(text)) =
            (decision, proposal.title, proposal.text)
        {
            let mut document = NewMemory::from(NewDocument { title, text, format: None })
                .written_by(space.author)?;
            document_id = Some(document.id);
            let (passages, document) =
                off_thread(move || Ok((index::prepare(&mut document), document))).await?;
            space.add(&mut [document], &passages).await?;
        }
        let decided = space.tx.decide_domain_proposal(id, document_id).await?;
        let event =
            space.event(["proposal.decide"; 2]).on(id.0).with(json!({ "decision": decision }));
        space.tx.record(event).await?;
        self.commit(space).await?;
        Ok(decided)
    }

    pub async fn retract_domain_proposal(
        &self,
        caller: &Caller,
        slug: &str,
        id: ProposalId,
    ) -> Result<()> {
        let mut tx = self.open(caller, Locator::Domain(slug), Action::Read).await?;
        self.policy.require(caller, Action::Write, Resource::Organization)?;
        if !tx.retract_domain_proposal(id).await? {
            return Err(Error::NotFound("proposal"));
        }
        let event = NewEvent::new("proposal.retract").in_space(tx.space()).on(id.0);
        tx.record(event).await?;
        tx.commit().await
    }
}
