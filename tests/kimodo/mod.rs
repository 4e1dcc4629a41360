//! Kimodo through the program. The parity of each part is tested beside it, in `models/kimodo/tests`.

mod checkpoints;
mod directing;
mod downloads;
mod embeddings;
mod examples;
pub mod fixtures;
mod hub;
mod reproducing;
