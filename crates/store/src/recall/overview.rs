use std::collections::HashMap;

use cairn_core::{Result, recall::SearchSettings};
use pgvector::HalfVector;

use super::vectors::Centroid;
use crate::{
    kernel::{SpaceTx, Tx},
    space::Totals,
    sql::{full_vector, in_org},
};

/// What a recall needs to know of a space before it starts.
#[derive(Clone, Default)]
pub struct Overview {
    pub totals: Totals,
    /// The embedder of the centroid. After a change of model it stays the former, until the new vectors are complete.
    pub model: Option<String>,
    pub centroid: Centroid,
    /// Those of the terms asked about that at least five passages hold, and one in twenty.
    pub frequent: Vec<String>,
    /// The terms that stand for its languages.
    pub languages: Vec<String>,
    /// The organization or the domain has chosen to rerank by default.
    pub reranks: bool,
}

impl SpaceTx {
    /// One for each space that was entered, in their order.
    pub async fn overviews(&mut self, terms: &[String]) -> Result<Vec<Overview>> {
        let found = in_org::rows!(
            self,
            r#"SELECT space AS "space!", last_passage, passages, terms, tokens, c.model AS "model?",
                    c.mean::halfvec AS "mean?: HalfVector", coalesce(c.sample, 0) AS "sample!",
                    ARRAY(SELECT term FROM terms WHERE org_id = $1 AND space_id = space AND term = ANY($3)
                            AND passages >= greatest(5, totals.passages / 20)) AS "frequent!",
                    ARRAY(SELECT term FROM terms WHERE org_id = $1 AND space_id = space AND term BETWEEN '~a' AND '~zzz'
                            AND passages > 0) AS "languages!",
                    EXISTS (SELECT FROM retention WHERE org_id = $1 AND rerank)
                        OR (SELECT rerank FROM domains WHERE org_id = $1 AND id = space) IS TRUE AS "reranks!"
             FROM unnest($2::uuid[]) AS space
                 CROSS JOIN LATERAL (SELECT last_passage, passages, terms, tokens FROM space_totals
                                     WHERE org_id = $1 AND space_id = space LIMIT 1) totals
                 LEFT JOIN LATERAL (SELECT model, mean, sample FROM centroids WHERE org_id = $1 AND space_id = space LIMIT 1) c ON true"#,
            self.entered() as _,
            terms
        );
        let mut by_space = HashMap::new();
        for row in found.await? {
            let mean = row.mean.as_ref().map(full_vector).unwrap_or_default();
            let overview = Overview {
                totals: Totals {
                    last_passage: row.last_passage,
                    passages: row.passages,
                    terms: row.terms,
                    tokens: row.tokens,
                },
                model: row.model,
                centroid: Centroid { mean, sample: row.sample },
                frequent: row.frequent,
                languages: row.languages,
                reranks: row.reranks,
            };
            by_space.insert(row.space, overview);
        }
        Ok(self.entered().iter().map(|id| by_space.remove(&id.0).unwrap_or_default()).collect())
    }
}

impl Tx {
    pub async fn search_settings(&mut self) -> Result<SearchSettings> {
        let stored = in_org::values!(self, "SELECT rerank FROM retention WHERE org_id = $1");
        Ok(SearchSettings { rerank: stored.await? == [true] })
    }

    pub async fn set_search_settings(&mut self, settings: SearchSettings) -> Result<()> {
        in_org::execute!(self, "INSERT INTO retention (org_id, rerank) VALUES ($1, $2) ON CONFLICT (org_id) DO UPDATE SET rerank = $2", settings.rerank).await?;
        Ok(())
    }
}
