//! Admits a stranger's ONNX file only if it is plain arithmetic on weights that it holds itself.
//!
//! ONNX can also name files to read, load compiled code, and loop for ever. So everything is refused that
//! `models/train` would not write. Field numbers are those of `onnx.proto`. `prost` cannot do this: it skips the
//! fields that its types do not name, which are just the ones to refuse.

const OPERATORS: &str = "Abs Add Cast Concat Cos Div Erf Exp Gather Gelu Gemm Identity LayerNormalization Log MatMul \
                         Mul Neg Pow ReduceL2 ReduceMax ReduceMean ReduceSum Relu Reshape Shape Sigmoid Sin Slice \
                         Softmax Split Sqrt Squeeze Sub Tanh Transpose Unsqueeze";
/// Of operators and tensors together. The built-in networks have a few hundred.
const MAX_PARTS: usize = 20_000;
const DAMAGED: &str = "it is not an ONNX file, or it is damaged";

type Verdict = Result<(), String>;

/// The error follows the file's name.
pub(crate) fn vet(model: &[u8]) -> Verdict {
    // A backend would take these for a format of its own, which is not vetted.
    if model.first() != Some(&8) || model.get(4..8) == Some(b"ORTM") {
        return Err(DAMAGED.into());
    }
    let mut graphs = 0;
    each_field(model, |number, value| match number {
        7 if graphs == 0 => {
            graphs += 1;
            vet_graph(value.bytes()?)
        }
        // Versions, descriptions and operator sets.
        1..=6 | 8 => Ok(()),
        _ => Err(unsupported("functions, settings or further graphs")),
    })
}

fn vet_graph(graph: &[u8]) -> Verdict {
    let mut parts = 0;
    each_field(graph, |number, value| {
        parts += 1;
        match number {
            _ if parts > MAX_PARTS => Err(format!("it has over {MAX_PARTS} operators and tensors")),
            1 => vet_node(value.bytes()?),
            5 => vet_tensor(value.bytes()?),
            // Names, and the types of values.
            2 | 10..=13 => Ok(()),
            _ => Err(unsupported("sparse or annotated tensors")),
        }
    })
}

fn vet_node(node: &[u8]) -> Verdict {
    each_field(node, |number, value| {
        let text = || {
            value
                .bytes()
                .map(|bytes| String::from_utf8_lossy(&bytes[..bytes.len().min(80)]))
        };
        match number {
            4 => match text()? {
                name if OPERATORS.split(' ').any(|known| known == name) => Ok(()),
                name => Err(unsupported(&format!("the operator {name:?}"))),
            },
            7 if !matches!(&*text()?, "" | "ai.onnx") => Err(unsupported("custom operators")),
            5 => each_field(value.bytes()?, |number, _| match number {
                // A name, numbers and text.
                1..=4 | 7 | 8 | 13 | 20 => Ok(()),
                _ => Err(unsupported("graphs or tensors within an operator")),
            }),
            1..=3 | 6 | 7 => Ok(()),
            _ => Err(unsupported("annotated operators")),
        }
    })
}

fn vet_tensor(tensor: &[u8]) -> Verdict {
    let mut count = 1_u64;
    let mut value_bytes = 0;
    let mut held = 0;
    each_field(tensor, |number, value| {
        match (number, value) {
            (1, Value::Number(length)) => count = count.saturating_mul(length),
            (1, Value::Bytes(mut packed)) => {
                while !packed.is_empty() {
                    count = count.saturating_mul(varint(&mut packed)?);
                }
            }
            // Float16, float32 and int32, and int64.
            (2, Value::Number(10)) => value_bytes = 2,
            (2, Value::Number(1 | 6)) => value_bytes = 4,
            (2, Value::Number(7)) => value_bytes = 8,
            (9, Value::Bytes(raw)) => held = raw.len() as u64,
            (8 | 12, _) | (14, Value::Number(0)) => {}
            (13 | 14, _) => return Err(unsupported("weights in other files")),
            _ => return Err(unsupported("tensors of that type or encoding")),
        }
        Ok(())
    })?;
    match count.saturating_mul(value_bytes) {
        declared if declared == held && value_bytes > 0 => Ok(()),
        declared => Err(format!("a tensor declares {declared} bytes but has {held}")),
    }
}

fn unsupported(what: &str) -> String {
    format!("a model may not use {what}. Export it with `models/train`")
}

#[derive(Clone, Copy)]
enum Value<'a> {
    Number(u64),
    Bytes(&'a [u8]),
    Float,
}

impl<'a> Value<'a> {
    fn bytes(self) -> Result<&'a [u8], String> {
        if let Self::Bytes(bytes) = self {
            Ok(bytes)
        } else {
            Err(DAMAGED.into())
        }
    }
}

/// Walks one message in Protocol Buffers' wire format.
fn each_field<'a>(mut message: &'a [u8], mut visit: impl FnMut(u64, Value<'a>) -> Verdict) -> Verdict {
    while !message.is_empty() {
        let tag = varint(&mut message)?;
        let value = match tag & 7 {
            0 => Value::Number(varint(&mut message)?),
            2 => {
                let length = usize::try_from(varint(&mut message)?).map_err(|_| DAMAGED)?;
                Value::Bytes(message.split_off(..length).ok_or(DAMAGED)?)
            }
            5 => message.split_off(..4).map(|_| Value::Float).ok_or(DAMAGED)?,
            _ => return Err(DAMAGED.into()),
        };
        visit(tag >> 3, value)?;
    }
    Ok(())
}

fn varint(bytes: &mut &[u8]) -> Result<u64, &'static str> {
    let length = 1 + bytes.iter().take(10).position(|byte| byte & 0x80 == 0).ok_or(DAMAGED)?;
    let digits = bytes.split_off(..length).ok_or(DAMAGED)?;
    Ok(digits
        .iter()
        .rev()
        .fold(0, |number, digit| number << 7 | u64::from(digit & 0x7f)))
}
