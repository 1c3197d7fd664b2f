use cairn_core::{
    domain::DomainView,
    recall::{Recall, RecallRequest},
};
use reqwest::Method;

use crate::{Client, Error, transport::segment, wire::List};

impl Client {
    pub async fn domains(&self) -> Result<Vec<DomainView>, Error> {
        let all: List<DomainView> = self.send(self.request(Method::GET, "/v1/domains")).await?;
        Ok(all.items)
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
