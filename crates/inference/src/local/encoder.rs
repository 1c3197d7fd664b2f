//! Text to vector: tokenize, run the model, and average its output over the tokens.

use std::{path::Path, sync::Arc};

use ort::{
    environment::Environment,
    session::{Session, SessionInputValue},
    value::Tensor,
};
use tokenizers::Tokenizer;

use super::{LoadError, hub::ONNX_FILE};
use crate::EmbedError;

/// The length that sentence models are trained on. A longer text is read in several windows.
const WINDOW_TOKENS: usize = 256;
/// Larger runs are no faster on a CPU, and the runtime keeps the memory of its largest run.
const TOKENS_PER_RUN: usize = 512;

pub(super) struct Encoder {
    session: Session,
    tokenizer: Arc<Tokenizer>,
    takes_token_types: bool,
}

/// A stretch of one text's tokens, between the model's start and end marks.
struct Window {
    text: usize,
    ids: Vec<i64>,
}

impl Encoder {
    pub fn load(
        environment: &Environment,
        folder: &Path,
        tokenizer: Arc<Tokenizer>,
        threads: usize,
    ) -> Result<Self, LoadError> {
        let path = folder.join(ONNX_FILE);
        let open = || -> ort::Result<Session> {
            Session::builder(environment)?
                .with_intra_threads(threads)?
                // Idle threads would spin on cores that Postgres needs.
                .with_config_entry("session.intra_op.allow_spinning", "0")?
                .commit_from_file(&path)
        };
        let session = open().map_err(|error| LoadError::file(&path, error))?;
        let takes_token_types =
            session.inputs().iter().any(|input| input.name() == "token_type_ids");
        Ok(Self { session, tokenizer, takes_token_types })
    }

    /// For each text, the sum of its tokens' outputs. The caller scales it to unit length.
    pub fn embed(&mut self, texts: &[String]) -> Result<Vec<Vec<f32>>, EmbedError> {
        let mut windows = Vec::new();
        for (index, text) in texts.iter().enumerate() {
            windows.extend(self.windows(index, text)?);
        }
        windows.sort_by_key(|window| std::cmp::Reverse(window.ids.len()));

        let mut sums = vec![Vec::new(); texts.len()];
        let mut rest = windows.as_slice();
        while let Some(longest) = rest.first() {
            let (run, later) =
                rest.split_at((TOKENS_PER_RUN / longest.ids.len()).clamp(1, rest.len()));
            self.run(run, &mut sums).map_err(|error| EmbedError::Failed(error.to_string()))?;
            rest = later;
        }
        Ok(sums)
    }

    fn windows(&self, index: usize, text: &str) -> Result<Vec<Window>, EmbedError> {
        let failed = || EmbedError::Failed("the text cannot be tokenized".into());
        let encoding = self.tokenizer.encode_fast(text, true).map_err(|_| failed())?;
        let [start, body @ .., end] = encoding.get_ids() else { return Err(failed()) };
        let window = |body: &[u32]| Window {
            text: index,
            ids: [start].into_iter().chain(body).chain([end]).map(|&id| i64::from(id)).collect(),
        };
        if body.is_empty() {
            return Ok(vec![window(body)]);
        }
        let count = body.len().div_ceil(WINDOW_TOKENS - 2);
        Ok(body.chunks(body.len().div_ceil(count)).map(window).collect())
    }

    /// Runs windows, longest first, and adds their outputs to their texts' sums.
    fn run(&mut self, windows: &[Window], sums: &mut [Vec<f32>]) -> ort::Result<()> {
        let width = windows[0].ids.len();
        let padded = |value: fn(i64) -> i64| -> ort::Result<SessionInputValue> {
            let row = |window: &Window| {
                let mut row: Vec<i64> = window.ids.iter().map(|&id| value(id)).collect();
                row.resize(width, 0);
                row
            };
            let values: Vec<i64> = windows.iter().flat_map(row).collect();
            Ok(Tensor::from_array(([windows.len(), width], values))?.into())
        };
        let mut inputs = vec![("input_ids", padded(|id| id)?), ("attention_mask", padded(|_| 1)?)];
        if self.takes_token_types {
            inputs.push(("token_type_ids", padded(|_| 0)?));
        }

        let outputs = self.session.run(inputs)?;
        let (shape, states) = outputs[0].try_extract_tensor::<f32>()?;
        let &[_, _, dimensions] = &shape[..] else {
            return Err(ort::Error::new("the model's first output is not a vector for each token"));
        };
        let dimensions = dimensions as usize;
        for (window, states) in windows.iter().zip(states.chunks(width * dimensions)) {
            let sum = &mut sums[window.text];
            sum.resize(dimensions, 0.0);
            for state in states.chunks(dimensions).take(window.ids.len()) {
                sum.iter_mut().zip(state).for_each(|(sum, value)| *sum += value);
            }
        }
        Ok(())
    }
}
