//! Toy node types over text, and a project to run them in.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use kinegraph_engine::{
    Cache, Codec, Context, Decoder, Encoder, Evaluation, GraphFile, NodeType, Param, Port, Registry, Report, Request,
    Result, Status, ValueType, evaluate,
};
use tempfile::TempDir;

pub static TEXT: ValueType = ValueType::serde::<String>("text");
pub static COUNT: ValueType = ValueType::serde::<usize>("count");
pub static LABEL: ValueType = ValueType::new::<Label>("label");

/// A small value that refers to a large one, as a clip does to its character.
pub struct Label {
    pub number: i64,
    pub text: Arc<String>,
}

impl Codec for Label {
    type Value = Self;

    fn encode(label: &Self, encoder: &mut Encoder) -> Result<()> {
        encoder.write(&label.number)?;
        encoder.refer(&TEXT, &label.text)
    }

    fn decode(decoder: &mut Decoder) -> Result<Self> {
        Ok(Self {
            number: decoder.read()?,
            text: decoder.follow(&TEXT)?,
        })
    }
}

/// A type that takes the text `of` and gives a text.
pub fn filter(name: &str, apply: impl Fn(&Context, &str) -> Result<String> + Send + Sync + 'static) -> NodeType {
    NodeType::new(name, "", move |context| {
        context.output("text", apply(context, &context.input::<String>("of")?)?)
    })
    .input(Port::required("of", &TEXT, ""))
    .output("text", &TEXT, "")
}

/// Reads a file, and replaces each line `@name` with the file of that name beside it.
fn read(context: &Context) -> Result<()> {
    let path = context.path("path")?;
    let mut text = String::new();
    for line in String::from_utf8(context.read(path)?)?.lines() {
        match line
            .strip_prefix('@')
            .map(|name| context.read(path.with_file_name(name)))
        {
            None => text += line,
            Some(Ok(bytes)) => text += str::from_utf8(&bytes)?,
            Some(Err(_)) => context.warn(format!("{line} is missing")),
        }
    }
    context.note(format!("{} bytes", text.len()));
    context.output("text", text)
}

/// With `split`, each word also goes to a file of its own.
fn write(context: &Context) -> Result<()> {
    let text = context.input::<String>("of")?;
    let path = context.path("path")?;
    context.write(path, text.as_bytes().into())?;
    if context.flag("split")? {
        text.split(' ')
            .try_for_each(|word| context.write(path.with_file_name(format!("{word}.txt")), word.into()))?;
    }
    Ok(())
}

fn cut(context: &Context) -> Result<()> {
    let text = context.input::<String>("of")?;
    let (head, tail) = text
        .split_at_checked(context.integer("at")? as usize)
        .ok_or("the text is too short")?;
    context.output("head", head.to_owned())?;
    context.output("tail", tail.to_owned())?;
    context.output("length", text.len())
}

fn join(context: &Context) -> Result<()> {
    let parts = context.inputs::<String>("parts")?;
    context.output("text", Vec::from_iter(parts.iter().map(|part| part.as_str())).join(" "))
}

fn label(context: &Context) -> Result<()> {
    context.output(
        "label",
        Label {
            number: context.integer("number")?,
            text: context.input("of")?,
        },
    )
}

fn show(context: &Context) -> Result<()> {
    let label = context.input::<Label>("of")?;
    context.output("text", format!("{}{}", label.number, label.text))
}

fn toys() -> Vec<NodeType> {
    let of = || Port::required("of", &TEXT, "");
    vec![
        NodeType::new("Text", "", |context| {
            context.output("text", context.text("text")?.to_owned())
        })
        .param(Param::text("text", "What it gives."))
        .output("text", &TEXT, ""),
        NodeType::new("Read", "", read)
            .param(Param::input_file("path", ""))
            .output("text", &TEXT, "")
            .saved_as("path", "txt", |text: &String| Ok(text.clone().into())),
        NodeType::new("Write", "", write)
            .input(of())
            .param(Param::output_file("path", "").extensions(&["txt", "toml"]))
            .param(Param::flag("split", "").default(false)),
        filter("Case", |context, text| {
            Ok(if context.text("to")? == "upper" {
                text.to_uppercase()
            } else {
                text.to_lowercase()
            })
        })
        .param(Param::choice("to", &["upper", "lower"], "").default("upper")),
        NodeType::new("Cut", "", cut)
            .input(of())
            .param(Param::integer("at", "").unit("letters").range(0.0, 9.0).default(1))
            .output("head", &TEXT, "")
            .output("tail", &TEXT, "")
            .output("length", &COUNT, ""),
        NodeType::new("Join", "", join)
            .input(Port::non_empty_list("parts", &TEXT, ""))
            .output("text", &TEXT, ""),
        NodeType::new("Label", "", label)
            .input(of())
            .param(Param::integer("number", ""))
            .output("label", &LABEL, ""),
        NodeType::new("Show", "", show)
            .input(Port::required("of", &LABEL, ""))
            .output("text", &TEXT, ""),
    ]
}

/// A graph file from lines like `a = { type = "Text", text = "x" }`, which start on its third line.
pub fn graph_text(nodes: &str) -> String {
    format!("format = 1\n[nodes]\n{}\n", nodes.trim())
}

pub struct Project {
    pub registry: Registry,
    pub folder: PathBuf,
    pub cache: PathBuf,
    started: Mutex<Vec<String>>,
    _root: TempDir,
}

impl Project {
    pub fn new() -> Self {
        let root = TempDir::new().unwrap();
        let mut registry = Registry::default();
        toys().into_iter().for_each(|toy| registry.add(toy));
        let folder = root.path().join("project");
        let cache = root.path().join("cache");
        fs::create_dir(&folder).unwrap();
        Self {
            registry,
            folder,
            cache,
            started: Mutex::default(),
            _root: root,
        }
    }

    pub fn with(node_type: NodeType) -> Self {
        let mut project = Self::new();
        project.registry.add(node_type);
        project
    }

    pub fn write(&self, name: &str, content: &str) {
        kinegraph_engine::write_atomically(&self.folder.join(name), content.as_bytes()).unwrap();
    }

    pub fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.folder.join(name)).ok()
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.folder.join(name)).unwrap();
    }

    pub fn file(&self, nodes: &str) -> GraphFile {
        GraphFile::from_text(self.folder.join("graph.toml"), &graph_text(nodes))
    }

    /// Like a new process: only the disk remembers.
    pub fn run(&self, nodes: &str) -> Run {
        self.run_file(&self.file(nodes), &Cache::on_disk(&self.cache), Request::default())
    }

    /// The text of one output, which is loaded or made.
    pub fn text(&self, nodes: &str, node: &str) -> String {
        let request = Request {
            targets: &[node.into()],
            keep_values: true,
            ..Request::default()
        };
        self.run_file(&self.file(nodes), &Cache::on_disk(&self.cache), request)
            .text(node)
    }

    pub fn run_file(&self, file: &GraphFile, cache: &Cache, request: Request) -> Run {
        let graph = file
            .compile(&self.registry, &[])
            .unwrap_or_else(|invalid| panic!("{invalid}"));
        let log = |event: kinegraph_engine::Event| {
            if let kinegraph_engine::Event::Started(node) = event {
                self.started.lock().unwrap().push(node.into());
            }
        };
        let evaluation = evaluate(
            &graph,
            cache,
            &Request {
                observer: Some(&log),
                ..request
            },
        )
        .unwrap();
        let mut ran = std::mem::take(&mut *self.started.lock().unwrap());
        ran.sort();
        for report in evaluation.reports().filter(|report| report.status != Status::Failed) {
            let started = ran.binary_search(&report.node).is_ok();
            assert!(
                started == (report.status == Status::Ran) || report.why == "cancelled",
                "{report:?}"
            );
        }
        Run { evaluation, ran }
    }
}

pub struct Run {
    pub evaluation: Evaluation,
    /// Every start of a node's code, sorted.
    pub ran: Vec<String>,
}

impl Run {
    pub fn report(&self, node: &str) -> &Report {
        self.evaluation.reports().find(|report| report.node == node).unwrap()
    }

    pub fn outcome(&self, node: &str) -> (Status, &str) {
        (self.report(node).status, &self.report(node).why)
    }

    pub fn text(&self, link: &str) -> String {
        String::clone(&self.evaluation.value(link).unwrap())
    }
}

pub const NOTHING: [&str; 0] = [];

/// Every file below `folder`, sorted.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries
        .flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] })
        .collect();
    files.sort();
    files
}

/// Only the run that sets an edited file aside can tell of it.
pub fn lasting_warnings(report: &kinegraph_engine::Report) -> Vec<&String> {
    Vec::from_iter(report.warnings.iter().filter(|warning| !warning.contains(".kept-")))
}
