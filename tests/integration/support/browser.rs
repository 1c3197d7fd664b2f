use std::collections::BTreeMap;

use reqwest::Method;
use serde_json::{Value, json};

use super::{Api, Reply};

pub const PASSWORD: &str = "correct horse battery";

/// Keeps cookies and follows redirects.
pub struct Browser {
    site: String,
    pub cookies: BTreeMap<String, String>,
}

impl Browser {
    pub fn at(site: &str) -> Self {
        Self { site: site.into(), cookies: BTreeMap::new() }
    }

    /// Its cookies, without the CSRF token.
    pub fn api(&self) -> Api {
        let cookies: Vec<String> =
            self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
        Api::new(&self.site, None).with_header("cookie", &cookies.join("; "))
    }

    /// What Cairn's own page sends.
    pub async fn page(&self) -> Api {
        let session = self.api().get("/v1/session").await.ok();
        self.api()
            .with_header("x-csrf-token", session["csrf_token"].as_str().unwrap())
            .with_header("origin", &self.site)
    }

    pub async fn post(&mut self, path: &str, body: Value) -> Reply {
        let reply = self.api().post(path, body).await;
        self.keep(reply)
    }

    pub async fn redeem(&mut self, link: &str) -> Reply {
        self.post("/v1/links/redeem", json!({ "token": token_of(link), "password": PASSWORD }))
            .await
    }

    /// Follows redirects from `url` until one leads to Cairn's front page, and returns that place.
    pub async fn visit(&mut self, url: &str) -> String {
        let mut url = url::Url::parse(url).unwrap();
        for _ in 0..10 {
            let reply = Reply::of(self.api().at("").request(Method::GET, url.as_str())).await;
            let place = self.keep(reply).header("location").to_owned();
            if place == "/" || place.starts_with("/#") {
                return place;
            }
            url = url.join(&place).unwrap();
        }
        panic!("too many redirects");
    }

    pub fn keep(&mut self, reply: Reply) -> Reply {
        for line in reply.headers.get_all("set-cookie") {
            let (name, value) =
                line.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.insert(name.into(), value.into());
        }
        self.cookies.retain(|_, value| !value.is_empty());
        reply
    }
}

pub fn token_of(link: &str) -> &str {
    link.split_once("/join#").unwrap().1
}
