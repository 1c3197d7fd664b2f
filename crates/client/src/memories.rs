use cairn_core::{
    MemoryId, Page, PageRequest,
    directory::Me,
    memory::{Forgotten, Indexing, Memory, MemoryPatch, NewMemory, Updated},
    recall::{Recall, RecallRequest},
    workspace::{Workspace, WorkspaceMove, WorkspaceMoved},
};
use reqwest::Method;
use serde_json::json;

use crate::{Client, Error, wire::List};

impl Client {
    pub async fn me(&self) -> Result<Me, Error> {
        self.send(self.request(Method::GET, "/v1/me")).await
    }

    /// Under the key of a memory that the person has reviewed, an agent gets that memory back unchanged.
    pub async fn store(&self, memory: &NewMemory) -> Result<Memory, Error> {
        self.send_in_space(self.write("/v1/memories").json(memory)).await
    }

    pub async fn store_batch(&self, items: &[NewMemory]) -> Result<Vec<Memory>, Error> {
        let stored: List<Memory> = self
            .send_in_space(self.write("/v1/memories/batch").json(&json!({ "items": items })))
            .await?;
        Ok(stored.items)
    }

    pub async fn get(&self, id: MemoryId) -> Result<Memory, Error> {
        self.send_in_space(self.request(Method::GET, &format!("/v1/memories/{id}"))).await
    }

    pub async fn get_by_key(
        &self,
        key: &str,
        workspace: Option<&str>,
    ) -> Result<Option<Memory>, Error> {
        let request = self.request(Method::GET, "/v1/memories/by-key");
        match self
            .send_in_space(request.query(&[("key", Some(key)), ("workspace", workspace)]))
            .await
        {
            Err(Error::Refused(problem)) if problem.code == "not_found" => Ok(None),
            found => found.map(Some),
        }
    }

    pub async fn list(&self, page: &PageRequest) -> Result<Page<Memory>, Error> {
        self.send_in_space(self.request(Method::GET, "/v1/memories").query(page)).await
    }

    /// `conditions` are parameters of `GET /v1/memories`, such as `("kind", "fix")`.
    pub async fn list_where(
        &self,
        conditions: &[(&str, &str)],
        page: &PageRequest,
    ) -> Result<Page<Memory>, Error> {
        self.send_in_space(self.request(Method::GET, "/v1/memories").query(conditions).query(page))
            .await
    }

    pub async fn update(&self, id: MemoryId, patch: &MemoryPatch) -> Result<Updated, Error> {
        self.send_in_space(self.keyed(Method::PATCH, &format!("/v1/memories/{id}")).json(patch))
            .await
    }

    pub async fn forget(&self, id: MemoryId) -> Result<Forgotten, Error> {
        self.send_in_space(self.keyed(Method::DELETE, &format!("/v1/memories/{id}"))).await
    }

    /// For good.
    pub async fn erase(&self, id: MemoryId) -> Result<Forgotten, Error> {
        self.send_in_space(self.keyed(Method::DELETE, &format!("/v1/memories/{id}?erase=true")))
            .await
    }

    pub async fn restore(&self, id: MemoryId) -> Result<Memory, Error> {
        self.send_in_space(self.write(&format!("/v1/memories/{id}/restore"))).await
    }

    pub async fn recall(&self, request: &RecallRequest) -> Result<Recall, Error> {
        self.send_in_space(self.request(Method::POST, "/v1/recall").json(request)).await
    }

    /// The most recently used first.
    pub async fn workspaces(&self, page: &PageRequest) -> Result<Page<Workspace>, Error> {
        self.send_in_space(self.request(Method::GET, "/v1/workspaces").query(page)).await
    }

    pub async fn rename_workspace(&self, moved: &WorkspaceMove) -> Result<WorkspaceMoved, Error> {
        self.send_in_space(self.write("/v1/workspaces/rename").json(moved)).await
    }

    pub async fn merge_workspace(&self, moved: &WorkspaceMove) -> Result<WorkspaceMoved, Error> {
        self.send_in_space(self.write("/v1/workspaces/merge").json(moved)).await
    }

    pub async fn indexing(&self) -> Result<Indexing, Error> {
        self.send(self.request(Method::GET, "/v1/indexing")).await
    }
}
