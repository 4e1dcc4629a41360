//! A running `kinegraph run --watch`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use crate::support::{Project, Run};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Session<'a> {
    project: &'a Project,
    child: Child,
    reports: Receiver<String>,
    log_seen: usize,
}

impl<'a> Session<'a> {
    pub fn start(project: &'a Project, more: &[&str]) -> Self {
        let mut command = project.command(&[&["run", "graph.toml", "--watch", "--json"], more].concat());
        command
            .stdout(Stdio::piped())
            .stderr(File::create(project.path("log")).unwrap());
        let mut child = command.spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let (sender, reports) = mpsc::channel();
        thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self {
            project,
            child,
            reports,
            log_seen: 0,
        }
    }

    /// The next report in which `node` has this status.
    #[track_caller]
    pub fn until(&self, node: &str, status: &str) -> Run {
        loop {
            let Ok(stdout) = self.reports.recv_timeout(PATIENCE) else {
                panic!("no {node} {status}:\n{}", self.log())
            };
            let run = Run {
                code: None,
                stdout,
                stderr: String::new(),
            };
            if run.json()["nodes"][node]["status"] == status {
                return run;
            }
        }
    }

    /// Waits for `text` on standard error, after whatever was last waited for.
    #[track_caller]
    pub fn says(&mut self, text: &str) {
        self.wait_for(|| self.log()[self.log_seen..].contains(text));
        self.log_seen += self.log()[self.log_seen..].find(text).unwrap() + text.len();
    }

    #[track_caller]
    pub fn wait_for(&self, condition: impl Fn() -> bool) {
        let started = Instant::now();
        while !condition() {
            assert!(started.elapsed() < PATIENCE, "{}", self.log());
            thread::sleep(Duration::from_millis(5));
        }
    }

    /// Saves as most editors do.
    pub fn rename_over(&self, name: &str, content: impl AsRef<[u8]>) {
        self.project.write("saving~", content);
        fs::rename(self.project.path("saving~"), self.project.path(name)).unwrap();
    }

    fn log(&self) -> String {
        String::from_utf8_lossy(&self.project.read("log")).into()
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
