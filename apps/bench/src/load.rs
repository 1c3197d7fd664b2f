//! One member's mixed load, and the record that their memory is later held against.
//!
//! Each memory names its member and has a serial, so that a lost, doubled or foreign one shows.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use cairn_client::{
    Client,
    model::{MemoryId, Page},
    wire::List,
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use reqwest::{Method, RequestBuilder, StatusCode};
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::json;
use uuid::Uuid;

const BATCH: usize = 20;
/// A request that gets no answer for this long ends the run.
const GIVE_UP: Duration = Duration::from_mins(2);
const SUBJECTS: [&str; 8] =
    ["billing", "search", "checkout", "gateway", "mobile", "ledger", "reports", "identity"];
const DEEDS: [&str; 6] = [
    "deploys from",
    "keeps its logs in",
    "is reviewed by",
    "alerts",
    "is tested against",
    "was moved to",
];
const OBJECTS: [&str; 8] = [
    "Frankfurt",
    "Postgres",
    "Mei Tanaka",
    "the night shift",
    "Kubernetes",
    "Omar Haddad",
    "staging",
    "Kafka",
];

/// What every release says of a memory.
#[derive(Deserialize)]
struct Memory {
    id: MemoryId,
    text: String,
}

#[derive(Deserialize)]
struct Recall {
    items: Vec<Memory>,
    #[serde(default)]
    degraded: Vec<String>,
}

pub struct Writer {
    name: String,
    /// The same member on each API server.
    servers: Vec<Client>,
    random: StdRng,
    /// By serial: what has been acknowledged, and not erased since.
    pub kept: BTreeMap<usize, MemoryId>,
    pub written: usize,
    pub requests: usize,
    pub retries: usize,
    /// While it is set, a 500 is worth a retry too: a server may be too old for the schema.
    pub is_upgrading: Arc<AtomicBool>,
}

impl Writer {
    pub fn new(number: usize, token: &str, urls: &[String], seed: u64) -> Result<Self> {
        Ok(Self {
            name: format!("tenant{number}x"),
            servers: urls.iter().map(|url| Client::new(url, token)).collect::<Result<_, _>>()?,
            random: StdRng::seed_from_u64(seed ^ number as u64),
            kept: BTreeMap::new(),
            written: 0,
            requests: 0,
            retries: 0,
            is_upgrading: Arc::default(),
        })
    }

    /// Writes one memory or a batch, and then looks for the last of them. Returns how many.
    pub async fn step(&mut self) -> Result<usize> {
        let count = if self.random.random() { 1 } else { BATCH };
        self.write(count).await?;
        self.find_latest().await?;
        Ok(count)
    }

    /// Every try has the same key, and may reach another server.
    pub async fn write(&mut self, count: usize) -> Result<()> {
        let serials = self.written..self.written + count;
        let items =
            Vec::from_iter(serials.clone().map(|serial| json!({ "text": self.text(serial) })));
        let key = Uuid::new_v4().to_string();
        let post = |server: &Client, path| {
            server.request(Method::POST, path).header("Idempotency-Key", &key)
        };
        let stored: Vec<Memory> = match items.as_slice() {
            [one] => vec![self.insist(|server| post(server, "/v1/memories").json(one)).await?],
            _ => {
                self.insist::<List<_>>(|server| {
                    post(server, "/v1/memories/batch").json(&json!({ "items": items }))
                })
                .await?
                .items
            }
        };
        ensure!(stored.len() == count, "{} of {count} memories were acknowledged", stored.len());
        self.kept.extend(serials.zip(stored.iter().map(|memory| memory.id)));
        self.written += count;
        Ok(())
    }

    /// The query also has the words of another tenant's memories. Returns whether it ran at full strength.
    pub async fn find_latest(&mut self) -> Result<bool> {
        let (&serial, &id) = self.kept.last_key_value().context("nothing was written")?;
        let query = json!({ "query": format!("note{serial}x tenant{}x", self.random.random_range(0..20)), "limit": 10 });
        let recall: Recall =
            self.insist(|server| server.request(Method::POST, "/v1/recall").json(&query)).await?;
        for item in &recall.items {
            self.serial_of(&item.text)?;
        }
        ensure!(
            recall.items.iter().any(|item| item.id == id),
            "{} cannot find its latest write, {serial}",
            self.name
        );
        Ok(recall.degraded.is_empty())
    }

    pub async fn erase_oldest(&mut self) -> Result<()> {
        let (_, id) = self.kept.pop_first().context("nothing is left")?;
        let path = format!("/v1/memories/{id}?erase=true");
        self.insist::<IgnoredAny>(|server| server.request(Method::DELETE, &path)).await.map(drop)
    }

    /// The server must hold each acknowledged memory once, under its id, and nothing else.
    pub async fn audit(&mut self) -> Result<()> {
        let (mut found, mut cursor) = (HashMap::new(), None::<String>);
        loop {
            let list = |server: &Client| {
                server.request(Method::GET, "/v1/memories?limit=1000").query(&[("cursor", &cursor)])
            };
            let page: Page<Memory> = self.insist(list).await?;
            for memory in page.items {
                let serial = self.serial_of(&memory.text)?;
                ensure!(
                    found.insert(serial, memory.id).is_none(),
                    "{} has {serial} twice",
                    self.name
                );
            }
            cursor = page.next_cursor;
            if cursor.is_none() {
                break;
            }
        }
        for (serial, id) in &self.kept {
            ensure!(found.remove(serial) == Some(*id), "{} has lost {serial}", self.name);
        }
        ensure!(
            found.is_empty(),
            "{} has {} memories that were never acknowledged",
            self.name,
            found.len()
        );
        Ok(())
    }

    pub async fn insist<T: DeserializeOwned>(
        &mut self,
        request: impl Fn(&Client) -> RequestBuilder,
    ) -> Result<T> {
        let started = Instant::now();
        self.requests += 1;
        while started.elapsed() < GIVE_UP {
            let server = self.servers.choose(&mut self.random).context("there is no server")?;
            let exchange = async {
                let response = request(server).send().await?;
                Ok::<_, reqwest::Error>((response.status(), response.bytes().await?))
            };
            match exchange.await {
                Ok((status, body)) if status.is_success() => {
                    return Ok(serde_json::from_slice(&body)?);
                }
                Ok((StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE, _))
                | Err(_) => self.retries += 1,
                Ok((StatusCode::INTERNAL_SERVER_ERROR, _)) if self.is_upgrading.load(Relaxed) => {
                    self.retries += 1;
                }
                Ok((status, body)) => {
                    bail!("{} was answered {status}: {}", self.name, String::from_utf8_lossy(&body))
                }
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        bail!("{} got no answer in {GIVE_UP:?}", self.name)
    }

    fn text(&mut self, serial: usize) -> String {
        let mut pick =
            |words: &[&'static str]| words.choose(&mut self.random).copied().unwrap_or_default();
        let sentence =
            format!("The {} service {} {}.", pick(&SUBJECTS), pick(&DEEDS), pick(&OBJECTS));
        format!("{} note{serial}x: {sentence}", self.name)
    }

    fn serial_of(&self, text: &str) -> Result<usize> {
        let own = text.strip_prefix(&format!("{} note", self.name));
        let own = own
            .with_context(|| format!("{} was shown another tenant's memory: {text}", self.name))?;
        Ok(own.split('x').next().unwrap_or_default().parse()?)
    }
}
