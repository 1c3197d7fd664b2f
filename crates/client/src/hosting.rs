//! Hosted agents, for their admins, their applications and the members whom they serve.

use cairn_core::{
    AgentId, Page, PageRequest,
    directory::{Agent, IssuedCredential, NewAgent, NewRun},
    erasure::Erasure,
    hosting::{NewHostCredential, RuntimeMemory, Subject},
};
use reqwest::Method;
use serde_json::Value;

use crate::{Client, Error, runs::Whom, transport::segment, wire::List};

impl Client {
    pub async fn register_agent(&self, new: &NewAgent) -> Result<Agent, Error> {
        self.send(self.write("/v1/agents").json(new)).await
    }

    pub async fn issue_agent_credential(
        &self,
        agent: AgentId,
        new: &NewHostCredential,
    ) -> Result<IssuedCredential, Error> {
        self.send(self.write(&format!("/v1/agents/{agent}/credentials")).json(new)).await
    }

    pub async fn start_run(&self, new: &NewRun) -> Result<IssuedCredential, Error> {
        self.send_as_it_is(self.request(Method::POST, "/v1/runs").json(new)).await
    }

    pub async fn subjects(&self, page: &PageRequest) -> Result<Page<Subject>, Error> {
        self.send_as_it_is(self.request(Method::GET, "/v1/subjects").query(page)).await
    }

    /// One page. Pass its `next_offset` for the next.
    pub async fn export_subject(&self, subject: &str, offset: i64) -> Result<Value, Error> {
        let path = format!("/v1/subjects/{}/export?offset={offset}", segment(subject));
        self.send_as_it_is(self.request(Method::GET, &path)).await
    }

    pub async fn erase_subject(&self, subject: &str) -> Result<Erasure, Error> {
        self.runs.forget(&Whom::Subject(subject.into()));
        self.send_as_it_is(
            self.keyed(Method::DELETE, &format!("/v1/subjects/{}", segment(subject))),
        )
        .await
    }

    /// The agents that keep a memory of their own about the caller.
    pub async fn runtime_memory(&self) -> Result<Vec<RuntimeMemory>, Error> {
        let all: List<RuntimeMemory> =
            self.send(self.request(Method::GET, "/v1/runtime-memory")).await?;
        Ok(all.items)
    }

    pub async fn erase_runtime_memory(&self, agent: &str) -> Result<Erasure, Error> {
        self.send(self.keyed(Method::DELETE, &format!("/v1/runtime-memory/{}", segment(agent))))
            .await
    }
}
