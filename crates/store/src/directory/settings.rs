use cairn_core::{Result, graph::Vocabulary, oauth::OauthSettings};
use sqlx::types::Json;

use crate::Tx;

impl Tx {
    pub async fn vocabulary(&mut self) -> Result<Vocabulary> {
        let read = self.query_as(
            "SELECT vocabulary FROM settings WHERE org_id = $1 AND vocabulary IS NOT NULL",
        );
        Ok(self.column::<Json<_>>(read).await?.pop().map(|json| json.0).unwrap_or_default())
    }

    pub async fn set_vocabulary(&mut self, vocabulary: &Vocabulary) -> Result<()> {
        let set = self.query(
            "INSERT INTO settings (org_id, vocabulary) VALUES ($1, $2) ON CONFLICT (org_id) DO UPDATE SET vocabulary = $2",
        );
        set.bind(Json(vocabulary)).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn oauth_settings(&mut self) -> Result<OauthSettings> {
        let read =
            self.query_as("SELECT oauth FROM settings WHERE org_id = $1 AND oauth IS NOT NULL");
        Ok(self.column::<Json<_>>(read).await?.pop().map(|json| json.0).unwrap_or_default())
    }

    pub async fn set_oauth_settings(&mut self, settings: &OauthSettings) -> Result<()> {
        let set = self.query(
            "INSERT INTO settings (org_id, oauth) VALUES ($1, $2) ON CONFLICT (org_id) DO UPDATE SET oauth = $2",
        );
        set.bind(Json(settings)).execute(self.connection()).await?;
        Ok(())
    }
}
