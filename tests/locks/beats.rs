//! `lock`, `unlock` and `reroll` on generated beats.

use std::fs;

use kinegraph_motion::Clip;
use kinegraph_standard::stored::read_clip;

use crate::plugins::exported;
use crate::runner::succeeded_or_skipped;
use crate::support::{Project, Run};

/// Four short beats in a chain, each with its own export, after one run.
fn shot() -> Option<Project> {
    let mut text = "# The opening\nformat = 1\n".to_owned();
    for (beat, words) in (1..).zip(["walk forward", "walk forward", "walk forward", "wave"]) {
        let after = if beat > 1 {
            format!("after = 'b{}'\n", beat - 1)
        } else {
            String::new()
        };
        text += &format!(
            "\n[nodes.p{beat}]\ntype = 'Prompt'\ntext = '{words}'\nseconds = 1\n\n\
             [nodes.b{beat}]\ntype = 'Diffuse'\nprompt = 'p{beat}'\n{after}seed = {beat}  # tuned\nsteps = 8\n\n\
             # For review\n[nodes.out{beat}]\ntype = 'Export'\nclip = 'b{beat}'\npath = '{beat}.glb'\n"
        );
    }
    let project = Project::new();
    let run = project.run_graph(&(text + "\n[nodes.shot]\ntype = 'Stitch'\nclips = ['b1', 'b2', 'b3', 'b4']\n"));
    succeeded_or_skipped(&run).then_some(project)
}

fn text(project: &Project) -> String {
    String::from_utf8(project.read("graph.toml")).unwrap()
}

fn edit(project: &Project, from: &str, to: &str) {
    assert!(text(project).contains(from));
    project.write("graph.toml", text(project).replace(from, to));
}

fn tool(project: &Project, command: &str, node: &str) -> Run {
    project.kinegraph(&[command, "graph.toml", node])
}

fn run(project: &Project) -> Run {
    project.kinegraph(&["run", "graph.toml", "--json"])
}

/// Locks a beat, and gives its file.
fn lock(project: &Project, node: &str) -> String {
    let said = tool(project, "lock", node).ok().stdout;
    said.split([' ', ';', '\n'])
        .find(|word| word.ends_with(".kgv"))
        .unwrap()
        .into()
}

#[test]
fn the_take_that_is_locked_is_the_one_last_seen() {
    let Some(project) = shot() else { return };
    let tried = ["--set", "b2.seed=5", "--set", "out1.path=other.glb"];
    project.kinegraph(&[&["run", "graph.toml"], &tried[..]].concat()).ok();
    let approved = project.read("2.glb");
    let before = text(&project);
    project.kinegraph(&["bake", "graph.toml", "b2"]).ok();
    for beat in ["b2", "b3", "b2"] {
        tool(&project, "lock", beat).exits(2).says("repeat that run's `--set`");
        assert_eq!(text(&project), before);
    }
    lock(&project, "b1");

    let locked = project.kinegraph(&[&["lock", "graph.toml", "b2"], &tried[..]].concat());
    locked.ok().says("wrote b2.seed=5 into the graph");
    assert!(text(&project).contains("seed = 5  # tuned") && !text(&project).contains("other.glb"));
    assert!(run(&project).ok().warnings("b2").is_empty());
    assert_eq!(project.read("2.glb"), approved);
    let unseen = project.kinegraph(&["lock", "graph.toml", "b4", "--set", "b4.seed=9"]);
    unseen.ok().says("another take than the one last run");
}

#[test]
fn a_locked_beat_survives_edits_a_new_model_and_a_deleted_cache() {
    let Some(project) = shot() else { return };
    let before = text(&project);
    let approved = project.read("2.glb");
    let file = lock(&project, "b2");
    assert_eq!(text(&project).replace(&format!("locked = \"{file}\"\n"), ""), before);
    tool(&project, "lock", "b2").ok().says("already locked");
    let locked = run(&project).ok();
    assert_eq!(locked.ran(), ["b2", "shot"], "the next beat sees the same clip");
    assert_eq!(locked.why("b2"), "it was locked");
    assert!(locked.warnings("b2").is_empty() && locked.json()["nodes"].get("p2").is_none());

    edit(&project, "seed = 1 ", "seed = 9 ");
    edit(&project, "prompt = 'p2'", "prompt = 'gone'\nmodel = 'absent'");
    fs::remove_dir_all(project.cache()).unwrap();
    fs::remove_file(project.path("2.glb")).unwrap();
    let mut command = project.command(&["run", "graph.toml", "out2", "--json"]);
    let edited = Run::from(
        command
            .env("KINEGRAPH_TEXT_ENCODER", project.path("absent"))
            .output()
            .unwrap(),
    )
    .ok();
    assert_eq!(edited.ran(), ["b2", "out2"]);
    assert!(
        edited.warnings("b2")[0].contains("`after`, `model`, `prompt` changed"),
        "{edited:?}"
    );
    assert!(project.read("2.glb") == approved);

    project.write(&file, &project.read(&file)[..1000]);
    project
        .kinegraph(&["run", "graph.toml", "b2"])
        .exits(1)
        .says(&file)
        .says("damaged");
    fs::remove_file(project.path(&file)).unwrap();
    project
        .kinegraph(&["run", "graph.toml", "b2"])
        .exits(1)
        .says("Restore the file, or unlock");
}

#[test]
fn unlocking_restores_the_graph_and_no_approved_take_is_lost() {
    let Some(project) = shot() else { return };
    let before = text(&project);
    let first = lock(&project, "b4");
    let locked = text(&project);
    let kept = project.read(&first);
    tool(&project, "reroll", "b4").exits(2).says("unlock it first");
    tool(&project, "lock", "shot").exits(2).says("b1, b2, b3, b4");
    tool(&project, "unlock", "b44").exits(2).says("did you mean `b4`?");
    assert_eq!(text(&project), locked);
    tool(&project, "unlock", "b4").ok();
    tool(&project, "unlock", "b4").ok().says("not locked");
    assert_eq!(text(&project), before);

    tool(&project, "reroll", "b4").ok();
    assert_eq!(text(&project), before.replace("seed = 4  #", "seed = 5  #"));
    assert_eq!(run(&project).ok().ran(), ["b4", "out4", "shot"]);
    assert_ne!(lock(&project, "b4"), first);
    assert!(project.read(&first) == kept);
}

/// How far the joints are, on average, from where their speed at the end of `first` would take them.
fn jolt(first: &Clip, last: usize, second: &Clip, next: usize) -> f32 {
    let earlier = first.pose_world(last - 1);
    let end = first.pose_world(last);
    let start = second.pose_world(next);
    let miss =
        |joint: usize| (2.0 * end[joint].translation - earlier[joint].translation).distance(start[joint].translation);
    (0..end.len()).map(miss).sum::<f32>() / end.len() as f32
}

#[test]
fn stitch_joins_a_locked_beat_to_a_changed_one() {
    let Some(project) = shot() else { return };
    let kept = read_clip(&project.read(lock(&project, "b2"))).unwrap();
    edit(&project, "clip = 'b4'", "clip = 'shot'");
    project
        .kinegraph(&[
            "run",
            "graph.toml",
            "--set",
            "p1.text=run forward",
            "--set",
            "b1.heading=90",
        ])
        .ok();
    let shot = exported(&project, "4.glb");
    assert!(jolt(&exported(&project, "1.glb"), 29, &kept, 0) > 0.3);
    // The locked walk cannot give, so the seam lies in the run, whose own strides jolt the joints.
    let run = exported(&project, "1.glb");
    let own = (1..29)
        .map(|frame| jolt(&run, frame, &run, frame + 1))
        .fold(0.0, f32::max);
    assert!(
        jolt(&shot, 29, &shot, 30) < 1.5 * own,
        "{} beside {own}",
        jolt(&shot, 29, &shot, 30)
    );
}

/// A shot on a character with shorter legs than the mannequin's, run once.
fn finished_shot(prompts: &[&str]) -> Option<Project> {
    let project = Project::new();
    let options = "--seconds 2 --set character.height=1.5 --save-graph graph.toml -o shot.glb --json";
    let arguments = [&["generate"], prompts, &Vec::from_iter(options.split(' '))].concat();
    succeeded_or_skipped(&project.kinegraph(&arguments)).then_some(project)
}

/// The farthest that any joint of a beat has moved.
fn moved(before: &Clip, after: &Clip, beat: usize) -> f32 {
    let frames = before.beats[beat].start..before.beats[beat].end;
    let joints = frames.flat_map(|frame| before.pose_world(frame).into_iter().zip(after.pose_world(frame)));
    joints
        .map(|(old, new)| old.translation.distance(new.translation))
        .fold(0.0, f32::max)
}

#[test]
fn a_locked_beat_stays_on_the_final_rig_whatever_its_neighbours_do() {
    let Some(project) = finished_shot(&["walk 2 metres", "walk forward", "jump", "wave"]) else {
        return;
    };
    edit(
        &project,
        "[nodes.out]",
        "[nodes.check]\ntype = 'Check'\nclip = 'planted'\n\n[nodes.out]",
    );
    let approved = exported(&project, "shot.glb");
    lock(&project, "beat3");
    run(&project).ok();
    assert_eq!(exported(&project, "shot.glb"), approved);
    // With no `before`, so that Stitch must bend the beat that leads there.
    let unbridged = project.kinegraph(&["run", "graph.toml", "out", "--set", "beat2.seed=40"]);
    unbridged.ok();
    assert!(moved(&approved, &exported(&project, "shot.glb"), 2) < 1e-3);
    for beat in ["beat1", "beat2", "beat4"] {
        tool(&project, "reroll", beat).ok();
        let rerolled = run(&project).ok();
        let shot = exported(&project, "shot.glb");
        assert!(
            moved(&approved, &shot, 2) < 1e-3 && moved(&approved, &shot, 1) > 0.01,
            "{beat}"
        );
        assert!(!rerolled.stderr.contains("warning"), "{}", rerolled.stderr);
    }
    let second = exported(&project, "shot.glb");
    lock(&project, "beat2");
    tool(&project, "unlock", "beat3").ok();
    tool(&project, "reroll", "beat3").ok();
    tool(&project, "reroll", "beat1").ok();
    run(&project).ok();
    assert!(moved(&second, &exported(&project, "shot.glb"), 1) < 1e-3);
}

#[test]
fn filling_a_gap_leaves_the_rest_of_a_take_where_it_was() {
    let Some(project) = finished_shot(&["walk forward", "walk forward"]) else {
        return;
    };
    let take = exported(&project, "shot.glb");
    let graph = "format = 1\n[nodes]\n\
        take = { type = 'Import', path = 'shot.glb' }\n\
        first = { type = 'Trim', clip = 'take', end = 1.3 }\n\
        rest = { type = 'Trim', clip = 'take', start = 2.667 }\n\
        said = { type = 'Prompt', text = 'walk forward', seconds = 1.333 }\n\
        fill = { type = 'Diffuse', prompt = 'said', after = 'first', before = 'rest', seed = 9 }\n\
        shot = { type = 'Stitch', clips = ['first', 'fill', 'rest'] }\n\
        out = { type = 'Export', clip = 'shot', path = 'filled.glb' }\n";
    assert!(project.run_graph(graph).ok().warnings("shot").is_empty());
    let filled = exported(&project, "filled.glb");
    let [first, fill, rest] = [0, 1, 2].map(|beat| moved(&filled, &take, beat));
    assert!(first < 1e-3 && rest < 1e-3 && fill > 0.01, "{first} {fill} {rest}");
    assert!(jolt(&filled, 79, &filled, 80) < 0.015);
}

#[test]
fn a_middle_beat_is_rerolled_between_locked_ones_and_joins_both() {
    let Some(project) = shot() else { return };
    let sides = [lock(&project, "b1"), lock(&project, "b3")];
    let old = project.read("2.glb");
    run(&project).ok();
    tool(&project, "reroll", "b2")
        .ok()
        .says("seed 5")
        .says("leads into the locked `b3`");
    let rerolled = run(&project).ok();
    assert_eq!(rerolled.ran(), ["b2", "out2", "shot"]);
    assert!(rerolled.warnings("b3").is_empty());
    assert!(project.read("2.glb") != old);
    tool(&project, "unlock", "b3").exits(2).says("`b2` leads into it");

    let [first, middle, third] =
        [&sides[0], &lock(&project, "b2"), &sides[1]].map(|it| read_clip(&project.read(it)).unwrap());
    let jolts = [jolt(&first, 29, &middle, 0), jolt(&middle, 29, &third, 0)];
    assert!(jolts.iter().all(|&metres| metres < 0.015), "{jolts:?}");
    tool(&project, "unlock", "b3").ok();
}
