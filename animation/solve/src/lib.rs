//! Skeletons, clips and pure animation kernels. No I/O and no graph.
//!
//! Metres, seconds, right-handed, Y up. A character at rest faces +Z with its left hand on +X.

mod anatomy;
mod appearance;
mod body;
mod character;
mod clip;
pub mod contact;
pub mod edit;
mod error;
pub mod guide;
pub mod heading;
pub mod humanoid;
pub mod ik;
pub mod inertialize;
pub mod mannequin;
#[doc(hidden)]
pub mod parallel;
mod resample;
mod retarget;
pub mod rotation;
mod skeleton;
pub mod smooth;
mod solid;
mod stitch;
mod style;

pub use anatomy::Anatomy;
pub use appearance::*;
pub use character::Character;
pub use clip::{Beat, Clip, Contacts};
pub use error::NotHumanoid;
pub use humanoid::{Humanoid, Side};
pub use resample::resample;
pub use retarget::{retarget, travel_scale};
pub use skeleton::{Joint, Skeleton, Transform};
pub use stitch::{StitchError, stitch, stitch_and_warn};
pub use style::{Style, Styles};
