//! Reading the audit log.

mod chain;
mod expiry;
mod signing;

use std::sync::Arc;

use cairn_core::{
    Caller, Error, Page, Result,
    audit::{Event, EventFilter, NewEvent},
    limits,
};
use cairn_policy::{Action, Resource};
use futures::{Stream, stream};

use crate::Identity;

impl Identity {
    /// Admins see every event, and other people their own.
    pub async fn events(&self, caller: &Caller, mut filter: EventFilter) -> Result<Page<Event>> {
        let mut tx = self.begin(caller, Action::Read).await?;
        if !self.policy.decide(caller, Action::Inspect, Resource::Organization)?.allowed {
            if filter.member.is_some_and(|member| Some(member) != caller.member()) {
                self.require(caller, Action::Inspect)?;
            }
            filter.member = caller.member();
        }
        let (filter, page) = filter.checked()?;
        let events = tx.events(&filter, page.cursor()?, page.limit()? + 1).await?;
        Event::page(events, &page, caller)
    }

    /// Every matching event in the chain's order, in batches.
    pub async fn export_events(
        self: Arc<Self>,
        caller: Caller,
        filter: EventFilter,
    ) -> Result<impl Stream<Item = Result<Vec<Event>>>> {
        let (filter, page) = filter.checked()?;
        if page.limit.is_some() {
            return Err(Error::invalid("limit", "does not apply to an export, which has no pages"));
        }
        let after: i64 = page.cursor()?.unwrap_or(0);
        let mut tx = self.begin(&caller, Action::Inspect).await?;
        tx.record(NewEvent::new("audit.export")).await?;
        tx.commit().await?;
        self.extend_chain(caller.org).await?;

        Ok(stream::try_unfold(
            (self, caller, filter, after),
            |(identity, caller, filter, after)| async move {
                let events = identity
                    .store
                    .begin(&caller)
                    .await?
                    .chained_events(&filter, after, limits::PAGE_ITEMS)
                    .await?;
                let Some(last) = events.last().and_then(|event| event.position) else {
                    return Ok(None);
                };
                let events = events.into_iter().map(|event| event.shown_to(&caller)).collect();
                Ok(Some((events, (identity, caller, filter, last))))
            },
        ))
    }
}
