use std::ops::Deref;

use serde_json::{Value, json};

use super::{Api, Person, id};

/// A hosted agent, with its application's credential.
pub struct Application {
    pub agent: String,
    pub credential: String,
    api: Api,
}

impl Application {
    pub async fn of(admin: &Api, name: &str) -> Self {
        let agent =
            id(&admin.post("/v1/agents", json!({ "name": name, "hosted": true })).await.ok());
        let issued = admin.post(&format!("/v1/agents/{agent}/credentials"), Value::Null).await.ok();
        Self { agent, credential: id(&issued), api: admin.as_issued(&issued) }
    }

    pub async fn for_subject(&self, name: &str) -> Api {
        self.as_issued(&self.post("/v1/runs", json!({ "subject": name })).await.ok())
    }

    pub async fn for_member(&self, member: &Person) -> Api {
        self.as_issued(&self.post("/v1/runs", json!({ "member": member.email })).await.ok())
    }

    pub fn grantee(&self) -> String {
        format!("agents/{}", self.agent)
    }

    pub fn path(&self) -> String {
        format!("/v1/agents/{}", self.agent)
    }
}

impl Deref for Application {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}
