//! `kinegraph view`, driven through its real window on a display of the test's own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::runner::succeeded_or_skipped;
use crate::support::{Project, Run, skip_without_tool};

const PATIENCE: Duration = Duration::from_secs(120);

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

struct Desk {
    _viewer: Running,
    _server: Running,
    display: String,
    window: String,
}

#[track_caller]
fn wait_for(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "waited in vain for {what}");
        sleep(Duration::from_millis(50));
    }
}

impl Desk {
    fn open(project: &Project, arguments: &[&str]) -> Option<Self> {
        let mut server = Command::new("Xvfb");
        let server = server.args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x800x24"]);
        let has_xdotool = Command::new("xdotool").arg("version").output().is_ok();
        let Some(mut server) = server
            .stdout(Stdio::piped())
            .spawn()
            .ok()
            .map(Running)
            .filter(|_| has_xdotool)
        else {
            skip_without_tool("Xvfb or xdotool");
            return None;
        };
        let number = BufReader::new(server.0.stdout.take()?).lines().next()?.unwrap();
        let display = format!(":{number}");
        let mut desk = Self {
            _viewer: Running(project.command(arguments).env("DISPLAY", &display).spawn().unwrap()),
            _server: server,
            display,
            window: String::new(),
        };
        wait_for("the window", || {
            desk.window = desk.xdotool(&["search", "--onlyvisible", "--name", " - Kinegraph$"]);
            !desk.window.is_empty()
        });
        desk.xdotool(&["windowfocus", "--sync", &desk.window]);
        Some(desk)
    }

    fn xdotool(&self, arguments: &[&str]) -> String {
        let output = Command::new("xdotool")
            .args(arguments)
            .env("DISPLAY", &self.display)
            .output();
        Run::from(output.unwrap()).stdout.trim().into()
    }

    /// A field takes the keyboard only once the window has been drawn again.
    fn press(&self, key: &str) {
        self.xdotool(&["key", key]);
        sleep(Duration::from_millis(1500));
    }

    fn enter(&self, text: &str) {
        self.xdotool(&["type", text]);
        self.press("Return");
    }

    #[track_caller]
    fn settles(&self, title: &str) {
        let wanted = format!("{title} - Kinegraph");
        wait_for(&wanted, || self.xdotool(&["getwindowname", &self.window]) == wanted);
    }
}

#[test]
#[cfg_attr(
    not(all(feature = "viewer", target_os = "linux")),
    ignore = "needs the viewer, and X11"
)]
fn a_shot_is_typed_auditioned_locked_and_exported_and_runs_to_the_same_bytes() {
    let project = Project::new();
    if !succeeded_or_skipped(&project.kinegraph(&["generate", "nod", "-o", "nod.png", "--json"])) {
        return;
    }
    let Some(desk) = Desk::open(&project, &["view"]) else {
        return;
    };
    let graph = || std::fs::read_to_string(project.path("shot.toml")).unwrap_or_default();
    let saves = |text: &str| {
        wait_for(text, || graph().contains(text));
        desk.settles("shot.toml");
    };
    desk.settles("New shot");
    desk.press("Shift_L");
    desk.enter("walk forward");
    saves("walk forward");
    desk.press("Return");
    desk.enter("wave");
    saves("\"wave\"");

    let before = graph();
    desk.press("a");
    desk.settles("shot.toml (choose a take)");
    assert_eq!(graph(), before);
    // The take at the bottom right.
    desk.xdotool(&["mousemove", "--window", &desk.window, "660", "480", "click", "1"]);
    wait_for("another seed", || graph() != before);
    desk.settles("shot.toml");
    let changed = std::iter::zip(graph().lines(), before.lines())
        .filter(|it| it.0 != it.1)
        .count();
    assert_eq!(changed, 1, "{}", graph());
    let kept = graph();
    desk.press("ctrl+z");
    wait_for("undoing", || graph() == before);
    desk.press("ctrl+y");
    wait_for("redoing", || graph() == kept);

    project.write("shot.toml", kept + "# From a text editor.\n");
    desk.settles("shot.toml");
    desk.press("k");
    saves("locked");
    desk.press("ctrl+e");
    desk.press("Return");
    wait_for("the export", || project.path("shot.glb").exists());
    desk.settles("shot.toml");
    drop(desk);

    assert!(graph().contains("# From a text editor."));
    let headless = Project::new();
    let exported = project.read("shot.glb");
    std::fs::remove_file(project.path("shot.glb")).unwrap();
    let mut run = project.command(&["run", "shot.toml"]);
    Run::from(run.env("KINEGRAPH_CACHE", headless.cache()).output().unwrap()).ok();
    assert!(project.read("shot.glb") == exported);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "other systems always have a display")]
fn with_no_display_it_says_what_to_use_instead() {
    let project = Project::new();
    for arguments in [&["view"][..], &["generate", "walk"]] {
        Run::from(project.command(arguments).env_remove("DISPLAY").output().unwrap())
            .exits(1)
            .says("-o shot.gif");
    }
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 0);
}
