//! The documents from which a client learns how to get a token.

use cairn_core::Result;
use serde_json::{Value, json};

use super::service::{Issuer, Oauth, READ, WRITE};

impl Oauth {
    /// RFC 9728.
    pub fn resource_metadata(&self, issuer: &Issuer) -> Value {
        let url = self.issuer_url(issuer);
        json!({
            "resource": url,
            "resource_name": "Cairn",
            "authorization_servers": [url],
            "scopes_supported": [READ, WRITE],
            "bearer_methods_supported": ["header"],
        })
    }

    /// RFC 8414.
    pub async fn server_metadata(&self, issuer: &Issuer) -> Result<Value> {
        let settings = self.settings_of(issuer).await?;
        let endpoint = |name| self.settings.url(&format!("/oauth{}/{name}", issuer.under("")));
        let mut metadata = json!({
            "issuer": self.issuer_url(issuer),
            "authorization_endpoint": endpoint("authorize"),
            "token_endpoint": endpoint("token"),
            "revocation_endpoint": endpoint("revoke"),
            "scopes_supported": [READ, WRITE],
            "response_types_supported": ["code"],
            "response_modes_supported": ["query"],
            "grant_types_supported": ["authorization_code", "refresh_token"],
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": ["none"],
            "revocation_endpoint_auth_methods_supported": ["none"],
            "authorization_response_iss_parameter_supported": true,
            "client_id_metadata_document_supported": settings.metadata_documents,
        });
        if settings.dynamic_registration {
            metadata["registration_endpoint"] = endpoint("register").into();
        }
        Ok(metadata)
    }

    /// The `WWW-Authenticate` header that sends a client to those documents.
    pub fn challenge(&self, issuer: &Issuer, error: Option<&str>) -> String {
        let document = self
            .settings
            .url(&format!("/.well-known/oauth-protected-resource{}", issuer.under("/mcp")));
        let error = error.map(|error| format!("error=\"{error}\", ")).unwrap_or_default();
        format!("Bearer {error}resource_metadata=\"{document}\", scope=\"{READ} {WRITE}\"")
    }
}
