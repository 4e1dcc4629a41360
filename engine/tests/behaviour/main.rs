//! The engine's behaviour, on toy nodes. A cache test asserts both the result and exactly which nodes ran.

mod cache_faults;
mod confinement;
mod diagnostics;
mod editing;
mod effects;
mod hosts;
mod incremental;
mod locks;
mod outputs;
mod parameters;
mod random_edits;
mod scheduling;
mod sessions;
mod toys;
