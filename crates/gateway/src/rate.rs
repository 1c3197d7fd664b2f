//! Requests a minute, counted by each server for itself.

use std::{
    hash::Hash,
    net::IpAddr,
    num::NonZeroU32,
    sync::atomic::{AtomicU32, Ordering},
};

use cairn_core::{Actor, AgentId, Caller, CredentialId, Error, MemberId, OrgId, Result};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock};

/// A JWT has no id here, and is known by its member and agent.
type CredentialKey = (Option<CredentialId>, Option<MemberId>, Option<AgentId>);

pub struct Rates {
    credentials: Limit<CredentialKey>,
    organizations: Limit<OrgId>,
    visitors: Limit<IpAddr>,
}

impl Rates {
    /// Zero is no limit.
    pub fn per_minute(credential: u32, organization: u32) -> Self {
        Self {
            credentials: Limit::new("this credential", credential),
            organizations: Limit::new("this organization", organization),
            visitors: Limit::new("this address", credential),
        }
    }

    /// The credential comes first, so that a runaway one does not use up its organization's share.
    /// An application's stands for many people, each of whom has a rate of their own.
    pub(crate) fn admit(&self, caller: &Caller) -> Result<()> {
        if !matches!(caller.actor, Actor::Host(_)) {
            self.credentials.admit(&(caller.credential(), caller.member(), caller.agent()))?;
        }
        self.organizations.admit(&caller.org)
    }

    pub(crate) fn admit_visitor(&self, address: IpAddr) -> Result<()> {
        self.visitors.admit(&address)
    }
}

struct Limit<K: Hash + Eq + Clone> {
    whose: &'static str,
    per_minute: u32,
    limiter: Option<DefaultKeyedRateLimiter<K>>,
    requests: AtomicU32,
}

impl<K: Hash + Eq + Clone> Limit<K> {
    fn new(whose: &'static str, per_minute: u32) -> Self {
        let limiter =
            NonZeroU32::new(per_minute).map(|rate| RateLimiter::keyed(Quota::per_minute(rate)));
        Self { whose, per_minute, limiter, requests: AtomicU32::new(0) }
    }

    fn admit(&self, key: &K) -> Result<()> {
        let Some(limiter) = &self.limiter else { return Ok(()) };
        if self.requests.fetch_add(1, Ordering::Relaxed).is_multiple_of(10_000) {
            limiter.retain_recent();
        }
        limiter.check_key(key).map_err(|refusal| Error::Throttled {
            code: "rate_limited",
            message: format!("{} may send {} requests a minute", self.whose, self.per_minute),
            retry_after: refusal.wait_time_from(limiter.clock().now()),
        })
    }
}
