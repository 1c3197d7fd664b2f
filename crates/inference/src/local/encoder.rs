//! Runs a text model: for vectors, pooling its output over the tokens, or for a pair's score.

use std::sync::Arc;

use ort::{
    session::{Session, SessionInputValue},
    value::Tensor,
};
use tokenizers::Tokenizer;

use super::{LoadError, Loader, bert};
use crate::{
    ModelError,
    recipe::{Pooling, Recipe},
};

/// Larger runs are no faster on a CPU, and the runtime keeps the memory of its largest run.
const TOKENS_PER_RUN: usize = 384;
/// Padding is at most one part in this many of a window.
const LIKE_LENGTH: usize = 12;
/// What a cross-encoder reads of a query, and of the pair. It only reorders, so a cut loses nothing.
const QUERY_BYTES: usize = 300;
const PAIR_TOKENS: usize = 384;

pub struct Encoder {
    session: Session,
    tokenizer: Arc<Tokenizer>,
    takes_token_types: bool,
    recipe: Recipe,
}

/// One input of the model: tokens between its start and end marks.
struct Window {
    text: usize,
    ids: Vec<u32>,
    types: Vec<u32>,
}

impl Encoder {
    pub(super) fn open(
        loader: &Loader,
        tokenizer: Arc<Tokenizer>,
        onnx_file: &str,
        threads: usize,
    ) -> Result<Self, LoadError> {
        let open = || -> Result<Session, Box<dyn std::error::Error>> {
            let (mut options, exported) = (loader.options(threads)?, loader.folder.join(onnx_file));
            if exported.is_file() {
                Ok(options.commit_from_file(exported)?)
            } else {
                bert::session(&loader.folder, &options)
            }
        };
        let session = open().map_err(|error| LoadError::file(&loader.folder, error))?;
        let takes_token_types =
            session.inputs().iter().any(|input| input.name() == "token_type_ids");
        let recipe =
            Recipe::read(&loader.folder).map_err(|error| LoadError::file(&loader.folder, error))?;
        Ok(Self { session, tokenizer, takes_token_types, recipe })
    }

    /// For each text, the sum of its pooled outputs. The caller scales it to unit length.
    pub(super) fn embed(
        &mut self,
        texts: &[String],
        are_queries: bool,
    ) -> Result<Vec<Vec<f32>>, ModelError> {
        let mut windows = Vec::new();
        for (index, text) in texts.iter().enumerate() {
            let prefix =
                if are_queries { &self.recipe.before_query } else { &self.recipe.before_passage };
            windows.extend(self.windows(index, &format!("{prefix}{text}"))?);
        }
        let (mut sums, pooling) = (vec![Vec::new(); texts.len()], self.recipe.pooling);
        self.run(windows, 3, |window, states, dimensions| {
            let sum: &mut Vec<f32> = &mut sums[window.text];
            sum.resize(dimensions, 0.0);
            let (count, states) = (window.ids.len(), states.chunks(dimensions));
            let (skipped, taken) = match pooling {
                Pooling::Mean => (0, count),
                Pooling::First => (0, 1),
                Pooling::Last => (count - 1, 1),
            };
            for state in states.skip(skipped).take(taken) {
                sum.iter_mut().zip(state).for_each(|(sum, value)| *sum += value);
            }
        })?;
        Ok(sums)
    }

    pub(super) fn score(
        &mut self,
        query: &str,
        passages: &[String],
    ) -> Result<Vec<f32>, ModelError> {
        let query = &query[..query.floor_char_boundary(QUERY_BYTES)];
        let pair = |(text, passage): (usize, &String)| {
            let encoding = self
                .tokenizer
                .encode_fast((query, passage.as_str()), true)
                .map_err(|_| untokenizable())?;
            let cut = |values: &[u32]| values.iter().copied().take(PAIR_TOKENS).collect();
            Ok(Window { text, ids: cut(encoding.get_ids()), types: cut(encoding.get_type_ids()) })
        };
        let windows = passages.iter().enumerate().map(pair).collect::<Result<_, ModelError>>()?;
        let mut scores = vec![0.0; passages.len()];
        self.run(windows, 2, |window, output, _| scores[window.text] = output[0])?;
        Ok(scores)
    }

    fn windows(&self, index: usize, text: &str) -> Result<Vec<Window>, ModelError> {
        let encoding = self.tokenizer.encode_fast(text, true).map_err(|_| untokenizable())?;
        let [start, body @ .., end] = encoding.get_ids() else { return Err(untokenizable()) };
        let window = |body: &[u32]| Window {
            text: index,
            ids: [&[*start], body, &[*end]].concat(),
            types: Vec::new(),
        };
        if body.is_empty() {
            return Ok(vec![window(body)]);
        }
        let count = body.len().div_ceil(self.recipe.window_tokens - 2);
        Ok(body.chunks(body.len().div_ceil(count)).map(window).collect())
    }

    /// Runs windows of like length together, and hands `take` each one's output and its last axis's size.
    fn run(
        &mut self,
        mut windows: Vec<Window>,
        rank: usize,
        mut take: impl FnMut(&Window, &[f32], usize),
    ) -> Result<(), ModelError> {
        windows.sort_by_key(|window| std::cmp::Reverse(window.ids.len()));
        let mut rest = windows.as_slice();
        while let Some(width) = rest.first().map(|longest| longest.ids.len()) {
            let alike = rest.partition_point(|it| width - it.ids.len() <= width / LIKE_LENGTH);
            let (batch, later) = rest.split_at((TOKENS_PER_RUN / width).clamp(1, alike));
            let mut inputs = vec![
                ("input_ids", padded(batch, width, |window| window.ids.clone())?),
                ("attention_mask", padded(batch, width, |window| vec![1; window.ids.len()])?),
            ];
            if self.takes_token_types {
                inputs
                    .push(("token_type_ids", padded(batch, width, |window| window.types.clone())?));
            }
            let outputs = self.session.run(inputs).map_err(failed)?;
            let (shape, values) = outputs[0].try_extract_tensor::<f32>().map_err(failed)?;
            if shape.len() != rank || values.is_empty() {
                return Err(ModelError::unavailable(
                    "the model is not of the kind that this use needs",
                ));
            }
            for (window, output) in batch.iter().zip(values.chunks(values.len() / batch.len())) {
                take(window, output, shape[rank - 1] as usize);
            }
            rest = later;
        }
        Ok(())
    }
}

fn padded(
    batch: &[Window],
    width: usize,
    row: fn(&Window) -> Vec<u32>,
) -> Result<SessionInputValue<'static>, ModelError> {
    let values = batch.iter().flat_map(|window| {
        row(window).into_iter().map(i64::from).chain(std::iter::repeat(0)).take(width)
    });
    Ok(Tensor::from_array(([batch.len(), width], values.collect::<Vec<i64>>()))
        .map_err(failed)?
        .into())
}

fn failed(error: ort::Error) -> ModelError {
    ModelError::Failed(error.to_string())
}

fn untokenizable() -> ModelError {
    ModelError::Failed("the text cannot be tokenized".into())
}
