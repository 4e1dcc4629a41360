//! Paths as they are typed.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use kinegraph_engine::expand_home;

/// Reads `~` as the home folder. A shell does not do that in `--map=~/a.toml`, within quotes, or on Windows.
pub fn parser() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().map(expand_home)
}
