//! Values on their way into a statement, and out of one.

use cairn_core::{Error, Result};
use half::{f16, slice::HalfFloatSliceExt};
use pgvector::HalfVector;

/// One column of a batch, for `unnest`.
pub(crate) fn each<'a, T, V>(items: &'a [T], value: impl Fn(&'a T) -> V) -> Vec<V> {
    items.iter().map(value).collect()
}

/// The row of a statement that gives one, unless access has just ended.
pub(crate) fn only<T>(mut rows: Vec<T>) -> Result<T> {
    rows.pop().ok_or(Error::NotFound("resource"))
}

/// `None` if a statement failed because a unique name was taken.
pub(crate) fn unless_taken<T>(outcome: sqlx::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(sqlx::Error::Database(error)) if error.is_unique_violation() => Ok(None),
        outcome => Ok(Some(outcome?)),
    }
}

pub(crate) fn half_vector(vector: &[f32]) -> HalfVector {
    vector.iter().copied().map(f16::from_f32).collect::<Vec<_>>().into()
}

pub(crate) fn full_vector(vector: &HalfVector) -> Vec<f32> {
    vector.as_slice().to_f32_vec()
}
