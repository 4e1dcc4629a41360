//! The jobs that faults are inflicted on, and the judge of what each fault leaves.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use kinegraph_rig::Recording;

use super::editor;
use crate::kimodo::fixtures::{self, command, files, finish, install};
use crate::support::{Project, Run};

pub const GRAPH: &str = "format = 1
[nodes]
prompt = { type = 'Prompt', text = 'walk', seconds = 0.5, embedding = 'text.npy' }
first = { type = 'Diffuse', prompt = 'prompt', model = 'tiny', steps = 2, seed = 1 }
second = { type = 'Diffuse', prompt = 'prompt', model = 'tiny', steps = 2, seed = 2 }
shot = { type = 'Stitch', clips = ['first', 'second'], blend_seconds = 0.1 }
glb = { type = 'Export', clip = 'shot', path = 'out/shot.glb', mesh = false, split = true }
bvh = { type = 'Export', clip = 'shot', path = 'out/shot.bvh' }
bake = { type = 'RigBake', clip = 'second' }
";

pub type Files = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    /// From an empty cache, with no outputs.
    Run,
    /// Over older outputs, and beside an older take.
    Export,
    Lock,
    Unlock,
    Reroll,
    Bake,
    /// As an editor does, with values from memory.
    Save,
    Record,
}

impl Work {
    pub const ALL: [Self; 8] = [
        Self::Run,
        Self::Export,
        Self::Lock,
        Self::Unlock,
        Self::Reroll,
        Self::Bake,
        Self::Save,
        Self::Record,
    ];
}

/// One piece of work in a project that already has a lock, an edited take and a recording.
pub struct Job {
    pub work: Work,
    pub project: Project,
    /// How long it took undisturbed.
    pub duration: Duration,
    before: Files,
    after: Files,
    cache: Files,
}

impl Job {
    pub fn new(work: Work) -> Self {
        let project = fixtures::project();
        let kinegraph = |arguments: &[&str]| finish(&mut command(&project, arguments)).ok();
        project.write("graph.toml", GRAPH);
        kinegraph(&["lock", "graph.toml", "first"]);
        kinegraph(&["run", "graph.toml"]);
        let (take, text) = snapshot(&project.path("takes")).pop_first().unwrap();
        project.write(&format!("takes/{take}"), [b"# Approved\n", &text[..]].concat());
        editor::record(&project.path("earlier.recording"), 2).unwrap();
        match work {
            Work::Run => [project.cache(), &project.path("out")].into_iter().for_each(empty),
            Work::Bake => drop(kinegraph(&["run", "graph.toml", "second", "--set", "second.seed=7"])),
            _ => {}
        }
        let before = snapshot(&project.path(""));
        let cache = snapshot(project.cache());
        let mut job = Self {
            work,
            project,
            duration: Duration::ZERO,
            before,
            after: Files::new(),
            cache,
        };
        let started = Instant::now();
        finish(&mut job.command()).ok();
        (job.duration, job.after) = (started.elapsed(), job.files());
        assert!(job.before != job.after, "{work:?} does nothing");
        job
    }

    pub fn command(&self) -> Command {
        let arguments: &[&str] = match self.work {
            Work::Run => &["run", "graph.toml"],
            Work::Export => &["run", "graph.toml", "--set", "second.seed=7"],
            Work::Lock => &["lock", "graph.toml", "second"],
            Work::Unlock => &["unlock", "graph.toml", "first"],
            Work::Reroll => &["reroll", "graph.toml", "second"],
            Work::Bake => &["bake", "graph.toml", "--set", "second.seed=7"],
            Work::Save | Work::Record => return editor::command(&self.project, self.work),
        };
        command(&self.project, arguments)
    }

    /// The command, as the last arguments of another.
    pub fn command_under(&self, wrapper: &[&str]) -> Command {
        under(wrapper, &self.command())
    }

    /// Puts the project and the cache back as they were before the work.
    pub fn reset(&self) {
        empty(&self.project.path(""));
        install(&self.project, ".", self.before.clone().into_iter().collect());
        empty(self.project.cache());
        install(
            &self.project,
            self.project.cache().to_str().unwrap(),
            self.cache.clone().into_iter().collect(),
        );
    }

    /// Asserts that each file is whole, either as it was or as it should become, and that nothing is lost.
    #[track_caller]
    pub fn assert_sound(&self, run: &Run, fault: &str) {
        let found = self.files();
        let case = format!("{:?}, {fault}", self.work);
        assert!(!run.stderr.contains("panicked"), "{case}: {}", run.stderr);
        for name in self.before.keys() {
            assert!(found.contains_key(name), "{case}: {name} is lost");
        }
        for (name, content) in found.iter().filter(|(name, _)| *name != editor::RECORDING) {
            let is_whole = [&self.before, &self.after]
                .iter()
                .any(|files| files.get(name) == Some(content));
            assert!(is_whole, "{case}: {name} is wrong, with {} bytes", content.len());
        }
        let graph = String::from_utf8_lossy(&found["graph.toml"]);
        for name in graph.split('"').filter(|word| word.ends_with(".kgv")) {
            assert!(
                found.contains_key(name),
                "{case}: the graph names {name}, which is not there"
            );
        }
        let frames = found.get(editor::RECORDING).map_or(0, |recording| {
            assert!(
                self.after[editor::RECORDING].starts_with(recording),
                "{case}: the recording is wrong"
            );
            Recording::read(recording)
                .unwrap_or_else(|error| panic!("{case}: {error}"))
                .frame_count()
        });
        assert!(
            frames >= run.stdout.matches(editor::KEPT).count(),
            "{case}: a recorded pose is lost"
        );
        assert!(
            run.code != Some(0) || found == self.after,
            "{case}: it claims a success that it did not have"
        );
    }

    /// Asserts that doing the work again, on whatever is left in the cache, gives the undisturbed result.
    #[track_caller]
    pub fn assert_recovers(&self, fault: &str) {
        // A second re-roll would take yet another seed, and a recording is never written over.
        if self.work == Work::Record || self.work == Work::Reroll && self.files() == self.after {
            return;
        }
        self.assert_sound(&finish(&mut self.command()).ok(), &format!("again after {fault}"));
    }

    /// A kill just before a rename leaves a hidden file, but never among the takes.
    fn files(&self) -> Files {
        let mut files = snapshot(&self.project.path(""));
        files.retain(|name, _| name.starts_with("takes/") || !name.contains(".kinegraph-"));
        files
    }
}

/// `inner` as the last arguments of another command.
pub fn under(wrapper: &[&str], inner: &Command) -> Command {
    let mut outer = Command::new(wrapper[0]);
    outer
        .args(&wrapper[1..])
        .arg(inner.get_program())
        .args(inner.get_args());
    outer.current_dir(inner.get_current_dir().unwrap());
    for (name, value) in inner.get_envs() {
        match value {
            Some(value) => outer.env(name, value),
            None => outer.env_remove(name),
        };
    }
    outer
}

pub fn start(mut command: Command) -> std::process::Child {
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

pub fn snapshot(folder: &Path) -> Files {
    files(folder).into_iter().collect()
}

fn empty(folder: &Path) {
    fs::remove_dir_all(folder).unwrap();
    fs::create_dir(folder).unwrap();
}
