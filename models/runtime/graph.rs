//! Writes ONNX graphs. Field numbers are those of `onnx.proto`.

use std::cell::RefCell;

const IR_VERSION: u64 = 9;
/// The first with `Gelu`.
const OPSET: u64 = 20;
const FLOAT: u64 = 1;
const INT8: u64 = 3;
const INT64: u64 = 7;

/// The name of every graph's one output.
pub(crate) const OUTPUT: &str = "output";

/// A tensor of a [`Graph`].
#[derive(Clone, Copy)]
pub(crate) struct Value(usize);

/// The length of one axis of an input.
#[derive(Clone, Copy)]
pub(crate) enum Axis {
    Fixed(usize),
    Free(&'static str),
}

#[derive(Clone, Copy)]
pub(crate) enum Attribute<'a> {
    Float(f32),
    Integer(i64),
    Integers(&'a [i64]),
}

/// A graph under construction. Its methods take `&self`, so that calls can nest.
#[derive(Default)]
pub(crate) struct Graph {
    body: RefCell<Message>,
    names: RefCell<Vec<String>>,
}

impl Graph {
    pub fn input(&self, name: &str, shape: &[Axis]) -> Value {
        self.body.borrow_mut().bytes(11, &describe(name, Some(shape)).0);
        self.named(Some(name))
    }

    pub fn floats(&self, shape: &[usize], values: &[f32]) -> Value {
        self.constant(shape, FLOAT, bytemuck::cast_slice(values))
    }

    pub fn int8(&self, shape: &[usize], values: &[i8]) -> Value {
        self.constant(shape, INT8, bytemuck::cast_slice(values))
    }

    /// A list, such as a shape.
    pub fn integers(&self, values: &[i64]) -> Value {
        self.constant(&[values.len()], INT64, bytemuck::cast_slice(values))
    }

    pub fn apply(&self, operator: &str, inputs: &[Value]) -> Value {
        self.apply_with(operator, inputs, &[])
    }

    pub fn apply_with(&self, operator: &str, inputs: &[Value], attributes: &[(&str, Attribute)]) -> Value {
        let output = self.named(None);
        self.node(operator, inputs, attributes, &[output]);
        output
    }

    pub fn apply_many<const OUTPUTS: usize>(&self, operator: &str, inputs: &[Value]) -> [Value; OUTPUTS] {
        let outputs = [(); OUTPUTS].map(|()| self.named(None));
        self.node(operator, inputs, &[], &outputs);
        outputs
    }

    pub fn add(&self, left: Value, right: Value) -> Value {
        self.apply("Add", &[left, right])
    }

    pub fn multiply(&self, left: Value, right: Value) -> Value {
        self.apply("Mul", &[left, right])
    }

    pub fn matrix_product(&self, left: Value, right: Value) -> Value {
        self.apply("MatMul", &[left, right])
    }

    /// A 0 keeps that axis, and a -1 takes what is left.
    pub fn reshape(&self, value: Value, shape: &[i64]) -> Value {
        self.apply("Reshape", &[value, self.integers(shape)])
    }

    pub fn transpose(&self, value: Value, order: &[i64]) -> Value {
        self.apply_with("Transpose", &[value], &[("perm", Attribute::Integers(order))])
    }

    pub fn concatenate(&self, values: &[Value], axis: i64) -> Value {
        self.apply_with("Concat", values, &[("axis", Attribute::Integer(axis))])
    }

    /// Without an `end`, it runs to the end of the axis.
    pub fn slice(&self, value: Value, axis: i64, start: usize, end: Option<usize>) -> Value {
        let end = end.map_or(i32::MAX.into(), |end| end as i64);
        let [start, end, axis] = [start as i64, end, axis].map(|number| self.integers(&[number]));
        self.apply("Slice", &[value, start, end, axis])
    }

    /// Attention of every token to every other. The keys come transposed.
    pub fn attend(&self, queries: Value, keys: Value, values: Value, head_width: usize) -> Value {
        let scale = self.floats(&[], &[(head_width as f32).sqrt().recip()]);
        let scores = self.multiply(self.matrix_product(queries, keys), scale);
        self.matrix_product(
            self.apply_with("Softmax", &[scores], &[("axis", Attribute::Integer(-1))]),
            values,
        )
    }

    /// The model's bytes, with `result` as its [`OUTPUT`].
    pub fn finish(&self, result: Value) -> Vec<u8> {
        self.node("Identity", &[result], &[], &[self.named(Some(OUTPUT))]);
        let mut body = self.body.take();
        let mut model = Message::default();
        body.bytes(2, b"kinegraph").bytes(12, &describe(OUTPUT, None).0);
        model
            .number(1, IR_VERSION)
            .bytes(8, &Message::default().bytes(1, b"").number(2, OPSET).0)
            .bytes(7, &body.0);
        model.0
    }

    fn named(&self, name: Option<&str>) -> Value {
        let mut names = self.names.borrow_mut();
        let index = names.len();
        names.push(name.map_or_else(|| format!("v{index}"), str::to_owned));
        Value(index)
    }

    fn constant(&self, shape: &[usize], kind: u64, bytes: &[u8]) -> Value {
        let value = self.named(None);
        let mut tensor = Message::default();
        for &length in shape {
            tensor.number(1, length as u64);
        }
        tensor
            .number(2, kind)
            .bytes(8, self.names.borrow()[value.0].as_bytes())
            .bytes(9, bytes);
        self.body.borrow_mut().bytes(5, &tensor.0);
        value
    }

    fn node(&self, operator: &str, inputs: &[Value], attributes: &[(&str, Attribute)], outputs: &[Value]) {
        let names = self.names.borrow();
        let mut node = Message::default();
        for (field, values) in [(1, inputs), (2, outputs)] {
            for value in values {
                node.bytes(field, names[value.0].as_bytes());
            }
        }
        node.bytes(4, operator.as_bytes());
        for &(name, attribute) in attributes {
            let mut field = Message::default();
            field.bytes(1, name.as_bytes());
            match attribute {
                Attribute::Float(number) => field.float(2, number).number(20, 1),
                Attribute::Integer(number) => field.number(3, number as u64).number(20, 2),
                Attribute::Integers(list) => list
                    .iter()
                    .fold(&mut field, |field, &number| field.number(8, number as u64))
                    .number(20, 7),
            };
            node.bytes(5, &field.0);
        }
        self.body.borrow_mut().bytes(1, &node.0);
    }
}

/// The `ValueInfoProto` of a float tensor.
fn describe(name: &str, shape: Option<&[Axis]>) -> Message {
    let [mut tensor, mut axes, mut description]: [Message; 3] = Default::default();
    tensor.number(1, FLOAT);
    if let Some(shape) = shape {
        for axis in shape {
            match *axis {
                Axis::Fixed(length) => axes.bytes(1, &Message::default().number(1, length as u64).0),
                Axis::Free(name) => axes.bytes(1, &Message::default().bytes(2, name.as_bytes()).0),
            };
        }
        tensor.bytes(2, &axes.0);
    }
    description
        .bytes(1, name.as_bytes())
        .bytes(2, &Message::default().bytes(1, &tensor.0).0);
    description
}

/// Protocol Buffers' wire format.
#[derive(Default)]
struct Message(Vec<u8>);

impl Message {
    fn number(&mut self, field: u64, number: u64) -> &mut Self {
        self.varint(field << 3).varint(number)
    }

    fn float(&mut self, field: u64, number: f32) -> &mut Self {
        self.varint((field << 3) | 5).0.extend(number.to_le_bytes());
        self
    }

    fn bytes(&mut self, field: u64, bytes: &[u8]) -> &mut Self {
        self.varint((field << 3) | 2)
            .varint(bytes.len() as u64)
            .0
            .extend_from_slice(bytes);
        self
    }

    fn varint(&mut self, mut number: u64) -> &mut Self {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
        self
    }
}
