//! Acting for one of an application's people, in runs that are started and renewed as needed.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use cairn_core::directory::{IssuedCredential, NewRun};
use reqwest::{
    RequestBuilder,
    header::{AUTHORIZATION, HeaderMap, HeaderValue},
};
use serde::de::DeserializeOwned;

use crate::{Client, Error};

const RUN_SECONDS: u32 = 900;
/// So that whoever is handed a run's token has time to use it.
const KEPT_FOR: Duration = Duration::from_secs(RUN_SECONDS as u64 * 2 / 3);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Whom {
    Member(String),
    Subject(String),
}

/// Each with when it was asked for, by this machine's clock.
#[derive(Default)]
pub(crate) struct Runs(Mutex<HashMap<Whom, (Instant, IssuedCredential)>>);

impl Runs {
    pub fn forget(&self, whom: &Whom) {
        self.all().remove(whom);
    }

    fn fresh(&self, whom: &Whom) -> Option<IssuedCredential> {
        self.all()
            .get(whom)
            .filter(|(since, _)| since.elapsed() < KEPT_FOR)
            .map(|(_, run)| run.clone())
    }

    fn keep(&self, whom: Whom, since: Instant, run: IssuedCredential) {
        let mut all = self.all();
        if all.len() == all.capacity() {
            all.retain(|_, (since, _)| since.elapsed() < KEPT_FOR);
            let kept = all.len();
            all.reserve(kept);
        }
        all.insert(whom, (since, run));
    }

    fn all(&self) -> MutexGuard<'_, HashMap<Whom, (Instant, IssuedCredential)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Client {
    /// With a hosted agent's credential: a client for the member who has this address.
    pub fn for_member(&self, address: impl Into<String>) -> Self {
        Self { whom: Some(Whom::Member(address.into())), ..self.clone() }
    }

    /// The same for someone who is no member, by the application's own id for them.
    pub fn for_subject(&self, id: impl Into<String>) -> Self {
        Self { whom: Some(Whom::Subject(id.into())), ..self.clone() }
    }

    /// The run that it acts in, with at least five minutes left. `None` unless it acts for someone.
    pub async fn run(&self) -> Result<Option<IssuedCredential>, Error> {
        match &self.whom {
            Some(whom) => self.run_for(whom).await.map(Some),
            None => Ok(None),
        }
    }

    pub(crate) async fn send_for<T: DeserializeOwned>(
        &self,
        whom: &Whom,
        request: RequestBuilder,
    ) -> Result<T, Error> {
        let spare = request.try_clone();
        let outcome = self.send_as_it_is(within(&self.run_for(whom).await?, request)).await;
        match (outcome, spare) {
            (Err(Error::Refused(problem)), Some(spare)) if problem.status == 401 => {
                self.runs.forget(whom);
                self.send_as_it_is(within(&self.run_for(whom).await?, spare)).await
            }
            (outcome, _) => outcome,
        }
    }

    async fn run_for(&self, whom: &Whom) -> Result<IssuedCredential, Error> {
        if let Some(run) = self.runs.fresh(whom) {
            return Ok(run);
        }
        let new = NewRun { expires_in_seconds: Some(RUN_SECONDS), ..NewRun::default() };
        let new = match whom.clone() {
            Whom::Member(address) => NewRun { member: Some(address), ..new },
            Whom::Subject(id) => NewRun { subject: Some(id), ..new },
        };
        let since = Instant::now();
        let run = self.start_run(&new).await?;
        self.runs.keep(whom.clone(), since, run.clone());
        Ok(run)
    }
}

/// With the run's token in place of the application's.
fn within(run: &IssuedCredential, request: RequestBuilder) -> RequestBuilder {
    let mut bearer = HeaderValue::try_from(format!("Bearer {}", run.token)).ok();
    bearer.iter_mut().for_each(|value| value.set_sensitive(true));
    request.headers(HeaderMap::from_iter(bearer.map(|value| (AUTHORIZATION, value))))
}
