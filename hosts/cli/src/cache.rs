//! `kinegraph cache`.

use kinegraph_engine::Result;

use crate::Exit;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn cache(_: &Arguments) -> Result<Exit> {
    Err("`cache` is not built yet".into())
}
