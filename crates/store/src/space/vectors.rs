use cairn_core::{PassageId, Result};
use half::f16;
use pgvector::HalfVector;

use crate::SpaceTx;

#[derive(sqlx::FromRow)]
pub struct Unembedded {
    pub id: PassageId,
    pub title: Option<String>,
    pub heading: Vec<String>,
    pub text: String,
}

impl SpaceTx {
    /// Those of these passages that exist and have no vector from `model`.
    pub async fn unembedded(&mut self, ids: &[PassageId], model: &str) -> Result<Vec<Unembedded>> {
        let find = self.query_as(
            "SELECT p.id, p.heading, p.text,
                    (SELECT title FROM memories WHERE org_id = $1 AND space_id = $2 AND id = p.memory_id)
             FROM passages p
             WHERE org_id = $1 AND space_id = $2 AND id = ANY($3) AND (
                 SELECT true FROM vectors
                 WHERE org_id = $1 AND space_id = $2 AND model = $4 AND passage_id = p.id) IS NULL",
        );
        Ok(find.bind(ids).bind(model).fetch_all(self.connection()).await?)
    }

    /// A passage that was erased meanwhile gets no vector.
    pub async fn insert_vectors(
        &mut self,
        model: &str,
        vectors: &[(PassageId, Vec<f32>)],
    ) -> Result<()> {
        self.query(
            "INSERT INTO vectors (org_id, space_id, model, passage_id, embedding)
             SELECT $1, $2, $3, made.* FROM unnest($4::int[], $5::halfvec[]) AS made (id, embedding),
                 LATERAL (SELECT FROM passages WHERE org_id = $1 AND space_id = $2 AND id = made.id FOR KEY SHARE) kept
             ON CONFLICT DO NOTHING",
        )
        .bind(model)
        .bind(vectors.iter().map(|(id, _)| *id).collect::<Vec<_>>())
        .bind(vectors.iter().map(|(_, vector)| half_vector(vector)).collect::<Vec<_>>())
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// The cosine similarity of `query` to every passage that `model` has embedded.
    pub async fn similarities(
        &mut self,
        model: &str,
        query: &[f32],
    ) -> Result<Vec<(PassageId, f32)>> {
        // Two arrays in one row cost far less to send than a row for each passage.
        let scan = self.query_as(
            "SELECT coalesce(array_agg(passage_id), '{}'),
                    coalesce(array_agg(-(embedding <#> $4)::real), '{}')
             FROM vectors WHERE org_id = $1 AND space_id = $2 AND model = $3",
        );
        let (ids, similarities): (Vec<PassageId>, Vec<f32>) =
            scan.bind(model).bind(half_vector(query)).fetch_one(self.connection()).await?;
        Ok(ids.into_iter().zip(similarities).collect())
    }
}

fn half_vector(vector: &[f32]) -> HalfVector {
    vector.iter().copied().map(f16::from_f32).collect::<Vec<_>>().into()
}
