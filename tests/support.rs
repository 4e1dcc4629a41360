//! Running the program in a folder of its own, and the rules for skipping.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

/// The root of the checkout.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// A path in the `shared` folder beside the checkout. A test that needs it is ignored unless `cfg(shared)`.
pub fn shared(relative: &str) -> PathBuf {
    repository().with_file_name("shared").join(relative)
}

/// Call this before returning early for want of ONNX Runtime, the text encoder, a graphics adapter or ffmpeg.
pub fn skip_without_tool(tool: &str) {
    skip("KINEGRAPH_REQUIRE_TOOLS", tool);
}

fn skip(variable: &str, missing: &str) {
    assert!(
        env::var_os(variable).is_none_or(|it| it != "1"),
        "{variable} is set, but {missing} is missing"
    );
    eprintln!("skipped: {missing} is missing");
}

/// A temporary working folder with a cache of its own.
pub struct Project {
    folder: TempDir,
    cache: TempDir,
}

impl Default for Project {
    fn default() -> Self {
        Self::new()
    }
}

impl Project {
    /// An empty project.
    pub fn new() -> Self {
        Self {
            folder: TempDir::new().unwrap(),
            cache: TempDir::new().unwrap(),
        }
    }

    /// A path in the working folder.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// The cache folder.
    pub fn cache(&self) -> &Path {
        self.cache.path()
    }

    /// Writes a file, making its folders.
    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Copies a file in.
    pub fn copy(&self, source: impl AsRef<Path>, relative: &str) {
        self.write(relative, self.read(source));
    }

    /// Reads a file.
    pub fn read(&self, relative: impl AsRef<Path>) -> Vec<u8> {
        let path = self.path(relative);
        fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    /// The program, ready to run in the working folder.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kinegraph"));
        command
            .args(arguments)
            .current_dir(&self.folder)
            .env("KINEGRAPH_CACHE", self.cache());
        command
    }

    /// Runs the program to its end.
    pub fn kinegraph(&self, arguments: &[&str]) -> Run {
        self.command(arguments).output().unwrap().into()
    }

    /// Saves `graph` as `graph.toml`, and runs that with `--json`.
    pub fn run_graph(&self, graph: &str) -> Run {
        self.write("graph.toml", graph);
        self.kinegraph(&["run", "graph.toml", "--json"])
    }
}

/// What the program did.
#[derive(Debug)]
pub struct Run {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Run {
    /// Asserts that it succeeded.
    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// Asserts its exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that either stream holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let Self { stdout, stderr, .. } = &self;
        assert!(
            stdout.contains(text) || stderr.contains(text),
            "no {text:?} in:\n{stdout}\n{stderr}"
        );
        self
    }

    /// Standard output as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:#?}"))
    }

    /// A node's status in a `--json` report.
    pub fn status(&self, node: &str) -> String {
        self.json()["nodes"][node]["status"].as_str().unwrap().into()
    }

    /// Why a node ran, failed or was skipped.
    pub fn why(&self, node: &str) -> String {
        self.json()["nodes"][node]["why"].as_str().unwrap().into()
    }

    /// A node's warnings.
    pub fn warnings(&self, node: &str) -> Vec<String> {
        serde_json::from_value(self.json()["nodes"][node]["warnings"].take()).unwrap()
    }

    /// A node's notes.
    pub fn notes(&self, node: &str) -> Vec<String> {
        serde_json::from_value(self.json()["nodes"][node]["notes"].take()).unwrap()
    }

    /// The nodes that ran, in the order of the graph file.
    pub fn ran(&self) -> Vec<String> {
        let json = self.json();
        let nodes = json["nodes"].as_object().unwrap();
        nodes
            .iter()
            .filter(|(_, node)| node["status"] == "ran")
            .map(|(name, _)| name.clone())
            .collect()
    }
}
