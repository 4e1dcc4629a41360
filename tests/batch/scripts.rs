//! The job script, run by bash as a task would run it. `sbatch` is a stand-in here.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::{GRAPH, cuts, files, project};
use crate::support::{Project, Run};

const AWKWARD: &str = "it's \"$(touch hit)\" `touch hit` %j; é";

/// Runs `batch graph.toml rows.csv` where the only program on the path is this `sbatch`, if any.
fn submit(project: &Project, sbatch: Option<&str>, more: &[&str]) -> Run {
    if let Some(body) = sbatch {
        project.write("bin/sbatch", format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(project.path("bin/sbatch"), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut command = project.command(&[&["batch", "graph.toml", "rows.csv"], more].concat());
    command.env("PATH", project.path("bin")).output().unwrap().into()
}

#[test]
fn paths_names_and_prompts_stay_text() {
    let project = project();
    let folder = format!("{AWKWARD}\r\n#SBATCH --wrap=x");
    let graph = format!("./-{AWKWARD}.toml");
    let table = format!("{AWKWARD}\n.csv");
    project.copy("jog.bvh", &format!("{folder}/{AWKWARD}.bvh"));
    project.write(
        &format!("{folder}/{graph}"),
        format!("{GRAPH}say = {{ type = 'Prompt', text = 'walk' }}"),
    );
    project.write(&format!("{folder}/{table}"), cuts(3));
    let sets = [
        format!("--set=jog.path={AWKWARD}.bvh"),
        format!("--set=say.text={folder}\\'"),
    ];
    let call = |more: &[&str]| -> Run {
        let mut command = project.command(&[&["batch", &graph, &table, &sets[0], &sets[1]], more].concat());
        command
            .current_dir(project.path(&folder))
            .env("KINEGRAPH_CACHE", AWKWARD)
            .output()
            .unwrap()
            .into()
    };
    let script = call(&["--slurm", "2", "--print-script", "--allow-write", AWKWARD])
        .ok()
        .stdout;
    assert!(!script.contains('\r'));
    assert!(
        script
            .lines()
            .filter(|line| line.starts_with('#'))
            .all(|line| !line.contains(['%', '$', '\'', '"']))
    );
    assert_eq!(script.lines().filter(|line| line.starts_with("#SBATCH")).count(), 5);
    project.write("job.sh", script);
    for task in ["1", "2"] {
        let mut bash = Command::new("bash");
        bash.arg("job.sh")
            .current_dir(project.path(""))
            .env("SLURM_ARRAY_TASK_ID", task);
        Run::from(bash.output().unwrap()).ok();
    }
    // Every node is cached only if each value, and the cache's folder, arrived unchanged.
    call(&[]).ok().says("3 rows").says("3 cached");
    assert!(files(&project.path("")).keys().all(|path| !path.ends_with("hit")));
}

#[test]
fn the_printed_script_is_the_one_submitted() {
    let project = project();
    project.write("rows.csv", cuts(3));
    submit(&project, None, &["--slurm", "2"])
        .exits(2)
        .says("no `sbatch`")
        .says("--print-script");
    let options = [
        "--slurm",
        "9",
        "--threads",
        "2",
        "--",
        "-p",
        "gpu",
        "--comment=a \"b\" #c",
    ];
    submit(&project, Some("/bin/cat >job.sh; echo Submitted"), &options)
        .ok()
        .says("Submitted");
    let printed = submit(&project, None, &[&["--print-script"], &options[..]].concat()).ok();
    assert_eq!(printed.stdout.as_bytes(), project.read("job.sh"));
    printed
        .says("--array=1-3\n#SBATCH --cpus-per-task=2\n")
        .says("#SBATCH -p gpu\n#SBATCH \"--comment=a \\\"b\\\" #c\"\n");
    submit(&project, Some("echo no such partition >&2; exit 1"), &options)
        .exits(1)
        .says("no such partition");
}

#[test]
fn a_table_is_checked_before_it_is_submitted() {
    let project = project();
    let sbatch = Some("/bin/cat >job.sh");
    project.write("rows.csv", "cut.end\n0.5\n1\n");
    submit(&project, sbatch, &["--slurm", "2"]).exits(2).says("both write");
    project.write("rows.csv", cuts(2) + "soon,,out/x.bvh\n");
    submit(&project, sbatch, &["--slurm", "2", "--", "--comment=a\ntouch hit"])
        .exits(2)
        .says("control character");
    submit(&project, sbatch, &["--slurm", "2", "--shard", "1/2"]).exits(2);
    assert!(!project.path("job.sh").exists());
    submit(&project, sbatch, &["--slurm", "2"])
        .exits(1)
        .says("row 4, column `cut.start`");
    assert!(project.path("job.sh").exists());
}
