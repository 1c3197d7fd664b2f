use cairn_core::{
    CredentialId,
    device::{DeviceCodes, DevicePoll, DeviceRequest},
    directory::{IssuedCredential, NewCredential},
};
use reqwest::Method;

use crate::{Client, Error, wire::Health};

impl Client {
    /// This and the next two need no credential.
    pub async fn health(&self) -> Result<Health, Error> {
        self.send(self.request(Method::GET, "/readyz")).await
    }

    pub async fn start_device_login(&self, request: &DeviceRequest) -> Result<DeviceCodes, Error> {
        self.send(self.request(Method::POST, "/v1/device/start").json(request)).await
    }

    /// `None` until the person has decided.
    pub async fn finish_device_login(
        &self,
        codes: &DeviceCodes,
    ) -> Result<Option<IssuedCredential>, Error> {
        let poll = DevicePoll { device_code: codes.device_code.clone() };
        match self.send(self.request(Method::POST, "/v1/device/token").json(&poll)).await {
            Err(Error::Refused(problem)) if problem.code == "authorization_pending" => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    pub async fn issue_credential(&self, new: &NewCredential) -> Result<IssuedCredential, Error> {
        self.send(self.request(Method::POST, "/v1/credentials").json(new)).await
    }

    pub async fn revoke_credential(&self, id: CredentialId) -> Result<(), Error> {
        self.send(self.request(Method::DELETE, &format!("/v1/credentials/{id}"))).await
    }
}
