//! The processors that ONNX Runtime can run a network on.

use std::fmt;
use std::sync::OnceLock;

use ort::ep::{self, ExecutionProvider};
use ort::session::builder::SessionBuilder;

use super::graph::{Axis, Graph, OUTPUT};
use super::onnx_runtime::{OrtNetwork, library};
use super::{Backend, Footprint, Input, Network};

/// What a network runs on. Only ONNX Runtime has more than the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The processor.
    Cpu,
    /// An NVIDIA card.
    Cuda,
    /// Any DirectX 12 card, on Windows.
    DirectMl,
    /// A Mac's graphics.
    CoreMl,
}

impl Device {
    /// In order of preference.
    pub const ACCELERATORS: [Self; 3] = [Self::Cuda, Self::DirectMl, Self::CoreMl];

    /// The first accelerator that works, and otherwise the processor.
    pub fn best(backend: Backend) -> Self {
        Self::ACCELERATORS
            .into_iter()
            .find(|device| device.check(backend).is_ok())
            .unwrap_or(Self::Cpu)
    }

    /// Why `backend` cannot use it, if it cannot.
    pub fn check(self, backend: Backend) -> Result<(), String> {
        static TRIED: [OnceLock<Result<(), String>>; 4] = [const { OnceLock::new() }; 4];
        match (self, backend) {
            (Self::Cpu, _) => Ok(()),
            (_, Backend::Rten) => Err("it needs ONNX Runtime".into()),
            _ => TRIED[self as usize].get_or_init(|| self.try_out()).clone(),
        }
    }

    /// A library may list a provider whose driver or card is missing, so a small network is run.
    fn try_out(self) -> Result<(), String> {
        library().map_err(|_| "it needs ONNX Runtime")?;
        let is_listed = match self {
            Self::Cpu => Ok(true),
            Self::Cuda => ep::CUDA::is_available(),
            Self::DirectMl => ep::DirectML::is_available(),
            Self::CoreMl => ep::CoreML::is_available(),
        };
        if !is_listed.unwrap_or(false) {
            return Err("this build of ONNX Runtime lacks it".into());
        }
        let graph = Graph::default();
        let product = graph.matrix_product(graph.input("x", &[Axis::Fixed(2); 2]), graph.floats(&[2, 2], &[1.0; 4]));
        OrtNetwork::load(&graph.finish(product), self, Footprint::Ample)
            .and_then(|network| network.run(&[Input::floats("x", &[2, 2], &[1.0; 4])], OUTPUT, 4))
            .map(drop)
            .map_err(|error| error.to_string())
    }

    pub(super) fn configure(self, builder: SessionBuilder) -> ort::Result<SessionBuilder> {
        let (builder, provider) = match self {
            Self::Cpu => return Ok(builder),
            // TF32 products make Kimodo's feet slide, as does the half precision of Apple's Neural Engine.
            Self::Cuda => (builder, ep::CUDA::default().with_tf32(false).build()),
            Self::DirectMl => (builder.with_memory_pattern(false)?, ep::DirectML::default().build()),
            Self::CoreMl => {
                let provider = ep::CoreML::default().with_model_format(ep::coreml::ModelFormat::MLProgram);
                (
                    builder,
                    provider.with_compute_units(ep::coreml::ComputeUnits::CPUAndGPU).build(),
                )
            }
        };
        Ok(builder.with_execution_providers([provider.error_on_failure()])?)
    }
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Cpu => "CPU",
            Self::Cuda => "CUDA",
            Self::DirectMl => "DirectML",
            Self::CoreMl => "Core ML",
        })
    }
}
