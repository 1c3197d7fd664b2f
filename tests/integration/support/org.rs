use std::ops::Deref;

use super::{Api, Launch, Server, operator, shared, unique};

const OWNER: &str = "owner@example.com";

/// An organization, made as an operator makes one.
pub struct Org {
    pub id: String,
    pub slug: String,
    launch: Launch,
    is_shared: bool,
    url: String,
}

/// A member with their own token.
pub struct Person {
    pub id: String,
    pub email: String,
    api: Api,
}

impl Person {
    pub fn grantee(&self) -> String {
        format!("members/{}", self.id)
    }

    pub fn path(&self) -> String {
        format!("/v1/members/{}", self.id)
    }
}

impl Deref for Person {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl Org {
    pub fn new() -> Self {
        let slug = unique("org");
        let id = operator::create_org(&slug, OWNER);
        Self {
            id,
            slug,
            launch: shared().launch.clone(),
            is_shared: true,
            url: shared().url.clone(),
        }
    }

    pub fn on(server: &Server) -> Self {
        let slug = unique("org");
        let id = server.launch.admin(&["create-org", &slug, "--owner", OWNER]);
        Self { id, slug, launch: server.launch.clone(), is_shared: false, url: server.url.clone() }
    }

    pub fn member(&self) -> Person {
        self.with_role("member")
    }

    pub fn with_role(&self, role: &str) -> Person {
        let email = format!("{}@example.com", unique(role));
        let id = match self.is_shared {
            true => operator::add_member(&self.slug, &email, role),
            false => self.launch.admin(&["add-member", &self.slug, &email, "--role", role]),
        };
        Person { api: self.token(&email, &[]), id, email }
    }

    pub fn agent(&self, person: &Person, name: &str) -> Api {
        self.token(&person.email, &["--agent", name])
    }

    pub fn token(&self, email: &str, options: &[&str]) -> Api {
        let token = match (self.is_shared, options) {
            (true, [] | ["--agent", _]) => {
                operator::create_token(&self.slug, email, options.last().copied())
            }
            _ => self.launch.admin(&[&["create-token", &self.slug, email], options].concat()),
        };
        Api::new(&self.url, Some(&token))
    }
}
