//! Eight processes at once on one cache, one folder of takes and one graph.

use std::collections::BTreeSet;
use std::fs;

use kinegraph_rig::{Take, folder};

use super::jobs::{GRAPH, Job, Work, snapshot, start};
use crate::kimodo::fixtures::{command, finish, project};
use crate::support::{Project, Run};

const CROWD: usize = 8;

fn together(project: &Project, line: impl Fn(usize) -> String) {
    let begin = |member| start(command(project, &Vec::from_iter(line(member).split(' '))));
    for process in Vec::from_iter((0..CROWD).map(begin)) {
        Run::from(process.wait_with_output().unwrap()).ok();
    }
}

#[test]
fn the_same_work_is_done_once_over() {
    for job in [Work::Run, Work::Export, Work::Lock, Work::Bake].map(Job::new) {
        job.reset();
        let crowd = Vec::from_iter((0..CROWD).map(|_| start(job.command())));
        let runs = Vec::from_iter(
            crowd
                .into_iter()
                .map(|process| Run::from(process.wait_with_output().unwrap())),
        );
        runs.into_iter()
            .for_each(|run| job.assert_sound(&run.ok(), "in a crowd"));
    }
}

#[test]
fn each_gets_its_own_take_and_a_shared_export_is_one_of_theirs() {
    let crowded = project();
    let alone = project();
    let line = |member| format!("run graph.toml --set second.seed={}", 10 + member);
    crowded.write("graph.toml", GRAPH);
    together(&crowded, line);
    alone.write("graph.toml", GRAPH);
    let export = |member| {
        finish(&mut command(&alone, &Vec::from_iter(line(member).split(' ')))).ok();
        alone.read("out/shot.bvh")
    };
    assert!(Vec::from_iter((0..CROWD).map(export)).contains(&crowded.read("out/shot.bvh")));
    let [got, wanted] = [&crowded, &alone].map(|project| {
        let takes = snapshot(&project.path("takes"))
            .into_values()
            .map(|text| Take::read(&text).unwrap());
        let takes = takes.map(|take| {
            Take {
                id: String::new(),
                name: String::new(),
                ..take
            }
            .write()
        });
        BTreeSet::from_iter(takes)
    });
    assert!(got == wanted && folder::list(&crowded.path("takes")).unwrap().len() == CROWD);
}

#[test]
fn no_edit_of_one_graph_is_lost() {
    let project = project();
    let beat =
        |n| format!("b{n} = {{ type = 'Diffuse', prompt = 'prompt', model = 'tiny', steps = 2, seed = 1{n}0 }}\n");
    // Reading a long graph takes long enough for the edits to overlap.
    let padding = (0..300).map(|n| format!("m{n} = {{ type = 'Mirror', clip = 'b0' }}\n"));
    project.write(
        "graph.toml",
        GRAPH.to_owned() + &String::from_iter((0..CROWD).map(beat).chain(padding)),
    );
    let text = || fs::read_to_string(project.path("graph.toml")).unwrap();
    together(&project, |member| format!("reroll graph.toml b{member}"));
    assert!((0..CROWD).all(|member| text().contains(&format!("seed = 1{member}1"))));
    together(&project, |member| format!("lock graph.toml b{member}"));
    assert_eq!(text().matches("locked =").count(), CROWD);
    together(&project, |member| format!("unlock graph.toml b{member}"));
    assert!(!text().contains("locked ="));
}
