//! A provider's JWT access tokens as bearer tokens. The audience names the organization, the
//! subject a member, and the client an agent.

use cairn_core::{Acting, Actor, Caller, Error, Result, input, sign_in::Provider};
use chrono::Utc;
use openidconnect::{
    ClaimsVerificationError, ClientId, Nonce,
    core::{CoreIdToken, CoreIdTokenVerifier, CoreJwsSigningAlgorithm as Algorithm},
};

use super::{
    claims::{text_claim, unverified_claims},
    discovery::{RETRY_AGE, USUAL_AGE},
    service::SignIn,
    standing::in_good_standing,
};

const CLOCK_SKEW_SECONDS: f64 = 60.0;
const ALGORITHMS: [Algorithm; 9] = [
    Algorithm::RsaSsaPkcs1V15Sha256,
    Algorithm::RsaSsaPkcs1V15Sha384,
    Algorithm::RsaSsaPkcs1V15Sha512,
    Algorithm::RsaSsaPssSha256,
    Algorithm::RsaSsaPssSha384,
    Algorithm::RsaSsaPssSha512,
    Algorithm::EcdsaP256Sha256,
    Algorithm::EcdsaP384Sha384,
    Algorithm::EdDsa,
];

impl SignIn {
    pub(crate) async fn authenticate_jwt(&self, jwt: &str) -> Result<Caller> {
        let claims = unverified_claims(jwt).ok_or_else(|| refused("it is unreadable"))?;
        let audiences =
            claims["aud"].as_array().map_or(std::slice::from_ref(&claims["aud"]), Vec::as_slice);
        let prefix = self.settings.mcp_url("");
        let slug = audiences.iter().find_map(|audience| {
            input::name("aud", audience.as_str()?.strip_prefix(&prefix)?).ok()
        });
        let slug =
            slug.ok_or_else(|| refused(&format!("its audience must be {prefix}<organization>")))?;

        let not_taken = || refused("the organization takes no tokens from that client");
        let org = self.organizations.by_slug(&slug).await?.ok_or_else(not_taken)?.id;
        let provider =
            self.look(org, async |tx| tx.provider().await).await?.ok_or_else(not_taken)?.settings;
        // RFC 9068, and then what Keycloak and Auth0, Okta, and Entra send.
        let client = ["client_id", "azp", "cid", "appid"]
            .iter()
            .find_map(|name| text_claim(&claims, name))
            .ok_or_else(not_taken)?;
        let agent = provider.bearer_clients.get(client).ok_or_else(not_taken)?;

        self.verify(jwt, &provider, self.settings.mcp_url(&slug)).await?;
        if claims["nbf"]
            .as_f64()
            .is_some_and(|start| start > Utc::now().timestamp() as f64 + CLOCK_SKEW_SECONDS)
        {
            return Err(refused("it is not valid yet"));
        }

        self.look(org, async |tx| {
            let agent = tx
                .agent_by_name(agent)
                .await?
                .filter(|agent| agent.allows_client(client))
                .ok_or_else(not_taken)?;
            let member = tx
                .member_by_identity(
                    &provider.issuer,
                    text_claim(&claims, "sub").unwrap_or_default(),
                )
                .await?;
            let member = member.ok_or_else(|| refused("its subject has not signed in to Cairn"))?;
            Ok(Caller::new(
                org,
                Actor::Member(in_good_standing(Acting::new(&member, Some(&agent)))?),
            ))
        })
        .await
    }

    /// Checks the signature, the issuer, the audience and the expiry.
    async fn verify(&self, jwt: &str, provider: &Provider, audience: String) -> Result<()> {
        let token: CoreIdToken =
            jwt.parse().map_err(|_| refused("it lacks a claim that is needed"))?;
        let check = async |max_age| {
            let unreachable =
                |_| Error::Unavailable("the organization's provider cannot be reached".into());
            let metadata =
                self.providers.discover(&provider.issuer, max_age).await.map_err(unreachable)?;
            let verifier = CoreIdTokenVerifier::new_public_client(
                ClientId::new(audience.clone()),
                metadata.issuer().clone(),
                metadata.jwks().clone(),
            )
            .set_allowed_algs(ALGORITHMS)
            .allow_all_jose_types()
            .set_other_audience_verifier_fn(|_| true);
            Ok::<_, Error>(token.claims(&verifier, |_: Option<&Nonce>| Ok(())).map(drop))
        };
        let verdict = match check(USUAL_AGE).await? {
            // The provider may have rotated its keys.
            Err(ClaimsVerificationError::SignatureVerification(_)) => check(RETRY_AGE).await?,
            verdict => verdict,
        };
        verdict.map_err(|error| refused(&error.to_string()))
    }
}

fn refused(why: &str) -> Error {
    Error::unauthenticated(format!("the JWT is refused: {why}"))
}
