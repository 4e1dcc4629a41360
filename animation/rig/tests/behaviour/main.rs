//! Posing, recording and baking on characters and motion that are made here.

mod baking;
mod dragging;
mod files;
mod fixtures;
mod keyed;
mod recording;
mod rigs;
mod rules;
