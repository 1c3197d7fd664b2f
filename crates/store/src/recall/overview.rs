use cairn_core::Result;

use super::vectors::Centroid;
use crate::{kernel::SpaceTx, space::Totals, sql::in_space::rows};

/// What a recall needs to know of a space before it starts.
#[derive(Default)]
pub struct Overview {
    pub totals: Totals,
    pub centroid: Centroid,
    /// Those of the terms asked about that at least five passages hold, and one in twenty.
    pub frequent: Vec<String>,
}

impl SpaceTx {
    pub async fn overview(&mut self, model: &str, terms: &[String]) -> Result<Overview> {
        let found = rows!(
            self,
            r#"SELECT last_passage, passages, terms, tokens, coalesce(c.mean, '{}') AS "mean!", coalesce(c.sample, 0) AS "sample!",
                    ARRAY(SELECT term FROM terms WHERE org_id = $1 AND space_id = $2 AND term = ANY($3)
                            AND passages >= greatest(5, space.passages / 20)) AS "frequent!"
             FROM space_totals space LEFT JOIN centroids c ON c.org_id = $1 AND c.space_id = $2 AND c.model = $4
             WHERE space.org_id = $1 AND space.space_id = $2"#,
            terms,
            model
        );
        let overview = found.await?.pop().map(|row| Overview {
            totals: Totals {
                last_passage: row.last_passage,
                passages: row.passages,
                terms: row.terms,
                tokens: row.tokens,
            },
            centroid: Centroid { mean: row.mean, sample: row.sample },
            frequent: row.frequent,
        });
        Ok(overview.unwrap_or_default())
    }
}
