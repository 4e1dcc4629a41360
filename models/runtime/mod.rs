//! Runs ONNX graphs on ONNX Runtime where it is installed, and on rten everywhere else.

mod cores;
pub(crate) mod dense;
mod device;
pub(crate) mod doctor;
pub(crate) mod graph;
pub mod hub;
pub(crate) mod json_limit;
pub(crate) mod machine;
pub(crate) mod minilm;
pub mod npy;
mod onnx_runtime;
mod rten;
pub(crate) mod tensors;
mod vet;

use std::path::Path;
use std::{fmt, fs};

pub use self::cores::{inference_threads, share_cores};
pub use self::device::Device;
pub(crate) use self::rten::Workers;
pub(crate) use self::vet::vet;
use crate::{Error, Result};

/// What does the arithmetic. The two agree closely, but not bit for bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// Microsoft's library, opened at run time.
    OnnxRuntime,
    /// Pure Rust, always there.
    Rten,
}

impl Backend {
    /// ONNX Runtime if it can be loaded, and rten otherwise.
    pub fn best() -> Self {
        if onnx_runtime::library().is_ok() {
            Self::OnnxRuntime
        } else {
            Self::Rten
        }
    }

    /// Its name and version, which decide the exact result. Fails if it is not installed.
    pub fn identity(self) -> Result<String> {
        match self {
            Self::OnnxRuntime => Ok(format!("{self} {}", onnx_runtime::library()?.version)),
            Self::Rten => Ok(format!("{self} {}", rten::VERSION)),
        }
    }

    pub(crate) fn load(self, onnx: &[u8]) -> Result<Box<dyn Network>> {
        self.load_with(onnx.to_vec(), Device::Cpu, Footprint::Ample)
    }

    /// For a large network that runs seldom. It is never in memory twice.
    pub(crate) fn load_file(self, path: &Path) -> Result<Box<dyn Network>> {
        match self {
            Self::Rten => {
                let _span = tracing::debug_span!("load_network", backend = %self).entered();
                Ok(Box::new(rten::RtenNetwork::load_file(path)?))
            }
            Self::OnnxRuntime => {
                let onnx = fs::read(path).map_err(Error::inference)?;
                self.load_with(onnx, Device::Cpu, Footprint::Least)
            }
        }
    }

    /// For a network so small that, when every core has a caller, each does best to run it alone.
    pub(crate) fn load_small(self, onnx: &[u8]) -> Result<Box<dyn Network>> {
        let footprint = if cores::are_all_taken() {
            Footprint::PerCaller
        } else {
            Footprint::Ample
        };
        self.load_with(onnx.to_vec(), Device::Cpu, footprint)
    }

    pub(crate) fn load_with(self, onnx: Vec<u8>, device: Device, footprint: Footprint) -> Result<Box<dyn Network>> {
        let _span = tracing::debug_span!("load_network", backend = %self, bytes = onnx.len()).entered();
        Ok(match self {
            Self::OnnxRuntime if footprint == Footprint::PerCaller => Box::new(onnx_runtime::Copies::load(onnx)?),
            Self::OnnxRuntime => Box::new(onnx_runtime::OrtNetwork::load(&onnx, device, footprint)?),
            Self::Rten => Box::new(rten::RtenNetwork::load(onnx, footprint)?),
        })
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::OnnxRuntime => "ONNX Runtime",
            Self::Rten => "rten",
        })
    }
}

/// How much memory a backend may spend on one network, to save time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Footprint {
    /// Callers neither share threads nor wait for each other. ONNX Runtime needs a copy of the network for each.
    PerCaller,
    Ample,
    /// ONNX Runtime keeps no buffers between runs. Dozens of networks would each have their own.
    NoBuffers,
    /// Nor does rten keep a second copy of the weights, in the order that its kernels read them.
    Least,
}

/// A named, row-major tensor for a network.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub name: &'a str,
    pub shape: &'a [usize],
    pub values: Values<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Values<'a> {
    Floats(&'a [f32]),
    Integers(&'a [i64]),
}

impl<'a> Input<'a> {
    pub fn floats(name: &'a str, shape: &'a [usize], values: &'a [f32]) -> Self {
        Self {
            name,
            shape,
            values: Values::Floats(values),
        }
    }

    pub fn integers(name: &'a str, shape: &'a [usize], values: &'a [i64]) -> Self {
        Self {
            name,
            shape,
            values: Values::Integers(values),
        }
    }
}

/// A loaded ONNX graph.
pub(crate) trait Network: Send + Sync {
    /// The values of one float output, row-major.
    fn evaluate(&self, inputs: &[Input], output: &str) -> Result<Vec<f32>>;

    /// As [`Network::evaluate`], refusing an output of any other size: a folder may hold any graph.
    fn run(&self, inputs: &[Input], output: &str, length: usize) -> Result<Vec<f32>> {
        match self.evaluate(inputs, output)? {
            values if values.len() == length => Ok(values),
            values => Err(Error::Inference(format!(
                "`{output}` has {} values instead of {length}",
                values.len()
            ))),
        }
    }
}
