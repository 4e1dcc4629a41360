//! `kinegraph batch`.

use kinegraph_engine::Result;

use crate::Exit;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn batch(_: &Arguments) -> Result<Exit> {
    Err("`batch` is not built yet".into())
}
