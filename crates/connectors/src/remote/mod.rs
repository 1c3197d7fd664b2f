//! Sources that the server fetches from. To add one, implement [`Connector`] and list it in [`KINDS`].

mod api;
mod notion;
mod seren_notes;

use std::{collections::HashMap, time::Duration};

use async_trait::async_trait;
use serde_json::Value;
use url::Url;

use self::api::Api;
use crate::Content;

/// The server's settings, the CLI and the console all follow this list.
pub const KINDS: &[Kind] = &[notion::KIND, seren_notes::KIND];

pub struct Kind {
    pub id: &'static str,
    pub name: &'static str,
    /// What a person should paste, and what it opens.
    pub credential: &'static str,
    /// Of its public API.
    pub url: &'static str,
    connect: fn(Api) -> Box<dyn Connector>,
}

/// The key of the listing with which every run starts.
pub const ROOT: &str = "";

/// Each call is one small step, which may be repeated. Retries, waits and progress are the caller's.
#[async_trait]
pub trait Connector: Send + Sync {
    /// One page of a listing. What a listing leaves out is fetched, and never taken to be gone.
    async fn list(&self, key: &str, cursor: Option<Value>) -> Result<Listed, Fault>;

    /// `None` if it is still at the version that is known.
    async fn fetch(&self, key: &str, known: Option<&str>) -> Result<Option<Fetched>, Fault>;
}

pub struct Entry {
    pub key: String,
    pub is_listing: bool,
    /// With none, it is fetched.
    pub version: Option<String>,
}

#[derive(Default)]
pub struct Listed {
    pub entries: Vec<Entry>,
    pub next: Option<Value>,
    /// The source says that it has left some out.
    pub incomplete: bool,
}

pub struct Fetched {
    pub content: Content,
    /// With none, the next run reads it again.
    pub version: Option<String>,
    /// Pages and listings within it.
    pub children: Vec<Entry>,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// It is deleted, or no longer shared.
    #[error("the source does not have it")]
    Gone,
    #[error("the source refused the credential")]
    Unauthorized,
    #[error("the source asked for a pause")]
    Throttled(Duration),
    /// Worth a few more tries.
    #[error("the source failed: {0}")]
    Passing(String),
    #[error("the source refused: {0}")]
    Refused(String),
}

/// Only the operator says where the sources are, so no tenant can point the server elsewhere.
pub struct Remotes {
    http: reqwest::Client,
    urls: HashMap<&'static str, Url>,
}

impl Remotes {
    /// Takes a URL for the id of each kind.
    pub fn new(urls: HashMap<&'static str, Url>) -> reqwest::Result<Self> {
        let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
        Ok(Self { http: http.timeout(Duration::from_secs(30)).build()?, urls })
    }

    pub fn connect(&self, kind: &str, credential: String) -> Option<Box<dyn Connector>> {
        let api = Api::new(self.http.clone(), self.urls.get(kind)?, credential);
        KINDS.iter().find(|known| known.id == kind).map(|known| (known.connect)(api))
    }
}

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Ids go into paths, so nothing else passes for one.
fn id_of(object: &Value) -> Option<uuid::Uuid> {
    object["id"].as_str()?.parse().ok()
}

fn unexpected() -> Fault {
    Fault::Passing("its reply is not in the expected form".into())
}
