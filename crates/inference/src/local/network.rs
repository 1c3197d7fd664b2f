//! Lays out a transformer that is published only as weights, for ONNX Runtime's fused operators.
//! One runtime then serves every model.

use std::{fmt::Debug, fs, path::Path};

use ort::{
    editor::{Graph, Model, Node, ONNX_DOMAIN, Opset},
    memory::Allocator,
    operator::Attribute,
    session::{Session, builder::SessionBuilder},
    value::{
        Outlet, PrimitiveTensorElementType, Shape, SymbolicDimensions, Tensor, TensorElementType,
        ValueType,
    },
};
use serde::{Deserialize, de::DeserializeOwned};

use super::weights::{Result, Weights};

const FUSED_DOMAIN: &str = "com.microsoft";
/// Half of what fits, since a processor without VNNI adds pairs of products in 16 bits.
const LARGEST_WEIGHT: f32 = 64.0;

#[derive(Deserialize)]
pub(super) struct Config {
    pub model_type: String,
    pub hidden_act: String,
    pub num_hidden_layers: usize,
    pub num_attention_heads: i64,
    pub layer_norm_eps: f32,
}

/// Its methods add nodes, and return the names of the values that those give.
pub(super) struct Network<'a> {
    pub config: Config,
    pub weights: &'a Weights,
    /// Its products are taken in 8 bits, so each text's result depends a little on the rest of its batch.
    pub is_quantized: bool,
    graph: Graph,
    names: usize,
}

pub(super) fn read_config<T: DeserializeOwned>(folder: &Path) -> Result<T> {
    Ok(serde_json::from_slice(&fs::read(folder.join("config.json"))?)?)
}

impl<'a> Network<'a> {
    /// Each input has a name, a type and a rank.
    pub fn new(
        config: Config,
        weights: &'a Weights,
        inputs: &[(&str, TensorElementType, usize)],
    ) -> Result<Self> {
        let mut graph = Graph::new()?;
        graph
            .set_inputs(inputs.iter().map(|&(name, element, rank)| outlet(name, element, rank)))?;
        Ok(Self { config, weights, is_quantized: false, graph, names: 0 })
    }

    pub fn finish(
        mut self,
        output: &str,
        rank: usize,
        options: &SessionBuilder,
    ) -> Result<Session> {
        self.graph.set_outputs([outlet(output, TensorElementType::Float32, rank)])?;
        let mut model = Model::new([Opset::new(ONNX_DOMAIN, 17)?, Opset::new(FUSED_DOMAIN, 1)?])?;
        model.set_graph(self.graph)?;
        Ok(model.into_session(options)?)
    }

    /// All of a layer that follows its attention.
    pub fn after_attention(&mut self, layer: &str, attended: &str, input: &str) -> Result<String> {
        let attended =
            self.add_and_normalize(&format!("{layer}.attention.output"), attended, input)?;
        let widened = self.dense_with_gelu(&format!("{layer}.intermediate.dense"), &attended)?;
        self.add_and_normalize(&format!("{layer}.output"), &widened, &attended)
    }

    /// The state of the mark that starts each text.
    pub fn first_token(&mut self, states: &str) -> Result<String> {
        let first = self.node("Constant", &[], vec![Attribute::new("value_int", 0_i64)?])?;
        self.node("Gather", &[states, &first], vec![Attribute::new("axis", 1_i64)?])
    }

    pub fn dense(&mut self, name: &str, input: &str) -> Result<String> {
        let (product, bias) = self.product_and_bias(name, input)?;
        self.node("Add", &[&product, &bias], vec![])
    }

    pub fn dense_with_gelu(&mut self, name: &str, input: &str) -> Result<String> {
        let (product, bias) = self.product_and_bias(name, input)?;
        let [output] = self.fused("BiasGelu", &[&product, &bias], vec![])?;
        Ok(output)
    }

    pub fn normalize(&mut self, block: &str, input: &str) -> Result<String> {
        let [scale, shift] = self.scale_and_shift(block)?;
        self.node("LayerNormalization", &[input, &scale, &shift], vec![self.epsilon()?])
    }

    pub fn epsilon(&self) -> Result<Attribute> {
        Ok(Attribute::new("epsilon", self.config.layer_norm_eps)?)
    }

    pub fn node(
        &mut self,
        operator: &str,
        inputs: &[&str],
        attributes: Vec<Attribute>,
    ) -> Result<String> {
        let [output] = self.add(operator, ONNX_DOMAIN, inputs, attributes)?;
        Ok(output)
    }

    pub fn fused<const OUTPUTS: usize>(
        &mut self,
        operator: &str,
        inputs: &[&str],
        attributes: Vec<Attribute>,
    ) -> Result<[String; OUTPUTS]> {
        self.add(operator, FUSED_DOMAIN, inputs, attributes)
    }

    /// Adds stored tensors to the graph, one after another along their first axis. PyTorch keeps a
    /// layer's weights by output, and ONNX wants them by input.
    pub fn stored(&mut self, names: &[String], transposed: bool) -> Result<String> {
        let (values, shape) = self.weights.joined(names)?;
        match (transposed, &shape[..]) {
            (true, &[rows, columns]) => self.constant(&transpose(&values, rows), &[columns, rows]),
            _ => self.constant(&values, &shape),
        }
    }

    /// The same for a layer's weights, as small integers with a scale for each output.
    pub fn quantized(&mut self, names: &[String]) -> Result<[String; 2]> {
        let (values, shape) = self.weights.joined(names)?;
        let [outputs @ (1..), inputs @ (1..)] = shape[..] else {
            return Err(format!("{names:?} is no matrix").into());
        };
        let largest = |row: &[f32]| row.iter().map(|it| it.abs()).fold(f32::EPSILON, f32::max);
        let scales = Vec::from_iter(values.chunks(inputs).map(|row| largest(row) / LARGEST_WEIGHT));
        let small =
            values.iter().enumerate().map(|(at, it)| (it / scales[at / inputs]).round() as i8);
        let small = transpose(&Vec::from_iter(small), outputs);
        Ok([self.constant(&small, &[inputs, outputs])?, self.constant(&scales, &[outputs])?])
    }

    fn constant<T>(&mut self, values: &[T], shape: &[usize]) -> Result<String>
    where
        T: PrimitiveTensorElementType + Copy + Debug + 'static,
    {
        let mut tensor = Tensor::<T>::new(&Allocator::default(), shape.to_vec())?;
        tensor.extract_tensor_mut().1.copy_from_slice(values);
        let name = self.name();
        self.graph.add_initializer(&name, tensor, false)?;
        Ok(name)
    }

    fn add_and_normalize(&mut self, block: &str, input: &str, skip: &str) -> Result<String> {
        let (product, bias) = self.product_and_bias(&format!("{block}.dense"), input)?;
        let [scale, shift] = self.scale_and_shift(block)?;
        let inputs = [&product, skip, &scale, &shift, &bias];
        let [output] = self.fused("SkipLayerNormalization", &inputs, vec![self.epsilon()?])?;
        Ok(output)
    }

    fn scale_and_shift(&mut self, block: &str) -> Result<[String; 2]> {
        let mut part = |part| self.stored(&[format!("{block}.LayerNorm.{part}")], false);
        Ok([part("weight")?, part("bias")?])
    }

    fn product_and_bias(&mut self, name: &str, input: &str) -> Result<(String, String)> {
        let weight = [format!("{name}.weight")];
        let [product] = if self.is_quantized {
            let [weight, scales] = self.quantized(&weight)?;
            self.fused("DynamicQuantizeMatMul", &[input, &weight, &scales], vec![])?
        } else {
            let weight = self.stored(&weight, true)?;
            self.add("MatMul", ONNX_DOMAIN, &[input, &weight], vec![])?
        };
        Ok((product, self.stored(&[format!("{name}.bias")], false)?))
    }

    pub fn add<const OUTPUTS: usize>(
        &mut self,
        operator: &str,
        domain: &str,
        inputs: &[&str],
        attributes: Vec<Attribute>,
    ) -> Result<[String; OUTPUTS]> {
        let outputs = std::array::from_fn(|_| self.name());
        let node = Node::new(operator, domain, &outputs[0], inputs, &outputs, attributes)?;
        self.graph.add_node(node)?;
        Ok(outputs)
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("value{}", self.names)
    }
}

fn transpose<T: Copy>(values: &[T], rows: usize) -> Vec<T> {
    let columns = values.len() / rows.max(1);
    (0..values.len()).map(|at| values[at % rows * columns + at / rows]).collect()
}

fn outlet(name: &str, element: TensorElementType, rank: usize) -> Outlet {
    let shape = Shape::new(vec![-1; rank]);
    let dimension_symbols = SymbolicDimensions::empty(rank);
    Outlet::new(name, ValueType::Tensor { ty: element, shape, dimension_symbols })
}
