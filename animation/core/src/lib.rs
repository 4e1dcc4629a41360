//! What animation is made of: skeletons, clips, bodies and guides. No I/O, no graph and no solver.
//!
//! Metres, seconds, right-handed, Y up. A character at rest faces +Z with its left hand on +X.

mod anatomy;
mod appearance;
pub mod body;
mod body_plan;
mod character;
mod clip;
pub mod creature;
mod error;
pub mod fk;
pub mod guide;
pub mod heading;
pub mod humanoid;
pub mod ik;
pub mod mannequin;
mod marks;
pub mod rotation;
mod skeleton;
pub mod smooth;
pub mod solid;
mod style;

pub use anatomy::Anatomy;
pub use appearance::*;
pub use body_plan::BodyPlan;
pub use character::Character;
pub use clip::{Approved, Beat, Clip, Contacts};
pub use creature::Creature;
pub use error::NotHumanoid;
pub use humanoid::{Humanoid, Side};
pub use marks::{Event, Handover, Marks, Region, SelfContact};
pub use skeleton::{Joint, Skeleton, Transform};
pub use style::{Style, Styles};
