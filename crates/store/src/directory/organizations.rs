use cairn_core::{Result, directory::Organization};

use crate::{Store, Tx};

impl Store {
    pub async fn organizations(&self) -> Result<Vec<Organization>> {
        let all = sqlx::query_as("SELECT id, slug, name FROM organizations ORDER BY slug");
        self.fetch(all).await
    }

    pub async fn organization_by_slug(&self, slug: &str) -> Result<Option<Organization>> {
        let one = sqlx::query_as("SELECT id, slug, name FROM organizations WHERE slug = $1");
        Ok(self.fetch(one.bind(slug)).await?.pop())
    }
}

impl Tx {
    /// Creates the caller's organization, unless the slug is taken.
    pub async fn insert_organization(
        &mut self,
        slug: &str,
        name: &str,
    ) -> Result<Option<Organization>> {
        let insert = self.query_as(
            "INSERT INTO organizations (id, slug, name) VALUES ($1, $2, $3)
             ON CONFLICT DO NOTHING RETURNING id, slug, name",
        );
        Ok(insert.bind(slug).bind(name).fetch_optional(self.connection()).await?)
    }

    pub async fn organization(&mut self) -> Result<Organization> {
        let own = self.query_as("SELECT id, slug, name FROM organizations WHERE id = $1");
        Ok(own.fetch_one(self.connection()).await?)
    }
}
