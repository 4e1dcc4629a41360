//! `kinegraph completions`.

use kinegraph_engine::Result;

use crate::Exit;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn completions(_: &Arguments) -> Result<Exit> {
    Err("`completions` is not built yet".into())
}
