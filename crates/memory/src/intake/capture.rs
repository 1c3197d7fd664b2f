//! Turns that agents' hooks deliver, the policy on them, and the hooks' health.

use std::str::FromStr;

use cairn_core::{
    Caller, DeviceId, Error, Page, PageRequest, Result,
    audit::NewEvent,
    capture::{
        CapturePolicy, CapturePreferences, HealthReport, HookHealth, Turn, without_host_text,
    },
    input, limits,
    source::{Message, NewConversation, Speaker},
};
use cairn_policy::Action;
use cairn_store::SourceContext;
use serde_json::json;
use uuid::Uuid;

use super::{
    conversations::{Captured, Conversations, Received},
    migrations::running,
};
use crate::space::Access;

/// A member and a device.
struct After([Uuid; 2]);

impl FromStr for After {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (member, device) = text.split_once('.').ok_or(())?;
        Ok(Self([member.parse().map_err(drop)?, device.parse().map_err(drop)?]))
    }
}

impl Conversations {
    /// For whoever could capture.
    pub async fn capture_policy(&self, caller: &Caller) -> Result<CapturePolicy> {
        self.spaces
            .read(caller, Access::usual(Action::Read), async |tx| tx.capture_policy().await)
            .await
    }

    pub async fn set_capture_policy(
        &self,
        caller: &Caller,
        policy: CapturePolicy,
    ) -> Result<CapturePolicy> {
        self.organizations
            .change(caller, Action::Manage, async |tx| {
                let current = tx.capture_policy().await?.revision;
                let edited = [0, current].contains(&policy.revision);
                let policy = CapturePolicy { revision: current + 1, ..policy.checked()? };
                if !edited || !tx.set_capture_policy(&policy).await? {
                    return Err(Error::conflict(
                        "stale_revision",
                        "the capture policy was changed meanwhile",
                    ));
                }
                tx.record(NewEvent::new("capture.set").with(json!(policy)));
                Ok(policy)
            })
            .await
    }

    pub async fn capture_preferences(&self, caller: &Caller) -> Result<CapturePreferences> {
        self.spaces
            .read(caller, Access::usual(Action::Read), async |tx| tx.capture_preferences().await)
            .await
    }

    pub async fn set_capture_preferences(
        &self,
        caller: &Caller,
        chosen: CapturePreferences,
    ) -> Result<CapturePreferences> {
        self.spaces
            .write(caller, Access::usual(Action::Review).without_lock(), async |space| {
                let tx = &mut *space.tx;
                tx.set_capture_preferences(chosen).await?;
                let event = NewEvent::new("capture.choose").in_space(tx.space());
                tx.record(event.with(json!(chosen)));
                Ok(chosen)
            })
            .await
    }

    /// Its facts will be private and unreviewed, and its text is dropped once they are extracted.
    pub async fn capture(&self, caller: &Caller, mut turn: Turn) -> Result<Received> {
        self.spaces
            .write(caller, Access::usual(Action::Write), async |space| {
                turn.platform = input::name("platform", &turn.platform)?;
                let turn_id = input::line(
                    "turn_id",
                    &turn.turn_id,
                    limits::KEY_CHARS - limits::NAME_CHARS - 1,
                )?;
                space.tx.capture_policy().await?.check(&turn)?;
                input::at_most("given", &turn.given, limits::RECALL_ITEMS as usize)?;
                if let Some(run) = turn.migration_id {
                    running(space.tx, run).await?;
                    space.tx.work_in_bulk();
                }
                let prompt = turn.prompt.as_deref().map(without_host_text);
                if prompt.iter().chain(&turn.response).all(|text| text.trim().is_empty()) {
                    let message = "the turn holds only what the agent's program added";
                    return Err(Error::forbidden("nothing_to_capture", message));
                }
                let said = [(Speaker::User, prompt), (Speaker::Assistant, turn.response)];
                let conversation = NewConversation {
                    external_id: Some(format!("{}:{turn_id}", turn.platform)),
                    messages: said
                        .into_iter()
                        .filter_map(|(role, text)| Some(Message { role, text: text? }))
                        .collect(),
                    workspace: turn.workspace,
                    // A laptop's clock can be ahead.
                    observed_at: turn
                        .observed_at
                        .map(|at| at.min(space.author.at.with_timezone(at.offset()))),
                    retain: false,
                };
                let context =
                    SourceContext { given: turn.given, migration: turn.migration_id, marks: None };
                let captured =
                    Captured { conversation: turn.conversation, commit: turn.commit, context };
                let stored = self.receive(space, conversation, Some(captured)).await?;
                Ok(stored)
            })
            .await
    }

    pub async fn report_hook_health(
        &self,
        caller: &Caller,
        device: DeviceId,
        mut health: HookHealth,
    ) -> Result<()> {
        if caller.require_member()?.is_hosted() {
            return Err(Error::forbidden(
                "member_only",
                "only a member's own computer reports its hooks",
            ));
        }
        self.spaces
            .write(caller, Access::usual(Action::Write).without_lock(), async |space| {
                let tx = &mut *space.tx;
                health.last_problem = health
                    .last_problem
                    .map(|word| input::name("last_problem", &word))
                    .transpose()?;
                tx.report_health(device, &health).await?;
                Ok(())
            })
            .await
    }

    pub async fn hook_health(
        &self,
        caller: &Caller,
        page: &PageRequest,
    ) -> Result<Page<HealthReport>> {
        self.organizations
            .read(caller, Action::Inspect, async |tx| {
                let after = page.cursor()?.map_or([Uuid::nil(); 2], |After(ids)| ids);
                let reports = tx.health_reports(after, page.limit()? + 1).await?;
                Ok(Page::new(reports, page.limit()?, |last| {
                    format!("{}.{}", last.member_id, last.device_id)
                }))
            })
            .await
    }
}
