//! BERT, for the embedders and rerankers that are published only as safetensors.

use std::path::Path;

use ort::{
    editor::ONNX_DOMAIN,
    operator::Attribute,
    session::{Session, builder::SessionBuilder},
    value::TensorElementType::Int64,
};

use super::{
    network::{Config, Network, read_config},
    weights::{Result, Weights},
};

const INPUTS: [&str; 3] = ["input_ids", "token_type_ids", "attention_mask"];

/// Its output is a state for each token or, if the weights include a classifier, that one's score.
pub(super) fn session(folder: &Path, options: &SessionBuilder) -> Result<Session> {
    let config: Config = read_config(folder)?;
    if (&*config.model_type, &*config.hidden_act) != ("bert", "gelu") {
        return Err(
            "only BERT models are read from safetensors; use an ONNX export of this one".into()
        );
    }
    let weights = Weights::open(folder, "bert")?;
    let mut network = Network::new(config, &weights, &INPUTS.map(|name| (name, Int64, 2)))?;
    // A score only reorders, whereas a vector is stored.
    let gives_a_score = weights.shape("classifier.weight").is_ok();
    network.is_quantized = gives_a_score;
    let [mut states, lengths] = embeddings(&mut network)?;
    for number in 0..network.config.num_hidden_layers {
        let layer = format!("encoder.layer.{number}");
        let mut attended = attention(&mut network, &layer, &states, &lengths)?;
        // The score is read from the start mark, so the rest of the last layer is for that alone.
        if gives_a_score && number + 1 == network.config.num_hidden_layers {
            (attended, states) = (network.first_token(&attended)?, network.first_token(&states)?);
            network.is_quantized = false;
        }
        states = network.after_attention(&layer, &attended, &states)?;
    }
    if !gives_a_score {
        return network.finish(&states, 3, options);
    }
    let pooled = network.dense("pooler.dense", &states)?;
    let pooled = network.node("Tanh", &[&pooled], vec![])?;
    let score = network.dense("classifier", &pooled)?;
    network.finish(&score, 2, options)
}

/// The first states, and how many tokens of each text are not padding.
fn embeddings(network: &mut Network) -> Result<[String; 2]> {
    const INT32: i64 = 6;
    let mut narrow =
        |input: &str| network.node("Cast", &[input], vec![Attribute::new("to", INT32)?]);
    let mut inputs = vec![narrow(INPUTS[0])?, narrow(INPUTS[1])?];
    let mask = narrow(INPUTS[2])?;
    for name in [
        "word_embeddings.weight",
        "position_embeddings.weight",
        "token_type_embeddings.weight",
        "LayerNorm.weight",
        "LayerNorm.bias",
    ] {
        inputs.push(network.stored(&[format!("embeddings.{name}")], false)?);
    }
    inputs.push(mask);
    let inputs = Vec::from_iter(inputs.iter().map(String::as_str));
    network.fused("EmbedLayerNormalization", &inputs, vec![network.epsilon()?])
}

fn attention(network: &mut Network, layer: &str, input: &str, lengths: &str) -> Result<String> {
    let joined = |part: &str| {
        ["query", "key", "value"].map(|role| format!("{layer}.attention.self.{role}.{part}"))
    };
    let bias = network.stored(&joined("bias"), false)?;
    let heads = vec![Attribute::new("num_heads", network.config.num_attention_heads)?];
    let [attended] = if network.is_quantized {
        let [weight, scales] = network.quantized(&joined("weight"))?;
        let [input, scale, zero] =
            network.add("DynamicQuantizeLinear", ONNX_DOMAIN, &[input], vec![])?;
        network.fused(
            "QAttention",
            &[&input, &weight, &bias, &scale, &scales, lengths, &zero],
            heads,
        )?
    } else {
        let weight = network.stored(&joined("weight"), true)?;
        network.fused("Attention", &[input, &weight, &bias, lengths], heads)?
    };
    Ok(attended)
}
