//! Cairn as an OAuth server: the consent that a person gives, and what admins allow.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct OauthSettings {
    /// Whether clients that registered themselves may ask for consent. Default true.
    pub dynamic_registration: bool,
    /// Whether clients that are known by the URL of their metadata may. Default true.
    pub metadata_documents: bool,
}

impl Default for OauthSettings {
    fn default() -> Self {
        Self { dynamic_registration: true, metadata_documents: true }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct ConsentRequest {
    /// The authorization URL that the client sent the browser to.
    pub url: String,
}

/// What a client asks for. Its name is its own claim; its hosts are not.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ConsentOffer {
    pub client_id: String,
    pub client_name: String,
    /// Who publishes its metadata. Null if it registered itself.
    pub client_host: Option<String>,
    /// Where the code will be sent. Null for a program on the person's own computer.
    pub redirect_host: Option<String>,
    /// The names of the agents that it may act as, the default first.
    pub agents: Vec<String>,
    /// Those of them that are not given the member's private memory.
    pub without_private_memory: Vec<String>,
    pub read_only: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct ConsentDecision {
    /// The authorization URL that the client sent the browser to.
    pub url: String,
    pub approve: bool,
    /// One of the offer's `agents`. Default: the first.
    pub agent: Option<String>,
    /// Grants reading alone, whatever was asked for.
    #[serde(default)]
    pub read_only: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ClientRedirect {
    /// Where to send the browser.
    pub url: String,
}
