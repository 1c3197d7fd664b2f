//! How much is used, how far background work has come, and retrying what failed.

use cairn_core::{
    Actor, Caller, Result, SpaceId,
    audit::NewEvent,
    input,
    memory::Indexing,
    usage::{Backlog, DailyUse},
};
use cairn_policy::{Action, Resource};
use cairn_store::{Store, Tx};
use serde_json::json;

use crate::Memories;

impl Memories {
    pub async fn indexing(&self, caller: &Caller) -> Result<Indexing> {
        let mut tx = self.store.begin(caller).await?;
        let spaces = self.spaces_allowing(&mut tx, caller, Action::Read).await?;
        tx.indexing(&spaces).await
    }

    /// Queues the failed work again, in the spaces that the caller may write to.
    pub async fn retry_indexing(&self, caller: &Caller) -> Result<Indexing> {
        let mut tx = self.store.begin(caller).await?;
        let spaces = self.spaces_allowing(&mut tx, caller, Action::Write).await?;
        retry(tx, Some(&spaces)).await?;
        self.work_queued.notify_one();
        self.indexing(caller).await
    }

    pub async fn daily_use(&self, caller: &Caller, days: Option<u16>) -> Result<Vec<DailyUse>> {
        self.policy.require(caller, Action::Inspect, Resource::Organization)?;
        self.store
            .begin(caller)
            .await?
            .daily_use(input::within("days", days.unwrap_or(30), 1..=365)?.into())
            .await
    }

    /// Over all of the organization's spaces, and without saying whose.
    pub async fn backlog(&self, caller: &Caller) -> Result<Vec<Backlog>> {
        self.policy.require(caller, Action::Inspect, Resource::Organization)?;
        self.store.begin(caller).await?.backlog().await
    }

    pub async fn retry_backlog(&self, caller: &Caller) -> Result<Vec<Backlog>> {
        self.policy.require(caller, Action::Manage, Resource::Organization)?;
        retry(self.store.begin(caller).await?, None).await?;
        self.work_queued.notify_one();
        self.backlog(caller).await
    }

    /// For the operator: queues all failed work again, and returns the number of jobs.
    pub async fn retry_all_failed_jobs(store: &Store) -> Result<u64> {
        let mut jobs = 0;
        for organization in store.organizations().await? {
            jobs += retry(store.begin(&Caller::new(organization.id, Actor::Operator)).await?, None)
                .await?;
        }
        Ok(jobs)
    }

    async fn spaces_allowing(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        action: Action,
    ) -> Result<Vec<SpaceId>> {
        let mut allowed = Vec::new();
        for space in tx.spaces(caller.require_member()?).await? {
            if self.policy.allows(caller, action, &space)? {
                allowed.push(space.id);
            }
        }
        Ok(allowed)
    }
}

async fn retry(mut tx: Tx, spaces: Option<&[SpaceId]>) -> Result<u64> {
    let jobs = tx.retry_failed_jobs(spaces).await?;
    if jobs > 0 {
        tx.record(NewEvent::new("jobs.retry").with(json!({ "jobs": jobs }))).await?;
    }
    tx.commit().await?;
    Ok(jobs)
}
