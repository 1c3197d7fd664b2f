use cairn_core::{
    MemoryId, Page, PageRequest, ProposalId,
    domain::{Document, DomainView, NewDocument, NewDomain, NewFeedback},
    recall::{Recall, RecallRequest},
    review::{DomainProposal, DomainVerdict, NewDomainProposal, WaitingProposals},
};
use reqwest::Method;
use serde::de::IgnoredAny;

use crate::{Client, Error, transport::segment, wire::List};

impl Client {
    pub async fn domains(&self) -> Result<Vec<DomainView>, Error> {
        let all: List<DomainView> = self.send(self.request(Method::GET, "/v1/domains")).await?;
        Ok(all.items)
    }

    pub async fn create_domain(&self, new: &NewDomain) -> Result<DomainView, Error> {
        self.send(self.write("/v1/domains").json(new)).await
    }

    pub async fn add_document(&self, domain: &str, new: &NewDocument) -> Result<Document, Error> {
        self.send(self.write(&format!("/v1/domains/{}/documents", segment(domain))).json(new)).await
    }

    pub async fn document(&self, domain: &str, id: MemoryId) -> Result<Document, Error> {
        self.send(
            self.request(Method::GET, &format!("/v1/domains/{}/documents/{id}", segment(domain))),
        )
        .await
    }

    /// The document at a path, or behind a link in the document `linked_from`.
    pub async fn read_page(
        &self,
        domain: &str,
        path: &str,
        linked_from: Option<MemoryId>,
    ) -> Result<Document, Error> {
        let request = self.request(Method::GET, &format!("/v1/domains/{}/page", segment(domain)));
        self.send(request.query(&[("path", path)]).query(&[("from", linked_from)])).await
    }

    /// Tells its editors that a document is wrong or outdated.
    pub async fn report_document(
        &self,
        domain: &str,
        id: MemoryId,
        report: &NewFeedback,
    ) -> Result<(), Error> {
        let path = format!("/v1/domains/{}/documents/{id}/feedback", segment(domain));
        self.send::<IgnoredAny>(self.write(&path).json(report)).await.map(drop)
    }

    pub async fn propose(
        &self,
        domain: &str,
        new: &NewDomainProposal,
    ) -> Result<DomainProposal, Error> {
        self.send(self.write(&format!("/v1/domains/{}/proposals", segment(domain))).json(new)).await
    }

    pub async fn retract_proposal(&self, domain: &str, id: ProposalId) -> Result<(), Error> {
        self.send(
            self.request(
                Method::DELETE,
                &format!("/v1/domains/{}/proposals/{id}", segment(domain)),
            ),
        )
        .await
    }

    /// In the domains that the caller edits.
    pub async fn waiting_proposals(&self) -> Result<Vec<WaitingProposals>, Error> {
        let all: List<WaitingProposals> =
            self.send(self.request(Method::GET, "/v1/proposals")).await?;
        Ok(all.items)
    }

    pub async fn proposals(
        &self,
        domain: &str,
        page: &PageRequest,
    ) -> Result<Page<DomainProposal>, Error> {
        self.send(
            self.request(Method::GET, &format!("/v1/domains/{}/proposals", segment(domain)))
                .query(page),
        )
        .await
    }

    pub async fn decide_proposal(
        &self,
        domain: &str,
        id: ProposalId,
        verdict: &DomainVerdict,
    ) -> Result<DomainProposal, Error> {
        self.send(
            self.write(&format!("/v1/domains/{}/proposals/{id}/review", segment(domain)))
                .json(verdict),
        )
        .await
    }

    /// Searches one domain, or all that the caller may read.
    pub async fn search_knowledge(
        &self,
        domain: Option<&str>,
        request: &RecallRequest,
    ) -> Result<Recall, Error> {
        let path = domain.map_or("/v1/knowledge/search".into(), |slug| {
            format!("/v1/domains/{}/search", segment(slug))
        });
        self.send(self.request(Method::POST, &path).json(request)).await
    }
}
