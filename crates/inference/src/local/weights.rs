//! Reads a safetensors file piece by piece, so that no more of it is in memory than is in use.

use std::{error::Error, fs::File, io::Read, ops::Range, os::unix::fs::FileExt, path::Path};

use safetensors::{
    Dtype,
    tensor::{Metadata, TensorInfo},
};

pub(super) const WEIGHTS_FILE: &str = "model.safetensors";
const FLOAT_BYTES: usize = 4;

pub(super) type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub(super) struct Weights {
    file: File,
    index: Metadata,
    data_start: u64,
    /// A model with a classifier on top keeps the rest of its weights under this name.
    family: &'static str,
}

impl Weights {
    pub fn open(folder: &Path, family: &'static str) -> Result<Self> {
        let (mut file, mut length) = (File::open(folder.join(WEIGHTS_FILE))?, [0; 8]);
        file.read_exact(&mut length)?;
        let (length, mut index) = (u64::from_le_bytes(length), Vec::new());
        (&file).take(length).read_to_end(&mut index)?;
        let data_start = 8 + index.len() as u64;
        Ok(Self { file, index: serde_json::from_slice(&index)?, data_start, family })
    }

    pub fn shape(&self, name: &str) -> Result<&[usize]> {
        Ok(&self.find(name)?.shape)
    }

    pub fn values(&self, name: &str) -> Result<Vec<f32>> {
        self.rows(name, 0..self.shape(name)?[0])
    }

    /// Tensors of one shape, one after another along their first axis, and the shape of the whole.
    pub fn joined(&self, names: &[String]) -> Result<(Vec<f32>, Vec<usize>)> {
        let (mut values, mut shape) = (Vec::new(), Vec::new());
        for name in names {
            values.append(&mut self.values(name)?);
            shape = self.shape(name)?.to_vec();
        }
        shape[0] *= names.len();
        Ok((values, shape))
    }

    pub fn rows(&self, name: &str, rows: Range<usize>) -> Result<Vec<f32>> {
        let TensorInfo { shape, data_offsets, .. } = self.find(name)?;
        if rows.end > shape[0] {
            return Err(format!("{name} has too few rows").into());
        }
        let row_bytes = shape[1..].iter().product::<usize>() * FLOAT_BYTES;
        let mut bytes = vec![0; rows.len() * row_bytes];
        let start = self.data_start + (data_offsets.0 + rows.start * row_bytes) as u64;
        self.file.read_exact_at(&mut bytes, start)?;
        Ok(bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect())
    }

    fn find(&self, name: &str) -> Result<&TensorInfo> {
        let found = self.index.info(name);
        let found = found.or_else(|| self.index.info(&format!("{}.{name}", self.family)));
        let floats = found.filter(|info| info.dtype == Dtype::F32 && !info.shape.is_empty());
        Ok(floats.ok_or_else(|| format!("it has no array of 32-bit floats called {name}"))?)
    }
}
