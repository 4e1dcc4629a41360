//! Using props: what a mesh offers, the way to it, and the moves that must fit it step for step.
//!
//! Sizes are for an adult. A move carries ordinary guides, which make it exact on any other body.

mod choreography;
mod climbs;
mod rests;
mod route;
mod steps;
mod survey;
mod track;

pub use choreography::Choreography;
pub use route::{STANDING_ROOM, is_blocked, route};
pub use survey::{Edge, Ladder, Seat, Stairs, Survey};
