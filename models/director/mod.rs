//! All that is the same for every model.
//!
//! [`direct`] has the model **read** the prompt into steps and sample a **draft** of each. It **plans** the root's route
//! from the steps' amounts, the guides and the neighbours, has the model **sample** again along that route, **joins** the
//! neighbours, and **solves** the guides. A model implements [`MotionModel`], and a [`Provider`] offers it to graphs.

mod amounts;
mod feasibility;
mod measure;
mod model;
mod neighbour;
mod noise;
mod perform;
mod plan;
mod provider;
mod recipe;
mod request;
mod retake;
mod route;
mod scene;
mod schedule;
mod step;
mod take;
mod windows;

pub use self::amounts::{Stated, read_amounts};
pub use self::measure::ending;
pub use self::model::{Conditions, EffectorKey, Limits, MotionModel, PoseKey, SEAM_FRAMES, Sampling, Shortfall};
pub use self::noise::{Noise, NoiseFile};
pub use self::perform::{direct, perform};
pub use self::provider::{NodeMonitor, Provider, Settings};
pub use self::recipe::{RECIPES, Recipe};
pub use self::request::{Generated, Request};
pub(crate) use self::scene::clauses;
pub use self::step::{Amounts, Figure, Pace, Reading, Step, Timing, Travel};
pub use self::take::{Root, Take};

/// The frame rate of every beat, and of all that passes between the director and a model.
pub const FPS: f64 = 30.0;
const RATE: f32 = FPS as f32;
