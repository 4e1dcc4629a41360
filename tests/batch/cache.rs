//! `cache stats` and `cache gc`.

use std::fs::{self, File};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::{GRAPH, batch, cuts, files, outputs, project};
use crate::support::Project;

fn stats(project: &Project) -> Value {
    project.kinegraph(&["cache", "stats", "--json"]).ok().json()
}

fn gc(project: &Project, size: u64) -> Value {
    project
        .kinegraph(&["cache", "gc", "--json", "--max-size", &size.to_string()])
        .ok()
        .json()
}

fn bytes(project: &Project) -> u64 {
    files(project.cache()).values().map(|bytes| bytes.len() as u64).sum()
}

/// Makes all that the cache holds so far two hours older.
fn age(project: &Project) {
    for path in files(project.cache()).keys() {
        let file = File::options().append(true).open(project.cache().join(path)).unwrap();
        let then: SystemTime = file.metadata().unwrap().modified().unwrap();
        file.set_modified(then - Duration::from_secs(7200)).unwrap();
    }
}

#[test]
fn stats_count_what_is_there_and_gc_holds_it_to_a_size() {
    let project = project();
    project.kinegraph(&["cache", "stats"]).ok().says("0 files");
    batch(&project, cuts(10), &[]).ok();
    let full = bytes(&project);
    assert_eq!(
        (&stats(&project)["bytes"], &stats(&project)["kinds"]["entries"]["files"]),
        (&full.into(), &22.into())
    );
    project.kinegraph(&["cache", "gc"]).ok().says("removed");
    assert_eq!(bytes(&project), full);
    let report = gc(&project, full / 2);
    assert!((full / 8..=full / 2).contains(&bytes(&project)));
    assert_eq!(
        [&report["bytes"], &report["removed"]["bytes"]],
        [bytes(&project), full - bytes(&project)]
    );
    gc(&project, 0);
    assert_eq!(bytes(&project), 0);
    project
        .kinegraph(&["cache", "gc", "--max-size", "-1GB"])
        .exits(2)
        .says("such as 500MB");
}

#[test]
fn a_hit_keeps_all_that_it_stands_on_though_it_reads_little_of_it() {
    let unchanged_run = ["run", "graph.toml"];
    let cached_rows = ["batch", "graph.toml", "rows.csv"];
    for call in [&unchanged_run[..], &cached_rows] {
        let project = project();
        project.write("rows.csv", "out.path\nout/clip.bvh\n");
        project.kinegraph(call).ok();
        let first = files(project.cache());
        let size = bytes(&project);
        age(&project);
        project.write(
            "other.toml",
            GRAPH
                .replace("\"jog.bvh\"", "\"jog.bvh\", units = \"mm\"")
                .replace("out/", "other/"),
        );
        project.kinegraph(&["run", "other.toml"]).ok();
        assert!(bytes(&project) > size * 3 / 2);
        age(&project);
        project.kinegraph(call).ok().says("cached");
        gc(&project, size);
        let is_stored = |(_, bytes): &(_, Vec<u8>)| !bytes.is_empty();
        assert!(
            files(project.cache())
                .into_iter()
                .filter(is_stored)
                .eq(first.into_iter().filter(is_stored))
        );
    }
}

#[test]
fn waste_goes_and_the_users_files_stay() {
    let project = project();
    let put = |path: &str| project.write(project.cache().join(path).to_str().unwrap(), "content");
    let hash = "c".repeat(62);
    let foreign = [
        "shot.glb",
        ".kinegraph-abc.tmp",
        "v1/take.fbx",
        "v2/notes.txt",
        "v2/values/a.txt",
        "v2/values/ab/a.txt",
    ];
    foreign.into_iter().for_each(put);
    for folder in ["v2/mine/ab", "v2/values/mine", "v9/values/ab", "values/ab"] {
        put(&format!("{folder}/{hash}"));
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink("../../values/ab", project.cache().join("v2/values/0f")).unwrap();
    let before = files(project.cache());
    put("v2/values/ab/.kinegraph-killed.tmp");
    age(&project);
    put("v2/values/ab/.kinegraph-active.tmp");
    let kinds = stats(&project)["kinds"].take();
    assert_eq!([&kinds["temporary"]["files"], &kinds["values"]["files"]], [2, 0]);
    assert_eq!(gc(&project, 1 << 30)["removed"]["files"], 1);
    assert_eq!(gc(&project, 0)["removed"]["files"], 0);
    fs::remove_file(project.cache().join("v2/values/ab/.kinegraph-active.tmp")).unwrap();
    assert_eq!(files(project.cache()), before);
}

#[test]
fn jobs_give_the_same_files_while_the_cache_is_emptied_under_them() {
    let quiet = project();
    let project = project();
    batch(&quiet, cuts(30), &[]).ok();
    project.write("rows.csv", cuts(30));
    let is_done = AtomicBool::new(false);
    let trim = || {
        let mut removed = 0;
        while !is_done.load(Ordering::Relaxed) {
            removed += gc(&project, 0)["removed"]["files"].as_u64().unwrap();
        }
        removed
    };
    let (runs, removed) = thread::scope(|scope| {
        let trimmers = [scope.spawn(trim), scope.spawn(trim)];
        // Each process starts with nothing in memory, and so depends on what is left on disk.
        let runs = ["1/6", "2/6", "3/6", "4/6", "5/6", "6/6"]
            .map(|shard| project.kinegraph(&["batch", "graph.toml", "rows.csv", "--shard", shard]));
        is_done.store(true, Ordering::Relaxed);
        (runs, trimmers.map(|it| it.join().unwrap()).iter().sum::<u64>())
    });
    assert!(removed > 30, "only {removed} files were removed meanwhile");
    runs.into_iter()
        .for_each(|run| assert!(!run.ok().stderr.contains("cache")));
    assert!(outputs(&project) == outputs(&quiet));
}
