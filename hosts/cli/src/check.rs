//! `kinegraph check`.

use std::collections::HashSet;
use std::fmt::Write;

use kinegraph_engine::{Cache, Graph, Result};
use kinegraph_standard::split_files;

use crate::run::{GraphArguments, load};
use crate::{Exit, console};

pub fn check(arguments: &GraphArguments) -> Result<Exit> {
    let graph = load(arguments)?;
    graph.check_outputs()?;
    for (node, path) in graph.input_files().filter(|(_, path)| !path.is_file()) {
        console::warn(&format!(
            "{node}: there is no file {}, so this node would fail",
            path.display()
        ));
    }
    let name = arguments.graph.display();
    let nodes = graph.names().len();
    let plural = if nodes == 1 { "" } else { "s" };
    let writes = list_writes(&graph)?;
    Ok(console::print(&format!(
        "{name} is valid: {nodes} node{plural}\n{writes}"
    )))
}

/// A line for each file or folder that a run would write.
fn list_writes(graph: &Graph) -> Result<String> {
    let needed: HashSet<&str> = graph.needed(&[])?.into_iter().collect();
    let files = graph.output_files().chain(split_files(graph, &Cache::in_memory())?);
    let mut text = String::new();
    for (node, path) in files.filter(|(node, _)| needed.contains(node)) {
        let remark = if graph.would_keep(node, &path) {
            ", and keep the file that is there beside it: that is not Kinegraph's own unchanged output"
        } else {
            ""
        };
        writeln!(text, "{node} would write {}{remark}", console::shown(&path))?;
    }
    for (node, folder) in graph.output_folders().filter(|(node, _)| needed.contains(node)) {
        writeln!(text, "{node} would add files to {}", console::shown(&folder))?;
    }
    Ok(text)
}
