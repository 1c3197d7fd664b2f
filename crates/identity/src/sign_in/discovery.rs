//! Providers' metadata and signing keys, fetched through the outbound guard and kept for a while.

use std::{
    collections::HashMap,
    error::Error,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use cairn_core::Result;
use futures::future::BoxFuture;
use openidconnect::{
    AsyncHttpClient, HttpRequest, HttpResponse, IssuerUrl, core::CoreProviderMetadata,
};

use crate::outbound::{Outbound, OutboundError};

/// How long a key that its provider has withdrawn may still be trusted.
pub(super) const USUAL_AGE: Duration = Duration::from_mins(5);
/// After a failure, or a token with an unknown key, a provider is asked no more often than this.
pub(super) const RETRY_AGE: Duration = Duration::from_secs(2);

type Discovered = Result<Arc<CoreProviderMetadata>, String>;

pub(crate) struct Providers {
    pub(super) outbound: Outbound,
    known: Mutex<HashMap<String, (Instant, Discovered)>>,
}

impl Providers {
    pub fn new(outbound: Outbound) -> Self {
        Self { outbound, known: Mutex::default() }
    }

    /// The issuer's metadata, no older than `max_age`, or why it cannot be had.
    pub(super) async fn discover(&self, issuer: &str, max_age: Duration) -> Discovered {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((since, outcome)) = known().get(issuer)
            && since.elapsed() < if outcome.is_ok() { max_age } else { max_age.min(RETRY_AGE) }
        {
            return outcome.clone();
        }
        let url =
            IssuerUrl::new(issuer.into()).map_err(|error| format!("it is not a URL: {error}"))?;
        let outcome = CoreProviderMetadata::discover_async(url, &self.outbound)
            .await
            .map(Arc::new)
            .map_err(|error| cause(&error));

        let mut known = known();
        known.retain(|_, (since, _)| since.elapsed() < USUAL_AGE);
        known.insert(issuer.into(), (Instant::now(), outcome.clone()));
        outcome
    }
}

impl<'c> AsyncHttpClient<'c> for Outbound {
    type Error = OutboundError;
    type Future = BoxFuture<'c, Result<HttpResponse, OutboundError>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(self.clone().send(request))
    }
}

pub(super) fn cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
