//! Where plugins come from, and libraries that must not load.

use std::fs;

use super::session::Session;
use super::{library, probe, project_with, run_with};
use crate::support::Run;

#[test]
fn nothing_in_or_beside_a_graph_loads_a_library() {
    let project = project_with("type = 'probe.Probe'");
    let bytes = probe(&[]);
    for folder in [".", "plugins", "target/debug"] {
        project.write(&library(folder, "probe"), &bytes);
    }
    project.write("settings.toml", "plugins = ['plugins']");
    project.write("kinegraph/settings.toml", "plugins = ['../plugins']");
    for command in ["check", "run"] {
        let output = project
            .command(&[command, "graph.toml"])
            .env("KINEGRAPH_PLUGINS", ":")
            .output()
            .unwrap();
        Run::from(output).exits(2).says("its plugin is not loaded");
    }
    assert!(!project.path("loaded").exists());
    run_with(&project, "plugins", &[]).ok();
    assert!(project.path("loaded").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn the_users_own_settings_name_plugins() {
    let project = project_with("type = 'probe.Probe'");
    project.write(&library("home/my nodes", "probe"), probe(&[]));
    let check = |variable: &str, folder: &str| {
        let mut command = project.command(&["check", "graph.toml"]);
        command
            .env("HOME", project.path("home"))
            .env_remove("XDG_CONFIG_HOME")
            .env(variable, project.path(folder));
        Run::from(command.output().unwrap())
    };
    check("KINEGRAPH_PLUGINS", "home/my nodes").ok();
    for settings in [
        "\u{feff}plugins = ['~/my nodes']\r\n",
        "plugins = '../../home/my nodes'",
    ] {
        project.write("config/kinegraph/settings.toml", settings);
        check("XDG_CONFIG_HOME", "config").ok();
    }
    project.write("config/kinegraph/settings.toml", "plugins = [3]");
    check("XDG_CONFIG_HOME", "config")
        .exits(2)
        .says("settings.toml: `plugins` must be a list");
    run_with(&project, "absent", &[])
        .exits(2)
        .says("no folder or library absent");
}

#[test]
fn a_library_that_fails_leaves_the_last_good_one() {
    let project = project_with("type = 'probe.Probe'");
    let good = probe(&[]);
    let name = library("plugins", "probe");
    project.write(&name, &good);
    let mut session = Session::start(&project, &["--plugins", "plugins"]);
    session.until("custom", "ran");
    let preallocated = [&good[..good.len() / 2], &vec![0; good.len() - good.len() / 2]].concat();
    let mut broken = vec![
        (Vec::new(), "half-written"),
        (good[..good.len() / 3].to_vec(), "half-written"),
        (good[..good.len() - 1].to_vec(), "half-written"),
        (preallocated, "cannot load the plugin"),
        (probe(&["-DABI=7"]), "ABI version 7"),
        (
            probe(&["-DENTRY=other"]),
            "does not export the symbol `kinegraph_plugin`",
        ),
        (probe(&["-DNAME=\"Stitch\""]), "`vendor.Name`"),
    ];
    if cfg!(target_os = "linux") {
        broken.push((probe(&["-DUNDEFINED"]), "defined_nowhere"));
    }
    for (seed, (bytes, cause)) in (0..).zip(broken) {
        session.rename_over(&name, bytes);
        session.says(cause);
        session.says("last good build stays in use");
        session.rename_over(
            "graph.toml",
            super::graph(&format!("type = 'probe.Probe'\noffset = [0, 0, 1{seed}]")),
        );
        assert!(session.until("custom", "ran").notes("custom")[0].starts_with(&format!("first: 4 0 1{seed}")));
    }
    // Overwriting the file in place must not disturb the code that is mapped.
    project.write(&name, probe(&["-DBUILD=\"second\""]));
    assert!(session.until("custom", "ran").notes("custom")[0].starts_with("second"));
}

#[test]
fn only_the_rebuilt_librarys_nodes_run_again() {
    let project = project_with("type = 'probe.Probe'\n[nodes.other]\ntype = 'other.Probe'\nclip = 'arm'");
    project.write(&library("plugins", "probe"), probe(&[]));
    project.write(&library("plugins", "other"), probe(&["-DNAME=\"other.Probe\""]));
    run_with(&project, "plugins", &[]).ok();
    project.write(&library("plugins", "probe"), probe(&["-DBUILD=\"second\""]));
    assert_eq!(run_with(&project, "plugins", &[]).ok().ran(), ["custom"]);
}

#[test]
fn two_libraries_cannot_give_one_type() {
    let project = project_with("type = 'probe.Probe'");
    project.write(&library("plugins", "a"), probe(&[]));
    project.write(&library("plugins", "b"), probe(&["-DBUILD=\"second\""]));
    let mut session = Session::start(&project, &["--plugins", "plugins"]);
    session.says("already gives probe.Probe");
    assert!(session.until("custom", "ran").notes("custom")[0].starts_with("first"));
    fs::remove_file(project.path(library("plugins", "a"))).unwrap();
    assert!(session.until("custom", "ran").notes("custom")[0].starts_with("second"));
}
