//! Parity with NVIDIA's implementation, on the fixtures in `../shared/kimodo`. Tolerances are those of their README.

mod directing;
mod network;
mod representation;
mod text;

use std::path::{Path, PathBuf};
use std::{env, fs};

use safetensors::{Dtype, SafeTensors};

use super::features::Frame;
use super::observed::Observed;
use super::{Checkpoint, Model, Precision, Runner};
use crate::{Backend, Device};

fn skip(variable: &str, missing: &str) {
    assert!(
        env::var_os(variable).is_none_or(|it| it != "1"),
        "{variable} is set, but {missing} is missing"
    );
    eprintln!("skipped: {missing} is missing");
}

fn shared(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../shared/kimodo")
        .join(relative)
}

fn backends() -> Vec<Backend> {
    if Backend::best() == Backend::Rten {
        skip("KINEGRAPH_REQUIRE_TOOLS", "ONNX Runtime");
        return vec![Backend::Rten];
    }
    vec![Backend::OnnxRuntime, Backend::Rten]
}

fn checkpoint(name: &str) -> Checkpoint {
    Checkpoint::open(&shared("fixtures").join(name)).unwrap()
}

fn load(name: &str, backend: Backend, precision: Precision) -> Model {
    Model::load(
        checkpoint(name),
        Runner {
            backend,
            device: Device::Cpu,
            precision,
        },
        &(),
    )
    .unwrap()
}

/// On each backend.
fn models(name: &str) -> Vec<Model> {
    backends()
        .into_iter()
        .map(|backend| load(name, backend, Precision::Float32))
        .collect()
}

fn json(name: &str) -> serde_json::Value {
    serde_json::from_slice(&fs::read(shared("fixtures").join(name)).unwrap()).unwrap()
}

struct Case {
    name: &'static str,
    bytes: Vec<u8>,
}

impl Case {
    fn open(name: &'static str) -> Self {
        Self {
            name,
            bytes: fs::read(shared(&format!("fixtures/{name}.safetensors"))).unwrap(),
        }
    }

    fn values(&self, tensor: &str) -> Vec<f32> {
        let file = SafeTensors::deserialize(&self.bytes).unwrap();
        let view = file.tensor(tensor).unwrap();
        match view.dtype() {
            Dtype::F32 => view
                .data()
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| f32::from_le_bytes(bytes))
                .collect(),
            Dtype::I64 => view
                .data()
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| i64::from_le_bytes(bytes) as f32)
                .collect(),
            _ => view.data().iter().map(|&byte| byte.into()).collect(),
        }
    }

    fn number(&self, tensor: &str) -> f32 {
        self.values(tensor)[0]
    }

    fn rows<const WIDTH: usize>(&self, tensor: &str) -> Vec<[f32; WIDTH]> {
        self.values(tensor).as_chunks().0.into()
    }

    fn observed(&self) -> Vec<Observed> {
        let pair = |(values, mask): (Frame, Frame)| Observed { values, mask };
        self.rows("observed")
            .into_iter()
            .zip(self.rows("mask"))
            .map(pair)
            .collect()
    }

    #[track_caller]
    fn check(&self, tensor: &str, actual: impl IntoIterator<Item = f32>, allowed: f32) {
        compare(
            &format!("{} {tensor}", self.name),
            actual,
            &self.values(tensor),
            allowed,
        );
    }
}

#[track_caller]
fn compare(what: &str, actual: impl IntoIterator<Item = f32>, expected: &[f32], allowed: f32) {
    let actual: Vec<f32> = actual.into_iter().collect();
    assert_eq!(actual.len(), expected.len(), "{what}");
    let worst = actual
        .iter()
        .zip(expected)
        .map(|(a, b)| (a - b).abs())
        .max_by(f32::total_cmp)
        .unwrap();
    println!("{what}: {worst:.1e} of {allowed:.0e}");
    assert!(worst <= allowed, "{what}: off by {worst}, and {allowed} is allowed");
}

fn flat<const WIDTH: usize>(rows: &[[f32; WIDTH]]) -> Vec<f32> {
    rows.as_flattened().into()
}
