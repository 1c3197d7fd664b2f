//! The lifecycle: passes that reconcile, distil and retire a space's memories.
//!
//! Each step plans without a lock, since it may wait for a language model, and then checks every
//! finding again under the space's lock. So passes can overlap, and a dry run is a pass that is
//! rolled back.

mod distil;
mod reconcile;
mod retire;
mod schedule;

use std::time::Duration;

use cairn_core::{
    Caller, Error, MemoryId, OrgId, Page, PageRequest, Result, SpaceId, Timestamp,
    audit::NewEvent,
    lifecycle::{LifecycleSettings, Report, RunRequest, Trigger},
    space::{Locator, SpaceName},
};
use cairn_policy::{Action, Resource};
pub(crate) use reconcile::is_statement;
use serde_json::json;

use crate::{Memories, assistant::Assistant, revising::Revising};

/// How many new memories one pass looks at.
const NEW_PER_PASS: usize = 500;
/// Leaves a request time to finish after its last question to the language model.
const MODEL_TIME_IN_A_REQUEST: Duration = Duration::from_secs(45);

impl Memories {
    pub async fn run_lifecycle(
        &self,
        caller: &Caller,
        space: &SpaceName,
        request: RunRequest,
    ) -> Result<Report> {
        let action = if request.dry_run { Action::Inspect } else { Action::Review };
        let space = self.open(caller, Locator::Own(space), action).await?.space();
        if request.at.is_some() && !request.dry_run {
            return Err(Error::invalid("at", "goes only with dry_run"));
        }
        let model_time = if request.dry_run { Duration::ZERO } else { MODEL_TIME_IN_A_REQUEST };
        let assistant = self.assistant(caller.org).within(model_time);
        self.pass(
            caller.org,
            space,
            &assistant,
            Report::new(Trigger::Request, request.dry_run),
            request.at,
        )
        .await
    }

    /// The reports of passes that did something, newest first.
    pub async fn lifecycle_reports(
        &self,
        caller: &Caller,
        space: &SpaceName,
        page: &PageRequest,
    ) -> Result<Page<Report>> {
        let mut tx = self.open(caller, Locator::Own(space), Action::Inspect).await?;
        let reports = tx.reports(page.cursor()?, page.limit()? + 1).await?;
        Ok(Page::new(reports, page.limit()?, |report| report.id.to_string()))
    }

    pub async fn lifecycle_settings(&self, caller: &Caller) -> Result<LifecycleSettings> {
        self.policy.require(caller, Action::Read, Resource::Organization)?;
        self.store.begin(caller).await?.lifecycle_settings().await
    }

    pub async fn set_lifecycle_settings(
        &self,
        caller: &Caller,
        settings: LifecycleSettings,
    ) -> Result<LifecycleSettings> {
        self.policy.require(caller, Action::Manage, Resource::Organization)?;
        let settings = settings.checked()?;
        let mut tx = self.store.begin(caller).await?;
        tx.set_lifecycle_settings(&settings).await?;
        // As text, because the log's signature must not depend on how a fraction is printed.
        let detail =
            json!({ "settings": serde_json::to_string(&settings).map_err(Error::internal)? });
        tx.record(NewEvent::new("lifecycle.set").with(detail)).await?;
        tx.commit().await?;
        Ok(settings)
    }

    /// The job that follows a write.
    pub(crate) async fn reconcile(
        &self,
        org: OrgId,
        space: SpaceId,
        ids: &[MemoryId],
    ) -> Result<()> {
        let tx = self.store.begin_in_space(org, space).await?;
        let findings = reconcile::plan(tx, ids, &self.assistant(org)).await?;
        if findings.is_empty() {
            return Ok(());
        }
        let Some(mut space) = self.lock_as_cairn(org, space).await? else { return Ok(()) };
        let mut report = Report::new(Trigger::Write, false);
        reconcile::apply(&mut space, findings, &mut report).await?;
        self.conclude(space, report).await.map(drop)
    }

    /// The scheduled job. Returns whether work is left.
    pub(crate) async fn tend(&self, org: OrgId, space: SpaceId) -> Result<bool> {
        let report = Report::new(Trigger::Schedule, false);
        Ok(self.pass(org, space, &self.assistant(org), report, None).await?.more)
    }

    async fn pass(
        &self,
        org: OrgId,
        space: SpaceId,
        assistant: &Assistant<'_>,
        mut report: Report,
        at: Option<Timestamp>,
    ) -> Result<Report> {
        let begin = || self.store.begin_in_space(org, space);
        let now = at.unwrap_or(report.started_at);
        let new = begin().await?.untended(NEW_PER_PASS as i64).await?;
        let ids: Vec<MemoryId> = new.iter().map(|(id, _)| *id).collect();
        // A model was asked about these when they were written; the rules catch what was imported.
        let findings =
            reconcile::plan(begin().await?, &ids, &self.assistant(org).within(Duration::ZERO))
                .await?;
        let mut distilled = distil::plan_facts(begin().await?, &ids, assistant).await?;
        let clusters =
            distil::clusters(begin().await?, self.embedder.model(), self.min_similarity).await?;
        distilled.extend(distil::plan_summaries(clusters, assistant).await?);
        let due = retire::plan(begin().await?, now).await?;
        report.more = new.len() == NEW_PER_PASS || due.len() >= retire::PER_PASS;

        let Some(mut space) = self.lock_as_cairn(org, space).await? else { return Ok(report) };
        schedule::count_uses(&mut space).await?;
        space.tx.drop_expired_notes().await?;
        reconcile::apply(&mut space, findings, &mut report).await?;
        distil::apply(&mut space, distilled, &mut report).await?;
        retire::apply(&mut space, &due, now, &mut report).await?;
        if let Some(&(_, position)) = new.last() {
            space.tx.mark_tended(position).await?;
        }
        self.conclude(space, report).await
    }

    async fn conclude(&self, mut space: Revising, mut report: Report) -> Result<Report> {
        if report.dry_run {
            report.actions.iter_mut().for_each(|action| action.change_id = None);
            return Ok(report);
        }
        if !report.actions.is_empty() {
            space.tx.keep_report(&report).await?;
        }
        self.commit(space).await?;
        Ok(report)
    }
}
