//! Retargeting, contact, guides and edits, as pure functions over the types of `kinegraph_core`.

pub mod clearance;
pub mod contact;
pub mod edit;
pub mod guide;
mod hand_shape;
pub mod inertialize;
mod resample;
mod retarget;
pub mod scene;
mod stitch;
pub mod whole_body;

pub use hand_shape::HandShape;
pub use kinegraph_core::*;
pub use resample::resample;
pub use retarget::{retarget, retarget_with_self_contacts, travel_scale};
pub use stitch::{
    Anchor, Piece, StitchError, Stitched, keeping_approved, replant_between_approved, stitch, stitch_pieces,
};
