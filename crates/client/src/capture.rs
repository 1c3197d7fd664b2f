use cairn_core::{
    DeviceId, Page, PageRequest,
    capture::{CapturePolicy, CapturePreferences, HookHealth, Turn},
    recall::{Bootstrap, BootstrapRequest, PromptContext, PromptRequest},
    source::{NewConversation, Source},
};
use reqwest::Method;

use crate::{Client, Error};

impl Client {
    pub async fn bootstrap(&self, request: &BootstrapRequest) -> Result<Bootstrap, Error> {
        self.send_in_space(self.request(Method::POST, "/v1/bootstrap").json(request)).await
    }

    /// Ask the capture policy first whether the prompt may be sent.
    pub async fn context_for(&self, request: &PromptRequest) -> Result<PromptContext, Error> {
        self.send(self.request(Method::POST, "/v1/context").json(request)).await
    }

    pub async fn capture_policy(&self) -> Result<CapturePolicy, Error> {
        self.send(self.request(Method::GET, "/v1/capture/policy")).await
    }

    pub async fn capture_preferences(&self) -> Result<CapturePreferences, Error> {
        self.send(self.request(Method::GET, "/v1/capture/preferences")).await
    }

    pub async fn set_capture_preferences(
        &self,
        chosen: CapturePreferences,
    ) -> Result<CapturePreferences, Error> {
        self.send(self.request(Method::PUT, "/v1/capture/preferences").json(&chosen)).await
    }

    /// Apply the policy to it first.
    pub async fn capture(&self, turn: &Turn) -> Result<Source, Error> {
        self.send(self.request(Method::POST, "/v1/capture/turns").json(turn)).await
    }

    pub async fn submit_conversation(
        &self,
        conversation: &NewConversation,
    ) -> Result<Source, Error> {
        self.send_in_space(self.write("/v1/conversations").json(conversation)).await
    }

    /// Newest first.
    pub async fn sources(&self, page: &PageRequest) -> Result<Page<Source>, Error> {
        self.send_in_space(self.request(Method::GET, "/v1/sources").query(page)).await
    }

    pub async fn report_hook_health(
        &self,
        device: DeviceId,
        health: &HookHealth,
    ) -> Result<(), Error> {
        self.send(self.request(Method::PUT, &format!("/v1/capture/health/{device}")).json(health))
            .await
    }
}
