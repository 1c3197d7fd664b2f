//! OpenID Connect's code flow, with PKCE and a nonce.
//!
//! An identity is an issuer and a subject. It is bound to a member only by that member's own link
//! or credential or, for someone invited who has never had access, by the binding claim. So an
//! admin who changes the provider gets new identities, which belong to nobody.

use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use cairn_core::{
    Caller, CredentialId, Error, OrgId, Result,
    audit::NewEvent,
    directory::{Member, MemberStatus, Role},
    input,
    sign_in::{Provider, SsoStart},
};
use cairn_policy::Action;
use cairn_store::Tx;
use chrono::Utc;
use openidconnect::{
    AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet,
    EndpointSet, Nonce, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, TokenResponse,
    core::{CoreAuthenticationFlow, CoreClient},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    claims::{text_claim, unverified_claims},
    discovery::{USUAL_AGE, cause},
    links::{self, LINKS},
    provider::client_secret,
    service::SignIn,
    sessions::{SignedIn, refuse},
    standing::still_valid,
};

const FLOW_CONTEXT: &str = "sign-in flow";

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

pub struct SsoFlow {
    /// The provider's page.
    pub url: String,
    /// For the browser to bring back. It is encrypted, and lets any server finish the flow.
    pub cookie: String,
}

impl SsoFlow {
    /// How long the person has at the provider.
    pub const SECONDS: i64 = 600;
}

#[derive(Serialize, Deserialize)]
struct Pending {
    issuer: String,
    state: CsrfToken,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
    expires: i64,
    /// The link or credential of the member who is to get the identity.
    bind_to: Option<CredentialId>,
}

impl SignIn {
    pub async fn start_sso(&self, start: SsoStart) -> Result<SsoFlow> {
        let slug = input::name("organization", &start.organization)?;
        let org = self.organizations.by_slug(&slug).await?.ok_or_else(no_provider)?.id;
        let link = match start.token {
            Some(token) => Some(self.with_link(&token, async |_, link| Ok(link.id)).await?),
            None => None,
        };
        self.start_flow(org, link).await
    }

    /// For a member who is signed in already, to sign in through the provider from now on.
    pub async fn start_linking_identity(&self, caller: &Caller) -> Result<SsoFlow> {
        self.organizations.require(caller, Action::Write)?;
        if self.me(caller).await?.member.service_account {
            return Err(Error::forbidden("person_only", "nobody signs in as a service account"));
        }
        self.start_flow(caller.org, caller.require_member()?.credential).await
    }

    async fn start_flow(&self, org: OrgId, bind_to: Option<CredentialId>) -> Result<SsoFlow> {
        let provider =
            self.look(org, async |tx| tx.provider().await).await?.ok_or_else(no_provider)?.settings;
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (url, state, nonce) = self
            .client(&provider, None, USUAL_AGE)
            .await?
            .authorize_url(
                CoreAuthenticationFlow::AuthorizationCode,
                CsrfToken::new_random,
                Nonce::new_random,
            )
            // Entra sends `oid` only with this scope.
            .add_scope(Scope::new("profile".into()))
            .set_pkce_challenge(challenge)
            .url();
        // The page navigates to this, and a `javascript:` URL would run there.
        if !matches!(url.scheme(), "https" | "http") {
            return Err(failed("its authorization endpoint is not a web address"));
        }
        let expires = Utc::now().timestamp() + SsoFlow::SECONDS;
        let pending =
            json!(Pending { issuer: provider.issuer, state, nonce, verifier, expires, bind_to })
                .to_string();
        let sealed = self
            .look(org, async |tx| self.keyring.encrypt(tx, FLOW_CONTEXT, pending.as_bytes()).await)
            .await?;
        Ok(SsoFlow { url: url.into(), cookie: format!("{org}.{}", BASE64.encode(sealed)) })
    }

    pub async fn finish_sso(&self, cookie: &str, state: &str, code: &str) -> Result<SignedIn> {
        let stale = || {
            Error::forbidden("sso_expired", "this sign-in has expired, or began in another browser")
        };
        let (org, sealed) = cookie.split_once('.').ok_or_else(stale)?;
        let (org, sealed) =
            org.parse::<OrgId>().ok().zip(BASE64.decode(sealed).ok()).ok_or_else(stale)?;

        let (pending, provider, secret) = self
            .look(org, async |tx| {
                let pending =
                    self.keyring.decrypt(tx, FLOW_CONTEXT, &sealed).await?.ok_or_else(stale)?;
                let pending: Pending = serde_json::from_slice(&pending).map_err(|_| stale())?;
                let stored = tx.provider().await?.ok_or_else(stale)?;
                if pending.state.secret() != state
                    || pending.expires < Utc::now().timestamp()
                    || pending.issuer != stored.settings.issuer
                {
                    return Err(stale());
                }
                let secret = match &stored.client_secret {
                    Some(encrypted) => Some(client_secret(&self.keyring, tx, encrypted).await?),
                    None => None,
                };
                Ok((pending, stored.settings, secret))
            })
            .await?;

        let bind_to = pending.bind_to;
        let attempt = async {
            let claims = self.exchange(&provider, secret, pending, code).await?;
            self.organizations
                .as_visitor(org, async |tx| {
                    let member = identify(tx, &provider, &claims, bind_to).await?;
                    self.open_session(tx, &member, "sso").await
                })
                .await
        };
        match attempt.await {
            Ok(attempt) => attempt,
            Err(refusal) => {
                self.organizations
                    .as_visitor(org, async |tx| Ok(refuse(tx, None, "sso", refusal)))
                    .await?
            }
        }
    }

    /// Trades the code for an ID token, and returns its claims once they are verified.
    async fn exchange(
        &self,
        provider: &Provider,
        secret: Option<String>,
        pending: Pending,
        code: &str,
    ) -> Result<Value> {
        let client = self.client(provider, secret.clone(), USUAL_AGE).await?;
        let request = client
            .exchange_code(AuthorizationCode::new(code.into()))
            .map_err(|error| failed(&cause(&error)))?;
        let tokens = request
            .set_pkce_verifier(pending.verifier)
            .request_async(&self.providers.outbound)
            .await;
        let tokens = tokens.map_err(|error| failed(&cause(&error)))?;
        let id_token = tokens.id_token().ok_or_else(|| failed("it sent no ID token"))?;

        if id_token.claims(&client.id_token_verifier(), &pending.nonce).is_err() {
            // The provider may have rotated its keys.
            let client = self.client(provider, secret, Duration::ZERO).await?;
            id_token
                .claims(&client.id_token_verifier(), &pending.nonce)
                .map_err(|error| failed(&cause(&error)))?;
        }
        unverified_claims(&id_token.to_string()).ok_or_else(|| failed("its ID token is unreadable"))
    }

    async fn client(
        &self,
        provider: &Provider,
        secret: Option<String>,
        max_age: Duration,
    ) -> Result<Client> {
        let metadata = self
            .providers
            .discover(&provider.issuer, max_age)
            .await
            .map_err(|cause| failed(&cause))?;
        let id = ClientId::new(provider.client_id.clone());
        let client = CoreClient::from_provider_metadata(
            (*metadata).clone(),
            id,
            secret.map(ClientSecret::new),
        );
        Ok(client.set_redirect_uri(RedirectUrl::new(self.redirect_uri()).map_err(Error::internal)?))
    }
}

/// The member whom verified claims stand for, binding the identity if this is its first use.
async fn identify(
    tx: &mut Tx,
    provider: &Provider,
    claims: &Value,
    bind_to: Option<CredentialId>,
) -> Result<Member> {
    let subject = text_claim(claims, "sub").ok_or_else(|| failed("its subject is unusable"))?;
    let member = match bind_to {
        Some(id) => match still_valid(tx.holder_by_id(id).await?)? {
            link if LINKS.contains(&link.kind) => links::use_up(tx, &link).await?,
            credential => credential.member,
        },
        None => match tx.member_by_identity(&provider.issuer, subject).await? {
            Some(known) => return Ok(known),
            None => claim_invitation(tx, provider, claims).await?,
        },
    };
    if !tx.bind_identity(member.id, &provider.issuer, subject).await? {
        return Err(Error::forbidden("identity_taken", "that identity belongs to another member"));
    }
    tx.record(
        NewEvent::new("identity.bind").on(member.id.0).with(json!({ "issuer": provider.issuer })),
    );
    Ok(member)
}

async fn claim_invitation(tx: &mut Tx, provider: &Provider, claims: &Value) -> Result<Member> {
    let invited = match provider.binding_claim.as_deref().and_then(|name| text_claim(claims, name))
    {
        Some(external_id) => tx.member_by_external_id(external_id).await?,
        None => None,
    };
    // Admins choose the provider, so an owner's place is taken only by its link.
    let invited = invited
        .filter(|member| member.status == MemberStatus::Invited && member.role != Role::Owner);
    let stranger = || {
        Error::forbidden(
            "not_a_member",
            "this identity belongs to no member; ask an admin for an invitation",
        )
    };
    links::join(tx, &invited.ok_or_else(stranger)?).await
}

fn no_provider() -> Error {
    Error::conflict("no_provider", "single sign-on is not set up for this organization")
}

fn failed(cause: &str) -> Error {
    tracing::warn!(cause, "single sign-on failed");
    Error::forbidden("sso_failed", format!("the provider could not sign you in: {cause}"))
}
