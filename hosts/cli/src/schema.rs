//! `kinegraph schema`.

use kinegraph_engine::Result;

use crate::Exit;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn schema(_: &Arguments) -> Result<Exit> {
    Err("`schema` is not built yet".into())
}
