//! Cairn as the OAuth 2.1 server of its own MCP endpoints.
//!
//! A consent is an agent credential. The code, access tokens and refresh tokens are its children,
//! so revoking it ends them all.

mod clients;
mod consent;
mod metadata;
mod tokens;

use cairn_core::{Caller, Error, Result, audit::NewEvent, input, oauth::OauthSettings};
use cairn_policy::Action;
pub use clients::Registration;
use serde_json::json;
pub use tokens::TokenRequest;

use crate::Identity;

const READ: &str = "read";
const WRITE: &str = "write";

/// An organization's MCP URL is also its issuer. Some clients look only at the root, so that is
/// an issuer too, for the organization that the request names or the person signs in to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Issuer {
    Root,
    Organization(String),
}

impl Issuer {
    pub fn new(slug: Option<&str>) -> Result<Self> {
        let Some(slug) = slug else { return Ok(Self::Root) };
        input::name("slug", slug)
            .map(Self::Organization)
            .map_err(|_| Error::NotFound("organization"))
    }

    fn under(&self, folder: &str) -> String {
        match self {
            Self::Root => String::new(),
            Self::Organization(slug) => format!("{folder}/{slug}"),
        }
    }
}

/// A refusal that has a name in OAuth, or a fault of Cairn's.
#[derive(Debug, thiserror::Error)]
pub enum OauthError {
    #[error("{description}")]
    Refused { code: &'static str, description: String },
    #[error(transparent)]
    Other(#[from] Error),
}

fn refused(code: &'static str, description: impl ToString) -> OauthError {
    OauthError::Refused { code, description: description.to_string() }
}

impl Identity {
    pub async fn oauth_settings(&self, caller: &Caller) -> Result<OauthSettings> {
        self.begin(caller, Action::Inspect).await?.oauth_settings().await
    }

    pub async fn set_oauth_settings(
        &self,
        caller: &Caller,
        settings: OauthSettings,
    ) -> Result<OauthSettings> {
        let mut tx = self.begin(caller, Action::Manage).await?;
        tx.set_oauth_settings(&settings).await?;
        tx.record(NewEvent::new("oauth.set").with(json!(settings))).await?;
        tx.commit().await?;
        Ok(settings)
    }

    /// An organization that does not exist has the defaults, so that asking reveals nothing.
    async fn settings_of(&self, issuer: &Issuer) -> Result<OauthSettings> {
        if let Issuer::Organization(slug) = issuer
            && let Some(organization) = self.store.organization_by_slug(slug).await?
        {
            return self.begin_anonymous(organization.id).await?.oauth_settings().await;
        }
        Ok(OauthSettings::default())
    }

    fn issuer_url(&self, issuer: &Issuer) -> String {
        self.url(&issuer.under("/mcp"))
    }

    /// The resource that a client names is one of the issuers' URLs, or nothing of Cairn's.
    fn read_resource(&self, resource: &str) -> Option<Issuer> {
        let root = self.issuer_url(&Issuer::Root).to_ascii_lowercase();
        match resource.trim_end_matches('/').to_ascii_lowercase().strip_prefix(&root)? {
            "" => Some(Issuer::Root),
            path => Issuer::new(Some(path.strip_prefix("/mcp/")?)).ok(),
        }
    }
}
