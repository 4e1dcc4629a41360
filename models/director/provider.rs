//! How a kind of model is offered to graphs. `models/providers.rs` lists them.

use kinegraph_engine::{Context, InputFile, Param, Params, Result, parameters};

use super::{Generated, Request};
use crate::{Backend, Monitor};

parameters! {
    /// The parameters of Diffuse that hold for every model.
    pub struct Settings {
        /// `builtin`, a Kimodo model such as `nvidia/Kimodo-SOMA-RP-v1.2`, or a folder.
        #[param(default("builtin"))]
        pub model: String,
        /// Another seed gives another performance.
        #[param(at_least(0.0), default(0))]
        pub seed: u64,
        /// Sampling steps. Without it, the recipe or the model decides.
        #[param(range(1.0, 1000.0))]
        pub steps: Option<usize>,
        /// How strongly the text steers. Lower is more varied; higher is more literal.
        #[param(range(0.0, 10.0))]
        pub guidance: Option<f32>,
        /// Turns the start from +Z towards +X. A beat with `after` keeps that clip's.
        #[param(unit("degrees"))]
        pub heading: Option<f64>,
        /// The noise to start from, in place of the seed's: float32 `[frames, features]`.
        #[param(extensions(&["npy"]))]
        pub noise: Option<InputFile>,
        /// What runs the model. `auto` is `rten` for the built-in model, and `ort` for Kimodo where it is installed.
        #[param(default("auto"))]
        pub backend: Option<Backend> as
            [("auto", None), ("ort", Some(Backend::OnnxRuntime)), ("rten", Some(Backend::Rten))],
    }
}

/// One kind of model. Each method is given the parameters of a Diffuse node, which include [`Settings`].
pub trait Provider: Sync {
    /// For messages, such as `the built-in model`.
    fn name(&self) -> &'static str;

    /// Whether [`Settings::model`] names a model of this kind.
    fn recognises(&self, params: &Params) -> bool;

    /// Its own parameters. Diffuse refuses them under any other model.
    fn params(&self) -> Vec<Param> {
        Vec::new()
    }

    /// Finds faults before anything runs, with no download.
    fn validate(&self, params: &Params) -> Result<()>;

    /// All that decides the motion besides the node's inputs and parameters, for cache keys. It must be quick.
    fn fingerprint(&self, params: &Params) -> Result<String>;

    /// Does shared work for all its nodes that are about to run. It only saves time.
    fn prepare(&self, _pending: &[(&Context, Request)]) {}

    /// Loads the model, and hands it to [`super::direct`].
    fn generate(&self, context: &Context, request: &Request) -> Result<Generated>;
}

/// Shows a model's progress as its node's.
pub struct NodeMonitor<'a>(pub &'a Context<'a>);

impl Monitor for NodeMonitor<'_> {
    fn downloaded(&self, what: &str, done: u64, total: u64) {
        self.0.progress_bytes(&format!("downloading {what}"), done, total);
    }

    fn encoded(&self, done: u64, total: u64) {
        self.0.progress("encoding text", done, total);
    }

    fn sampled(&self, done: u64, total: u64) {
        self.0.progress("sampling", done, total);
    }

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}
