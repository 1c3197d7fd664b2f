use cairn_core::{
    MemoryId, ProposalId, Result,
    review::{DomainProposal, OfferState},
};

use crate::SpaceTx;

impl SpaceTx {
    /// In the caller's name. It replaces their waiting proposal of the same memory. Returns `None`
    /// if they have `most` others waiting.
    pub async fn insert_domain_proposal(
        &mut self,
        memory: MemoryId,
        title: &str,
        text: &str,
        most: i64,
    ) -> Result<Option<DomainProposal>> {
        let insert = self.query_as(
            "WITH replaced AS (
                 DELETE FROM domain_proposals WHERE org_id = $1 AND space_id = $2 AND member_id = caller_member()
                    AND memory_id = $4 AND state = 'waiting'
             )
             INSERT INTO domain_proposals (org_id, space_id, id, member_id, memory_id, title, text, state)
             SELECT $1, $2, $3, caller_member(), $4, $5, $6, 'waiting' WHERE $7 > (
                 SELECT count(*) FROM domain_proposals WHERE org_id = $1 AND space_id = $2
                    AND member_id = caller_member() AND memory_id <> $4 AND state = 'waiting')
             RETURNING *",
        );
        let insert =
            insert.bind(ProposalId::generate()).bind(memory).bind(title).bind(text).bind(most);
        Ok(insert.fetch_optional(self.connection()).await?)
    }

    /// Newest first: all that wait, or else the caller's own in any state.
    pub async fn domain_proposals(
        &mut self,
        own: bool,
        before: Option<ProposalId>,
        limit: u32,
    ) -> Result<Vec<DomainProposal>> {
        let page = self.query_as(
            "SELECT * FROM domain_proposals WHERE org_id = $1 AND space_id = $2 AND ($4::uuid IS NULL OR id < $4)
                AND CASE WHEN $3 THEN member_id = caller_member() ELSE state = 'waiting' END
             ORDER BY id DESC LIMIT $5",
        );
        Ok(page.bind(own).bind(before).bind(i64::from(limit)).fetch_all(self.connection()).await?)
    }

    pub async fn waiting_domain_proposal(
        &mut self,
        id: ProposalId,
    ) -> Result<Option<DomainProposal>> {
        let one = self.query_as(
            "SELECT * FROM domain_proposals WHERE org_id = $1 AND space_id = $2 AND id = $3 AND state = 'waiting' FOR UPDATE",
        );
        Ok(one.bind(id).fetch_optional(self.connection()).await?)
    }

    /// Accepted if it became a document, and declined otherwise. The copy goes either way.
    pub async fn decide_domain_proposal(
        &mut self,
        id: ProposalId,
        document: Option<MemoryId>,
    ) -> Result<DomainProposal> {
        let decide = self.query_as(
            "UPDATE domain_proposals SET state = $4, document_id = $5, title = NULL, text = NULL
             WHERE org_id = $1 AND space_id = $2 AND id = $3 RETURNING *",
        );
        let state = document.map_or(OfferState::Declined, |_| OfferState::Accepted);
        Ok(decide.bind(id).bind(state).bind(document).fetch_one(self.connection()).await?)
    }

    /// Returns whether the caller had such a proposal waiting.
    pub async fn retract_domain_proposal(&mut self, id: ProposalId) -> Result<bool> {
        let retract = self.query(
            "DELETE FROM domain_proposals WHERE org_id = $1 AND space_id = $2 AND id = $3
                AND member_id = caller_member() AND state = 'waiting'",
        );
        Ok(retract.bind(id).execute(self.connection()).await?.rows_affected() == 1)
    }
}
