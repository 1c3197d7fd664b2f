use cairn_core::Result;

use super::{Centroid, Totals};
use crate::SpaceTx;

/// What a recall needs to know of a space before it starts.
#[derive(Default, sqlx::FromRow)]
pub struct Overview {
    #[sqlx(flatten)]
    pub totals: Totals,
    #[sqlx(flatten)]
    pub centroid: Centroid,
    /// Those of the terms asked about that at least five passages hold, and one in twenty.
    pub frequent: Vec<String>,
}

impl SpaceTx {
    pub async fn overview(&mut self, model: &str, terms: &[String]) -> Result<Overview> {
        let read = self.query_as(
            "SELECT space.*, coalesce(c.mean, '{}') AS mean, coalesce(c.sample, 0) AS sample,
                    ARRAY(SELECT term FROM terms WHERE org_id = $1 AND space_id = $2 AND term = ANY($3)
                            AND passages >= greatest(5, space.passages / 20)) AS frequent
             FROM space_totals space LEFT JOIN centroids c ON c.org_id = $1 AND c.space_id = $2 AND c.model = $4
             WHERE space.org_id = $1 AND space.space_id = $2",
        );
        Ok(read
            .bind(terms)
            .bind(model)
            .fetch_optional(self.connection())
            .await?
            .unwrap_or_default())
    }
}
