//! The authorization request, and the person's answer to it.
//!
//! Nothing is fetched, and no browser is redirected, before a member has signed in and decided.

use std::time::Duration;

use cairn_core::{
    Caller, Error, Result,
    audit::NewEvent,
    directory::{Agent, BUILT_IN_AGENT, CredentialKind},
    input, limits,
    oauth::{ClientRedirect, ConsentDecision, ConsentOffer},
};
use cairn_policy::Action;
use cairn_store::CredentialRow;
use serde_json::json;
use url::Url;

use super::{
    clients,
    service::{Issuer, Oauth, READ, WRITE},
};
use crate::{directory::check_room, token};

const CODE_LIFETIME: Duration = Duration::from_mins(5);
/// The length of a SHA-256 hash in base64url.
const CHALLENGE_CHARS: usize = 43;

struct Request {
    issuer: Issuer,
    resource: Issuer,
    client_id: String,
    /// As it was written, which is how the token request must repeat it.
    redirect_uri: String,
    redirect: Url,
    challenge: String,
    state: Option<String>,
    read_only: bool,
}

impl Oauth {
    /// Checks what can be checked of an authorization URL before anyone signs in.
    pub fn check_authorization(&self, url: &str) -> Result<()> {
        self.read_request(url).map(drop)
    }

    pub async fn consent_offer(&self, caller: &Caller, url: &str) -> Result<ConsentOffer> {
        let request = self.read_request(url)?;
        let (client_name, agents) = self.admit(caller, &request).await?;
        let host = |url: &Url| url.host_str().map(str::to_owned);
        Ok(ConsentOffer {
            client_name,
            client_host: Url::parse(&request.client_id).ok().as_ref().and_then(host),
            redirect_host: host(&request.redirect)
                .filter(|_| !clients::is_on_this_computer(&request.redirect)),
            without_private_memory: agents
                .iter()
                .filter(|agent| !agent.private_memory)
                .map(|agent| agent.name.clone())
                .collect(),
            agents: agents.into_iter().map(|agent| agent.name).collect(),
            read_only: request.read_only,
            client_id: request.client_id,
        })
    }

    pub async fn decide_consent(
        &self,
        caller: &Caller,
        decision: ConsentDecision,
    ) -> Result<ClientRedirect> {
        let request = self.read_request(&decision.url)?;
        let (client_name, agents) = self.admit(caller, &request).await?;
        if !decision.approve {
            return Ok(self.answer(request, "error", "access_denied"));
        }
        let chosen =
            |agent: &&Agent| decision.agent.as_ref().is_none_or(|name| *name == agent.name);
        let agent = agents.iter().find(chosen);
        let agent =
            agent.ok_or_else(|| Error::invalid("agent", "must be one that admits this client"))?;

        let member = caller.require_member()?.member;
        let consent = CredentialRow {
            agent: Some(agent.id),
            client_id: Some(request.client_id.clone()),
            name: Some(client_name),
            read_only: request.read_only || decision.read_only,
            // It lasts as long as its code, until that is redeemed.
            ..CredentialRow::personal(CredentialKind::Consent, member, CODE_LIFETIME)
        };
        let detail = json!({ "agent": agent.id, "client_id": request.client_id, "read_only": consent.read_only });
        self.organizations
            .change(caller, Action::Write, async |tx| {
                check_room(tx, member).await?;
                let consent =
                    CredentialRow { makers: tx.makers(caller.credential()).await?, ..consent };
                let id = token::mint(tx, &consent).await?.credential.id;
                let code = CredentialRow {
                    kind: CredentialKind::Code,
                    parent: Some(id),
                    bound_to: Some((request.challenge.clone(), request.redirect_uri.clone())),
                    ..consent
                };
                let code = token::mint(tx, &code).await?.token;
                tx.record(NewEvent::new("oauth.consent").on(id.0).with(detail));
                Ok(self.answer(request, "code", &code))
            })
            .await
    }

    /// The client's name, and the agents that it may act as for this member, the default first.
    async fn admit(&self, caller: &Caller, request: &Request) -> Result<(String, Vec<Agent>)> {
        let member = caller.require_member()?.member;
        let (open_to_it, mut agents) = self
            .organizations
            .read(caller, Action::Write, async |tx| {
                let own = Issuer::Organization(tx.organization().await?.slug);
                if [&request.issuer, &request.resource]
                    .iter()
                    .any(|named| ![&Issuer::Root, &own].contains(named))
                {
                    return Err(Error::forbidden(
                        "other_organization",
                        "sign in to the organization that the client asks for",
                    ));
                }
                let settings = tx.oauth_settings().await?;
                let open_to_it = match clients::is_registered(&request.client_id) {
                    true => settings.dynamic_registration,
                    false => settings.metadata_documents,
                };
                Ok((open_to_it, tx.agents().await?))
            })
            .await?;
        agents.retain(|agent| {
            !agent.disabled
                && agent.allows_member(member)
                && agent.admits_oauth_client(&request.client_id)
                && (open_to_it || agent.allowed_clients.is_some())
        });
        agents.sort_by_key(|agent| agent.name == BUILT_IN_AGENT);
        if agents.is_empty() {
            let message = "this organization does not admit that client; an admin can add its id to an agent's allowed_clients";
            return Err(Error::forbidden("client_not_allowed", message));
        }
        let client = self.oauth_client(&request.client_id).await?;
        if !client.redirects_to(&request.redirect_uri) {
            return Err(Error::invalid("redirect_uri", "is not one of the client's"));
        }
        Ok((client.name, agents))
    }

    fn read_request(&self, url: &str) -> Result<Request> {
        let foreign = || Error::invalid("url", "must be an authorization URL of this server");
        let url = self.settings.public_url.join(url).map_err(|_| foreign())?;
        let issuer = match url.path_segments().into_iter().flatten().collect::<Vec<_>>()[..] {
            ["oauth", "authorize"] => Issuer::Root,
            ["oauth", slug, "authorize"] => Issuer::new(Some(slug))?,
            _ => return Err(foreign()),
        };
        let optional = |name: &str| {
            let mut values =
                url.query_pairs().filter(|(key, value)| key == name && !value.is_empty());
            match (values.next(), values.next()) {
                (_, Some(_)) => Err(Error::invalid(name, "is given twice")),
                (first, None) => Ok(first.map(|(_, value)| value.into_owned())),
            }
        };
        let required =
            |name: &str| optional(name)?.ok_or_else(|| Error::invalid(name, "is required"));
        for (name, only) in [("response_type", "code"), ("code_challenge_method", "S256")] {
            if required(name)? != only {
                return Err(Error::invalid(name, format!("must be {only}")));
            }
        }
        let challenge = required("code_challenge")?;
        let in_base64url = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        if challenge.len() != CHALLENGE_CHARS || !challenge.bytes().all(in_base64url) {
            return Err(Error::invalid("code_challenge", "must be a SHA-256 hash in base64url"));
        }
        let resource =
            optional("resource")?.map_or(Some(Issuer::Root), |url| self.read_resource(&url));
        // Other scopes are passed over, as clients add such ones as offline_access unasked.
        let scope = optional("scope")?.unwrap_or_default();
        let asks = |name| scope.split(' ').any(|asked| asked == name);
        let redirect_uri = required("redirect_uri")?;
        Ok(Request {
            issuer,
            resource: resource
                .ok_or_else(|| Error::invalid("resource", "must be an MCP URL of this server"))?,
            client_id: input::line(
                "client_id",
                &required("client_id")?,
                limits::DESCRIPTION_CHARS,
            )?,
            redirect: clients::redirect_uri("redirect_uri", &redirect_uri)?,
            redirect_uri,
            challenge,
            state: optional("state")?,
            read_only: asks(READ) && !asks(WRITE),
        })
    }

    fn answer(&self, request: Request, name: &str, value: &str) -> ClientRedirect {
        let mut url = request.redirect;
        url.query_pairs_mut()
            .append_pair(name, value)
            .extend_pairs(request.state.map(|state| ("state", state)))
            .append_pair("iss", &self.issuer_url(&request.issuer));
        ClientRedirect { url: url.into() }
    }
}
