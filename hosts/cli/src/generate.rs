//! `kinegraph generate`: builds an ordinary graph from prompts, and runs it.

use std::path::{Path, PathBuf};

use kinegraph_engine::{
    Cache, Error, Graph, GraphFile, Invalid, MayRun, Registry, Request, Result, evaluate, real_path, seen_from,
};
use kinegraph_motion::Clip;
use kinegraph_motion::edit::{Checklist, Finding, check};
use kinegraph_shot::{Beat, Shot, Source};

use crate::plugins::PluginPaths;
use crate::run::{AllowedWrites, Assignments, execute};
use crate::{Exit, console, saved_graph, view};

/// An unsaved graph still needs a name: it anchors the graph's paths and the history that explains reruns.
const UNSAVED_GRAPH: &str = ".kinegraph-generate.toml";

/// The node types that can end the graph. The output's extension picks one.
const WRITERS: [&str; 2] = ["Export", "Preview"];

#[derive(clap::Args)]
pub struct Arguments {
    /// What the character does, in order; put each prompt in quotes
    #[arg(required = true, value_name = "PROMPT")]
    prompts: Vec<String>,
    /// The file to write: animation (.glb, .fbx, .bvh, .npz) or a preview (.png, .gif, .mp4). Without it, a window opens
    #[arg(short, long, value_name = "FILE", value_parser = crate::paths::parser())]
    output: Option<PathBuf>,
    /// The length of each beat
    #[arg(long, value_name = "S", default_value_t = 3.0, allow_negative_numbers = true)]
    seconds: f64,
    /// Another seed gives another performance; each beat takes the next number
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    seed: i64,
    /// Your character [default: the built-in mannequin]
    #[arg(long, value_name = "FILE", value_parser = crate::paths::parser())]
    character: Option<PathBuf>,
    /// A file or a folder of your own clips, which answer the prompts that their names match
    #[arg(long, value_name = "PATH", value_parser = crate::paths::parser())]
    library: Option<PathBuf>,
    /// A mesh that the prompts can name, by its file's name. It stands where it was modelled
    #[arg(long = "prop", value_name = "FILE", value_parser = crate::paths::parser())]
    props: Vec<PathBuf>,
    /// The motion model [default: builtin]
    #[arg(long, value_name = "M")]
    model: Option<String>,
    /// Also save the graph, to edit and run again. An edited graph is never replaced
    #[arg(long, value_name = "FILE", value_parser = crate::paths::parser())]
    save_graph: Option<PathBuf>,
    #[command(flatten)]
    assignments: Assignments,
    #[command(flatten)]
    plugins: PluginPaths,
    #[command(flatten)]
    writes: AllowedWrites,
    /// Print a report of every node as JSON
    #[arg(long, requires = "output")]
    json: bool,
}

pub fn generate(arguments: &Arguments) -> Result<Exit> {
    let registry = arguments.plugins.registry()?;
    let mut file = build(arguments, &registry)?;
    file.assign(&registry, &arguments.assignments.set)
        .map_err(without_lines)?;
    // The text now has the assignments, but only as assignments are their paths the user's own choice.
    let graph = file.compile(&registry, &arguments.assignments.set)?;
    if let Some(path) = &arguments.save_graph {
        if graph
            .input_files()
            .any(|(_, input)| real_path(&input) == real_path(path))
        {
            return Err(format!("--save-graph would overwrite {}, which the graph reads", path.display()).into());
        }
        saved_graph::save(&file, &registry)?;
        if GraphFile::from_text(path, file.text()).compile(&registry, &[]).is_err() {
            console::warn(&format!(
                "{} writes outside its folder, so running it needs --allow-write",
                path.display()
            ));
        }
    }
    if arguments.output.is_none() {
        return match &arguments.save_graph {
            Some(path) => view::open(arguments.writes.grant(GraphFile::open(path)?), true, registry),
            None => view::open(file, false, registry),
        };
    }
    let exit = execute(&graph, &[], arguments.json)?;
    for finding in faults(&graph).unwrap_or_default() {
        console::warn(&format!("Check: {}", finding.measured()));
    }
    Ok(exit)
}

/// What a default Check would fail in the result, which has just been cached.
fn faults(graph: &Graph) -> Option<Vec<Finding>> {
    let result = [graph.links("out", "clip").pop()?.to_owned()];
    let request = Request {
        targets: &result,
        keep_values: true,
        unseen: true,
        may_run: MayRun::Nothing,
        ..Request::default()
    };
    let clip = evaluate(graph, &Cache::of_user(), &request)
        .ok()?
        .value::<Clip>(&result[0])?;
    let findings = check(&clip, &Checklist::scaled_to(&clip.character)).ok()?;
    Some(findings.into_iter().filter(|finding| !finding.passed).collect())
}

fn build(arguments: &Arguments, registry: &Registry) -> Result<GraphFile> {
    let graph_path = arguments.save_graph.as_deref().unwrap_or(Path::new(UNSAVED_GRAPH));
    let folder = real_path(graph_path.parent().unwrap_or(graph_path));
    let mut file = arguments.writes.grant(GraphFile::new(graph_path));
    let character = arguments.character.as_deref().map(|path| seen_from(&folder, path));
    let mut shot = Shot {
        beats: beats(arguments, &folder)?,
        // A library may bring its own performer.
        character: character
            .transpose()?
            .map(Source::Path)
            .or(arguments.library.is_none().then_some(Source::Builtin)),
        ..Shot::default()
    };
    for (number, path) in (1..).zip(&arguments.props) {
        shot.props
            .insert(format!("prop{number}"), Source::Path(seen_from(&folder, path)?));
    }
    shot.write(&mut file, registry)?;
    if let Some(path) = &arguments.library {
        file.add_node("library", "Library", [("path", seen_from(&folder, path)?.into())])?;
        file.set_all(shot.beats.iter().map(|beat| (&*beat.id, "library", "library".into())))?;
    }
    let Some(output) = &arguments.output else {
        return Ok(file);
    };
    file.allow_write(output);
    file.allow_write(output.with_file_name(""));
    let writer = writer_of(output, registry)?;
    let output = seen_from(&folder, output)?;
    file.add_node("out", writer, [("clip", shot.result.into()), ("path", output.into())])?;
    if !shot.props.is_empty() {
        file.set("out", "props", toml_edit::Value::from_iter(shot.props.keys()))?;
    }
    Ok(file)
}

fn beats(arguments: &Arguments, folder: &Path) -> Result<Vec<Beat>> {
    let model = match &arguments.model {
        // The dot keeps a folder from being taken for a model's name.
        Some(model) if model != "builtin" && Path::new(model).is_dir() => Some(
            Path::new(".")
                .join(seen_from(folder, Path::new(model))?)
                .to_string_lossy()
                .into_owned(),
        ),
        model => model.clone(),
    };
    let beat = |(text, index): (&String, i64)| Beat {
        text: text.clone(),
        seconds: arguments.seconds,
        seed: Some(arguments.seed.saturating_add(index)),
        model: model.clone(),
        prompt_id: Some(format!("prompt{}", index + 1)),
        ..Beat::default()
    };
    Ok(arguments.prompts.iter().zip(0..).map(beat).collect())
}

fn writer_of(output: &Path, registry: &Registry) -> Result<&'static str> {
    let extensions = |writer: &str| {
        registry
            .get(writer)
            .into_iter()
            .flat_map(|it| &it.params)
            .flat_map(|it| &it.extensions)
    };
    let extension = output.extension().unwrap_or_default();
    WRITERS
        .into_iter()
        .find(|writer| extensions(writer).any(|it| extension.eq_ignore_ascii_case(it)))
        .ok_or_else(|| {
            let known: Vec<&str> = WRITERS.into_iter().flat_map(extensions).map(String::as_str).collect();
            format!(
                "cannot write {}: its name must end in one of .{}",
                output.display(),
                known.join(", .")
            )
            .into()
        })
}

/// Lines of a graph that the user has not seen would only confuse.
fn without_lines(error: Error) -> Error {
    let Some(invalid) = error.downcast_ref::<Invalid>() else {
        return error;
    };
    let mut messages: Vec<String> = (invalid.diagnostics.iter())
        .map(|it| {
            it.help
                .as_ref()
                .map_or_else(|| it.message.clone(), |help| format!("{}; {help}", it.message))
        })
        .collect();
    messages.dedup();
    messages.join("\nerror: ").into()
}
