//! What only a person does: review, export and import.

use cairn_core::{
    ChangeId, Page, PageRequest,
    code::CodeReport,
    export::Imported,
    review::{BulkVerdict, Changed, Cleared, Fold, Queue},
};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{Client, Error};

impl Client {
    pub async fn review_queue(&self, page: &PageRequest) -> Result<Queue, Error> {
        self.send_in_space(self.request(Method::GET, "/v1/review").query(page)).await
    }

    pub async fn review(&self, verdicts: &[BulkVerdict]) -> Result<Changed, Error> {
        self.send_in_space(self.write("/v1/review").json(&json!({ "items": verdicts }))).await
    }

    pub async fn folds(&self, page: &PageRequest) -> Result<Page<Fold>, Error> {
        self.send_in_space(self.request(Method::GET, "/v1/review/folds").query(page)).await
    }

    /// The one thing here that an agent's hook does.
    pub async fn report_code(&self, report: &CodeReport) -> Result<(), Error> {
        self.send(self.request(Method::POST, "/v1/code-checks").json(report)).await
    }

    /// One step. Call it until none remain.
    pub async fn clear_extracted(&self) -> Result<Cleared, Error> {
        self.send(self.request(Method::POST, "/v1/review/clear")).await
    }

    pub async fn undo(&self, change: ChangeId) -> Result<Changed, Error> {
        self.send_in_space(self.write(&format!("/v1/changes/{change}/undo"))).await
    }

    /// Pages stay plain JSON, so that what a later release adds to them is not lost on the way.
    pub async fn export(&self, offset: i64) -> Result<Value, Error> {
        self.export_from(("space", &self.space.to_string()), offset).await
    }

    /// `place` is such as `("space", "runtime:bot")` or `("domain", "handbook")`.
    pub async fn export_from(&self, place: (&str, &str), offset: i64) -> Result<Value, Error> {
        self.send(
            self.request(Method::GET, "/v1/export").query(&[place]).query(&[("offset", offset)]),
        )
        .await
    }

    /// The page goes back to the space or domain that it is from.
    pub async fn import(&self, page: &Value) -> Result<Imported, Error> {
        self.import_to(None, page).await
    }

    pub async fn import_to(&self, domain: Option<&str>, page: &Value) -> Result<Imported, Error> {
        self.send(self.request(Method::POST, "/v1/import").query(&[("domain", domain)]).json(page))
            .await
    }
}
