//! `kinegraph view`.

use std::path::{Path, PathBuf};

use kinegraph_engine::{GraphFile, Registry, Result, real_path, seen_from};

use crate::plugins::PluginPaths;
use crate::run::AllowedWrites;
use crate::{Exit, console};

/// A graph that is not saved yet still needs a name, which anchors its paths.
const UNSAVED_GRAPH: &str = ".kinegraph-view.toml";
const INSTEAD: &str = "To see a shot without a window, write a .gif, .mp4 or .png: give `kinegraph generate` \
                       `-o shot.gif`, or add a Preview node to the graph and `kinegraph run` it";

#[derive(clap::Args)]
pub struct Arguments {
    /// A graph (.toml), or any file of clips [default: a new shot]
    #[arg(value_parser = crate::paths::parser())]
    file: Option<PathBuf>,
    #[command(flatten)]
    plugins: PluginPaths,
    #[command(flatten)]
    writes: AllowedWrites,
}

pub fn view(arguments: &Arguments) -> Result<Exit> {
    let registry = arguments.plugins.registry()?;
    let is_graph = |path: &Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
    let mut file = GraphFile::new(UNSAVED_GRAPH);
    let mut is_saved = false;
    match &arguments.file {
        Some(path) if is_graph(path) && !path.exists() && real_path(path).parent().is_some_and(Path::is_dir) => {
            file.set_path(path);
        }
        Some(path) if is_graph(path) => (file, is_saved) = (GraphFile::open(path)?, true),
        Some(path) if !path.is_file() => return Err(format!("there is no file {}", path.display()).into()),
        Some(path) => {
            let path = seen_from(&real_path(Path::new("")), path)?;
            file.add_node("clip", "Import", [("path", path.into())])?;
        }
        None => {}
    }
    open(arguments.writes.grant(file), is_saved, registry)
}

/// Returns once the window is closed.
pub fn open(file: GraphFile, is_saved: bool, registry: Registry) -> Result<Exit> {
    #[cfg(feature = "viewer")]
    let shown = kinegraph_viewer::open(file, is_saved, registry);
    #[cfg(not(feature = "viewer"))]
    let shown: Result<()> = {
        drop((file, is_saved, registry));
        Err("this program was built without its `viewer` feature".into())
    };
    Ok(match shown {
        Ok(()) => Exit::Success,
        Err(error) => console::fail(&format!("{error}. {INSTEAD}").into(), Exit::Failed),
    })
}
