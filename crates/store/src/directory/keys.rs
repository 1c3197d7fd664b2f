use cairn_core::Result;

use crate::Tx;

#[derive(sqlx::FromRow)]
pub struct WrappedKey {
    pub purpose: String,
    pub version: i32,
    /// The fingerprint of the master key that wraps it.
    pub master_key: String,
    pub wrapped: Vec<u8>,
}

impl Tx {
    /// Oldest version first.
    pub async fn wrapped_keys(&mut self) -> Result<Vec<WrappedKey>> {
        let all = self.query_as(
            "SELECT * FROM organization_keys WHERE org_id = $1 ORDER BY purpose, version",
        );
        Ok(all.fetch_all(self.connection()).await?)
    }

    pub async fn insert_key(&mut self, key: &WrappedKey) -> Result<()> {
        let sql = "INSERT INTO organization_keys (org_id, purpose, version, master_key, wrapped) VALUES ($1, $2, $3, $4, $5)";
        self.write_key(sql, key).await
    }

    pub async fn rewrap_key(&mut self, key: &WrappedKey) -> Result<()> {
        let sql = "UPDATE organization_keys SET master_key = $4, wrapped = $5 WHERE org_id = $1 AND purpose = $2 AND version = $3";
        self.write_key(sql, key).await
    }

    async fn write_key(&mut self, sql: &'static str, key: &WrappedKey) -> Result<()> {
        let write = self
            .query(sql)
            .bind(&key.purpose)
            .bind(key.version)
            .bind(&key.master_key)
            .bind(&key.wrapped);
        write.execute(self.connection()).await?;
        Ok(())
    }
}
