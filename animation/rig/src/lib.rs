//! Interactive posing, recordings, control rigs and takes.
//!
//! [`bake`] solves a clip backwards onto a [`Rig`] and gives a [`Take`], which [`folder`] stores and
//! [`Take::play`] turns into a clip again. A [`Poser`] is one character being posed by its handles.

mod bake;
mod control;
mod disk;
mod error;
mod fields;
pub mod folder;
mod posing;
mod recording;
mod signature;
mod take;

pub use bake::{
    BakeOptions, Baked, DEFAULT_TOLERANCE, KeyedControl, SMOOTH_TOLERANCE, bake, bake_into, smooth_keys, unique_beats,
};
pub use control::{Control, Parent, Rig, Role, RotationMode};
pub use error::{Error, Result};
pub use posing::{Action, ControlPose, Handle, Poser, State};
pub use recording::Recording;
pub use take::{Curve, Limbs, Played, Take, Track};
