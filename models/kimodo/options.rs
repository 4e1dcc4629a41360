//! The parameters of Diffuse that only Kimodo reads.

use kinegraph_engine::{Params, Result, parameters};

use super::{EncoderSource, Guidance, Precision, Runner, Settings, Source};
use crate::director;
use crate::{Backend, Device};

parameters! {
    pub(super) struct Own {
        /// Kimodo: a weight each for text and guides, one for both, or none. Without it, the checkpoint decides.
        guidance_type: Option<Guidance> as
            [("separated", Guidance::Separated), ("regular", Guidance::Regular), ("nocfg", Guidance::None)],
        /// Kimodo: how strongly guides and neighbours steer. Without it, 2.
        #[param(range(0.0, 10.0))]
        constraint_guidance: Option<f32>,
        /// Kimodo: `int8` is quicker on a CPU, and less exact.
        #[param(default("float32"))]
        precision: Precision as [("float32", Precision::Float32), ("int8", Precision::Int8)],
        /// Kimodo: `auto` is a graphics card where ONNX Runtime can use one.
        #[param(default("auto"))]
        device: Option<Device> as [
            ("auto", None),
            ("cpu", Some(Device::Cpu)),
            ("cuda", Some(Device::Cuda)),
            ("directml", Some(Device::DirectMl)),
            ("coreml", Some(Device::CoreMl)),
        ],
        /// Kimodo: a folder with LLM2Vec, or the hub id of another copy of Llama 3.
        text_encoder: Option<String>,
    }
}

/// What a Diffuse node asks of Kimodo.
pub struct Options {
    /// The checkpoint.
    pub source: Source,
    /// The text encoder.
    pub encoder: EncoderSource,
    /// What runs both.
    pub backend: Backend,
    pub(super) settings: Settings,
    pub(super) precision: Precision,
    /// `None` is `auto`.
    pub(super) device: Option<Device>,
}

impl Options {
    /// Fails if `model` is neither a folder nor a hub id.
    pub fn of(params: &Params) -> Result<Self> {
        let shared: director::Settings = params.get()?;
        let own: Own = params.get()?;
        let folder = params.locate("");
        let name = shared.model;
        let usual = Settings::default();
        Ok(Self {
            source: Source::named(&name, &folder)
                .ok_or_else(|| format!("`{name}` is neither a folder nor a hub id"))?,
            encoder: EncoderSource::named(own.text_encoder.as_deref(), &folder),
            backend: shared.backend.unwrap_or_else(Backend::best),
            settings: Settings {
                steps: shared.steps.unwrap_or(usual.steps),
                guidance: own.guidance_type,
                text_weight: shared.guidance.unwrap_or(usual.text_weight),
                constraint_weight: own.constraint_guidance.unwrap_or(usual.constraint_weight),
            },
            precision: own.precision,
            device: own.device,
        })
    }

    /// Whether the text has no weight, so that no embedding is needed.
    pub fn ignores_text(&self) -> bool {
        self.settings.text_weight == 0.0 && self.settings.guidance != Some(Guidance::None)
    }

    pub(super) fn runner(&self) -> Result<Runner> {
        self.backend.identity()?;
        let device = self.device.unwrap_or_else(|| match self.precision {
            Precision::Int8 => Device::Cpu,
            Precision::Float32 => Device::best(self.backend),
        });
        let advice = "`kinegraph doctor` says what to install. Or remove `device`";
        device
            .check(self.backend)
            .map_err(|why| format!("{device} cannot be used: {why}. {advice}"))?;
        Ok(Runner {
            backend: self.backend,
            device,
            precision: self.precision,
        })
    }
}
