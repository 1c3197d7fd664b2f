use cairn_core::{
    Page, PageRequest,
    graph::{Entity, PathSearch, Paths, Relation},
};
use reqwest::Method;

use crate::{Client, Error};

impl Client {
    /// The most mentioned first.
    pub async fn entities(&self, page: &PageRequest) -> Result<Page<Entity>, Error> {
        self.send_in_space(self.request(Method::GET, "/v1/graph/entities").query(page)).await
    }

    /// Those that hold now.
    pub async fn relations(&self, page: &PageRequest) -> Result<Page<Relation>, Error> {
        self.send_in_space(self.request(Method::GET, "/v1/graph/relations").query(page)).await
    }

    pub async fn search_graph(&self, search: &PathSearch) -> Result<Paths, Error> {
        self.send_in_space(self.request(Method::POST, "/v1/graph/search").json(search)).await
    }
}
