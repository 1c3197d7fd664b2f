//! Runs BERT weights that are published only as safetensors, by laying the network out for ONNX
//! Runtime's fused operators. One runtime then serves every model.

use std::{error::Error, fs, path::Path};

use ort::{
    editor::{Graph, Model, Node, ONNX_DOMAIN, Opset},
    memory::Allocator,
    operator::Attribute,
    session::{Session, builder::SessionBuilder},
    value::{Outlet, Shape, SymbolicDimensions, Tensor, TensorElementType, ValueType},
};
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const FUSED_DOMAIN: &str = "com.microsoft";
const INPUTS: [&str; 3] = ["input_ids", "token_type_ids", "attention_mask"];

#[derive(Deserialize)]
struct Config {
    model_type: String,
    hidden_act: String,
    num_hidden_layers: usize,
    num_attention_heads: i64,
    layer_norm_eps: f32,
}

struct Network<'a> {
    config: Config,
    weights: SafeTensors<'a>,
    graph: Graph,
    names: usize,
}

/// Its output is a state for each token or, if the weights include a classifier, that one's score.
pub(super) fn session(folder: &Path, options: &SessionBuilder) -> Result<Session> {
    let config: Config = serde_json::from_slice(&fs::read(folder.join("config.json"))?)?;
    if (&*config.model_type, &*config.hidden_act) != ("bert", "gelu") {
        return Err(
            "only BERT models are read from safetensors; use an ONNX export of this one".into()
        );
    }
    let bytes = fs::read(folder.join("model.safetensors"))?;
    let mut network = Network {
        config,
        weights: SafeTensors::deserialize(&bytes)?,
        graph: Graph::new()?,
        names: 0,
    };
    network.graph.set_inputs(INPUTS.map(|name| outlet(name, TensorElementType::Int64, 2)))?;

    let (mut states, lengths) = network.embeddings()?;
    for layer in 0..network.config.num_hidden_layers {
        states = network.layer(&format!("encoder.layer.{layer}"), &states, &lengths)?;
    }
    let (output, rank) = match network.weights.tensor("classifier.weight") {
        Ok(_) => (network.classifier(&states)?, 2),
        Err(_) => (states, 3),
    };
    network.graph.set_outputs([outlet(&output, TensorElementType::Float32, rank)])?;

    let mut model = Model::new([Opset::new(ONNX_DOMAIN, 17)?, Opset::new(FUSED_DOMAIN, 1)?])?;
    model.set_graph(network.graph)?;
    Ok(model.into_session(options)?)
}

impl Network<'_> {
    /// The first states, and how many tokens of each text are not padding.
    fn embeddings(&mut self) -> Result<(String, String)> {
        const INT32: i64 = 6;
        let mut narrow = |input: &str| {
            self.node("Cast", ONNX_DOMAIN, &[input], vec![Attribute::new("to", INT32)?])
        };
        let mut inputs = vec![narrow(INPUTS[0])?, narrow(INPUTS[1])?];
        let mask = narrow(INPUTS[2])?;
        for name in [
            "word_embeddings.weight",
            "position_embeddings.weight",
            "token_type_embeddings.weight",
            "LayerNorm.weight",
            "LayerNorm.bias",
        ] {
            inputs.push(self.stored(&[format!("embeddings.{name}")], false)?);
        }
        inputs.push(mask);
        let outputs = [self.name(), self.name()];
        let epsilon = Attribute::new("epsilon", self.config.layer_norm_eps)?;
        self.graph.add_node(Node::new(
            "EmbedLayerNormalization",
            FUSED_DOMAIN,
            &outputs[0],
            &inputs,
            &outputs,
            [epsilon],
        )?)?;
        Ok(outputs.into())
    }

    fn layer(&mut self, layer: &str, input: &str, lengths: &str) -> Result<String> {
        let joined = |part: &str| {
            ["query", "key", "value"].map(|role| format!("{layer}.attention.self.{role}.{part}"))
        };
        let (weight, bias) =
            (self.stored(&joined("weight"), true)?, self.stored(&joined("bias"), false)?);
        let heads = Attribute::new("num_heads", self.config.num_attention_heads)?;
        let attended =
            self.node("Attention", FUSED_DOMAIN, &[input, &weight, &bias, lengths], vec![heads])?;
        let attended =
            self.add_and_normalize(&format!("{layer}.attention.output"), &attended, input)?;

        let (widened, bias) = self.dense(&format!("{layer}.intermediate.dense"), &attended)?;
        let widened = self.node("BiasGelu", FUSED_DOMAIN, &[&widened, &bias], vec![])?;
        self.add_and_normalize(&format!("{layer}.output"), &widened, &attended)
    }

    fn add_and_normalize(&mut self, block: &str, input: &str, skip: &str) -> Result<String> {
        let (projected, bias) = self.dense(&format!("{block}.dense"), input)?;
        let scale = self.stored(&[format!("{block}.LayerNorm.weight")], false)?;
        let shift = self.stored(&[format!("{block}.LayerNorm.bias")], false)?;
        let epsilon = Attribute::new("epsilon", self.config.layer_norm_eps)?;
        self.node(
            "SkipLayerNormalization",
            FUSED_DOMAIN,
            &[&projected, skip, &scale, &shift, &bias],
            vec![epsilon],
        )
    }

    fn classifier(&mut self, states: &str) -> Result<String> {
        let first =
            self.node("Constant", ONNX_DOMAIN, &[], vec![Attribute::new("value_int", 0_i64)?])?;
        let start_mark = self.node(
            "Gather",
            ONNX_DOMAIN,
            &[states, &first],
            vec![Attribute::new("axis", 1_i64)?],
        )?;
        let (pooled, bias) = self.dense("pooler.dense", &start_mark)?;
        let pooled = self.node("Add", ONNX_DOMAIN, &[&pooled, &bias], vec![])?;
        let pooled = self.node("Tanh", ONNX_DOMAIN, &[&pooled], vec![])?;
        let (score, bias) = self.dense("classifier", &pooled)?;
        self.node("Add", ONNX_DOMAIN, &[&score, &bias], vec![])
    }

    /// The product, and the bias that is still to be added to it.
    fn dense(&mut self, name: &str, input: &str) -> Result<(String, String)> {
        let weight = self.stored(&[format!("{name}.weight")], true)?;
        Ok((
            self.node("MatMul", ONNX_DOMAIN, &[input, &weight], vec![])?,
            self.stored(&[format!("{name}.bias")], false)?,
        ))
    }

    fn node(
        &mut self,
        operator: &str,
        domain: &str,
        inputs: &[&str],
        attributes: Vec<Attribute>,
    ) -> Result<String> {
        let output = self.name();
        self.graph.add_node(Node::new(
            operator,
            domain,
            &output,
            inputs,
            [&output],
            attributes,
        )?)?;
        Ok(output)
    }

    /// Adds stored tensors to the graph, one after another along their first axis. PyTorch keeps a
    /// layer's weights by output, and ONNX wants them by input.
    fn stored(&mut self, names: &[String], transposed: bool) -> Result<String> {
        let (mut values, mut shape) = (Vec::new(), Vec::new());
        for name in names {
            let tensor = self
                .weights
                .tensor(name)
                .or_else(|_| self.weights.tensor(&format!("bert.{name}")))?;
            if tensor.dtype() != Dtype::F32 || tensor.shape().is_empty() {
                return Err(format!("{name} is not an array of 32-bit floats").into());
            }
            values
                .extend(tensor.data().as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)));
            shape = tensor.shape().to_vec();
        }
        shape[0] *= names.len();
        if let (true, &[rows, columns]) = (transposed, &shape[..]) {
            values = (0..values.len()).map(|at| values[at % rows * columns + at / rows]).collect();
            shape.reverse();
        }
        let mut tensor = Tensor::<f32>::new(&Allocator::default(), shape)?;
        tensor.extract_tensor_mut().1.copy_from_slice(&values);
        let name = self.name();
        self.graph.add_initializer(&name, tensor, false)?;
        Ok(name)
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("value{}", self.names)
    }
}

fn outlet(name: &str, element: TensorElementType, rank: usize) -> Outlet {
    let shape = Shape::new(vec![-1; rank]);
    Outlet::new(
        name,
        ValueType::Tensor {
            ty: element,
            shape,
            dimension_symbols: SymbolicDimensions::empty(rank),
        },
    )
}
