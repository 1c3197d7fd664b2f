use cairn_core::{
    MigrationId, Page, PageRequest,
    migration::{Migration, NewMigration, Record, Rollback, RolledBack, Selected, Tally},
};
use reqwest::Method;

use crate::{Client, Error, wire::List};

impl Client {
    pub async fn begin_migration(&self, series: &str) -> Result<Migration, Error> {
        self.send(
            self.request(Method::POST, "/v1/migrations")
                .json(&NewMigration { series: series.into() }),
        )
        .await
    }

    pub async fn migrations(&self, page: &PageRequest) -> Result<Page<Migration>, Error> {
        self.send(self.request(Method::GET, "/v1/migrations").query(page)).await
    }

    pub async fn compare_records(&self, items: Vec<Record>) -> Result<Tally, Error> {
        self.send(self.request(Method::POST, "/v1/migrations/compare").json(&List { items })).await
    }

    pub async fn migrate_records(
        &self,
        run: MigrationId,
        items: Vec<Record>,
    ) -> Result<Tally, Error> {
        self.send(
            self.request(Method::POST, &format!("/v1/migrations/{run}/records"))
                .json(&List { items }),
        )
        .await
    }

    pub async fn finish_migration(
        &self,
        run: MigrationId,
        selected: u32,
    ) -> Result<Migration, Error> {
        self.send(
            self.request(Method::POST, &format!("/v1/migrations/{run}/finish"))
                .json(&Selected { selected }),
        )
        .await
    }

    /// One step. Call it until that is `done`.
    pub async fn roll_back_migration(
        &self,
        run: MigrationId,
        request: &Rollback,
    ) -> Result<RolledBack, Error> {
        self.send(
            self.request(Method::POST, &format!("/v1/migrations/{run}/rollback")).json(request),
        )
        .await
    }
}
