//! A list of beats as an ordinary graph, and back: what a beats panel edits, in every host.
//!
//! The graph is the only store. [`Shot::read`] finds a shot by its shape, and [`Shot::write`] touches only what differs,
//! so that one change is a one-line diff.

mod beats;
pub mod document;
mod editor;
mod outline;
mod parts;
mod read;
mod wiring;
mod write;

pub use parts::{Beat, Custom, Guide, Shot, Source, Supply, Tweak};
pub use wiring::release_bridges;
