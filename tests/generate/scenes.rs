//! Diffuse with props: a sentence, and the character uses them.

use glam::{Vec3, vec3};
use kinegraph_motion::Clip;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::edit::fixtures::{at, last, with_character};
use crate::formats::fixtures::skin;
use crate::motion::judge::peak;
use crate::plugins::exported;
use crate::runner::succeeded_or_skipped;
use crate::support::{Project, Run, repository, shared};

fn with_props() -> Project {
    let project = Project::new();
    for name in ["bed", "box", "chair", "holster", "ladder", "rail", "stairs", "table"] {
        project.copy(
            repository().join(format!("graphs/props/{name}.obj")),
            &format!("{name}.obj"),
        );
    }
    project.copy(repository().join("graphs/props/props.mtl"), "props.mtl");
    project
}

/// One beat for each prompt, among the props `a` and `b`, finished on a Character with these parameters.
fn graph([a, b]: [&str; 2], prompts: &[(&str, f32)], seed: u64, hero: &str) -> String {
    let mut text = format!("format = 1\n[nodes]\na = {{ type = 'Prop', {a} }}\nb = {{ type = 'Prop', {b} }}\n");
    for (number, (prompt, seconds)) in prompts.iter().enumerate() {
        let after = number
            .checked_sub(1)
            .map(|it| format!(", after = 'beat{it}'"))
            .unwrap_or_default();
        text += &format!(
            "said{number} = {{ type = 'Prompt', text = '{prompt}', seconds = {seconds} }}\n\
             beat{number} = {{ type = 'Diffuse', prompt = 'said{number}', props = ['a', 'b'], seed = {seed}{after} }}\n"
        );
    }
    let beats = Vec::from_iter((0..prompts.len()).map(|number| format!("beat{number}")));
    text + &format!(
        "shot = {{ type = 'Stitch', clips = {beats:?} }}\nhero = {{ type = 'Character', {hero} }}\n\
         fitted = {{ type = 'Retarget', clip = 'shot', character = 'hero' }}\n\
         planted = {{ type = 'Contact', clip = 'fitted', props = ['a', 'b'] }}\n\
         check = {{ type = 'Check', clip = 'planted' }}\n\
         out = {{ type = 'Export', clip = 'planted', props = ['a', 'b'], path = 'shot.glb' }}\n"
    )
}

const RAMP: &str = "v -.6 0 0\nv .6 0 0\nv .6 0 3.6\nv -.6 0 3.6\nv .6 .7 2.8\nv -.6 .7 2.8\nv .6 .7 3.6\nv -.6 .7 3.6\n\
                    f 1 2 3 4\nf 1 6 5 2\nf 6 8 7 5\nf 4 3 7 8\nf 2 5 7 3\nf 1 4 8 6\n";
const FAR_OFF: &str = "path = 'table.obj', name = 'desk', position = [30, 0, 30]";

fn played(props: [&str; 2], prompts: &[(&str, f32)]) -> Option<(Run, Clip)> {
    let project = with_props();
    let run = project.run_graph(&graph(props, prompts, 1, "height = 1.7"));
    succeeded_or_skipped(&run).then(|| (run, exported(&project, "shot.glb")))
}

/// A prompt, a mesh and its name, its least and its greatest scale, and the least height at which the hips end.
type Case = (&'static str, [&'static str; 2], [[f32; 3]; 2], f32);

const CASES: [Case; 15] = [
    (
        "walk up the ramp",
        ["ramp", "ramp"],
        [[1.0, 0.7, 1.0], [1.3, 1.3, 1.2]],
        1.1,
    ),
    (
        "walk down the ramp",
        ["ramp", "ramp"],
        [[1.0, 0.7, 1.0], [1.3, 1.3, 1.2]],
        0.7,
    ),
    ("run to the table", ["table", "table"], [[1.0; 3], [1.3; 3]], 0.7),
    ("sit on the chair", ["chair", "chair"], [[0.9; 3], [1.15; 3]], 0.4),
    ("lean on the table", ["table", "table"], [[1.0; 3], [1.25; 3]], 0.7),
    (
        "lean on the wall",
        ["box", "wall"],
        [[2.0, 7.0, 0.2], [3.0, 9.0, 0.4]],
        0.7,
    ),
    (
        "lie on the bed",
        ["bed", "bed"],
        [[1.0, 0.8, 1.0], [1.1, 1.15, 1.5]],
        0.45,
    ),
    (
        "walk up the stairs",
        ["stairs", "stairs"],
        [[1.0, 0.8, 1.0], [1.5, 1.15, 1.15]],
        1.5,
    ),
    (
        "walk down the stairs",
        ["stairs", "stairs"],
        [[1.0, 0.8, 1.0], [1.5, 1.15, 1.15]],
        0.7,
    ),
    (
        "step onto the box, then jump down",
        ["box", "box"],
        [[0.7; 3], [1.2, 1.7, 1.2]],
        0.7,
    ),
    (
        "step over the log",
        ["box", "log"],
        [[2.0, 0.5, 0.1], [3.0, 1.3, 0.3]],
        0.7,
    ),
    (
        "run to the rail and vault it",
        ["rail", "rail"],
        [[1.0, 0.9, 1.0], [1.0, 1.35, 3.0]],
        0.7,
    ),
    (
        "climb onto the ledge",
        ["box", "ledge"],
        [[1.5, 2.8, 1.0], [2.0, 5.0, 1.5]],
        1.6,
    ),
    (
        "climb the ladder",
        ["ladder", "ladder"],
        [[1.0, 0.9, 1.0], [1.2, 1.1, 1.0]],
        1.8,
    ),
    (
        "take cover behind the wall and peek over it",
        ["box", "wall"],
        [[2.0, 3.4, 0.2], [3.0, 4.2, 0.5]],
        0.2,
    ),
];

#[test]
fn each_use_holds_over_sizes_placements_and_bodies() {
    let project = with_props();
    let mut random = ChaCha8Rng::seed_from_u64(19);
    let mut faults = Vec::new();
    project.write("ramp.obj", RAMP);
    let mut heroes = [1.6, 1.95, 1.7, 1.8, 1.88].map(|it| format!("height = {it}"));
    let samples = ["gltf/ue_named_male.glb", "fbx/pab_arnaud_binary75.fbx"];
    for (hero, sample) in heroes[3..].iter_mut().zip(samples).filter(|_| cfg!(shared)) {
        project.copy(shared(&format!("samples/{sample}")), sample);
        *hero = format!("path = '{sample}'");
    }
    for ((prompt, [mesh, name], [least, most], lowest), (seed, hero)) in CASES
        .into_iter()
        .flat_map(|case| (0..).zip(&heroes).map(move |it| (case, it)))
    {
        let scale = Vec3::from(least).lerp(most.into(), random.random());
        let (farther, seconds) = if mesh == "ramp" { (2.0, 15) } else { (0.0, 11) };
        let position = vec3(
            random.random_range(-2.0..2.0),
            0.0,
            farther + random.random_range(2.0..3.0),
        );
        let yaw: f32 = random.random_range(-180.0..180.0);
        let prop = format!(
            "path = '{mesh}.obj', name = '{name}', scale = {scale}, position = {position}, rotation = [0, {yaw}, 0]"
        );
        let run = project.run_graph(&graph([&prop, FAR_OFF], &[(prompt, seconds as f32)], seed, hero));
        if run.status("beat0") == "failed" && !succeeded_or_skipped(&run) {
            return;
        }
        let clip = exported(&project, "shot.glb");
        let hips = clip.pose_world(last(&clip))[clip.character.hips().unwrap()].translation;
        assert!(
            clip.frame_count() == 30 * seconds && hips.y > lowest,
            "{prompt}: {prop}"
        );
        let failure = (run.status("check") == "failed").then(|| run.why("check"));
        faults.extend(
            failure
                .or(run.warnings("planted").pop())
                .map(|why| format!("{prompt}, {hero}: {why}")),
        );
    }
    let count = heroes.len() * CASES.len();
    println!("{} of {count} have a fault: {faults:#?}", faults.len());
    assert!(10 * faults.len() <= count);
}

#[test]
fn the_way_goes_round_other_props_at_a_walking_pace() {
    let props = [
        "path = 'chair.obj', position = [0, 0, 5], rotation = [0, 180, 0]",
        "path = 'table.obj', position = [0, 0, 2]",
    ];
    for prompt in ["walk to the chair", "walk forward"] {
        let Some((_, clip)) = played(props, &[(prompt, if prompt.contains("chair") { 6.0 } else { 3.2 })]) else {
            return;
        };
        let hips = Vec::from_iter((0..clip.frame_count()).map(|frame| at(&clip, frame, "pelvis")));
        assert!(
            hips.iter().all(|it| it.x.abs() > 0.85 || (it.z - 2.0).abs() > 0.6),
            "{prompt}"
        );
        assert!(
            hips[last(&clip)].z > 3.0 && peak(hips.windows(2).map(|it| 30.0 * it[0].distance(it[1]))) < 2.2,
            "{prompt}"
        );
    }
}

#[test]
fn a_seat_is_kept_through_later_beats_until_the_character_stands_up() {
    let chair = "path = 'chair.obj', position = [1, 0, 2], rotation = [0, -90, 0]";
    let Some((_, clip)) = played(
        [chair, FAR_OFF],
        &[("sit on the chair", 6.0), ("wave", 2.0), ("stand up", 2.0)],
    ) else {
        return;
    };
    for frame in [179, 200, 239] {
        assert!(
            at(&clip, frame, "pelvis").distance(vec3(0.97, 0.55, 2.0)) < 0.08,
            "{}",
            at(&clip, frame, "pelvis")
        );
    }
    assert!(at(&clip, 200, "calf_l").x < 0.75 && at(&clip, last(&clip), "pelvis").y > 0.8);
}

#[test]
fn a_prop_goes_with_the_hand_from_where_it_is_picked_up_to_where_it_is_put() {
    let props = [
        "path = 'box.obj', name = 'parcel', scale = [0.15, 0.6, 0.15], position = [0, 0, 2]",
        "path = 'table.obj', position = [3, 0, 2]",
    ];
    let Some((run, clip)) = played(
        props,
        &[
            ("pick up the parcel", 4.5),
            ("carry it to the table and put it down", 7.0),
        ],
    ) else {
        return;
    };
    let mut meshes = clip.character.appearance.meshes.clone();
    meshes.retain(|mesh| mesh.name.starts_with("prop_1"));
    let parcel = with_character(&clip, |character| character.appearance.meshes = meshes);
    let middle = |frame: usize| skin(&parcel, frame).iter().sum::<Vec3>() / skin(&parcel, 0).len() as f32;
    assert!(middle(10).distance(vec3(0.0, 0.09, 2.0)) < 1e-3);
    assert!(middle(150).distance(at(&clip, 150, "hand_r")) < 0.3 && middle(150).y > 0.5);
    assert!(run.notes("beat1")[0].contains("put `parcel` on `table`"));
    assert!((middle(last(&clip)).y - 0.85).abs() < 1e-3 && (middle(last(&clip)).x - 3.0).abs() < 0.6);
    assert!(peak((1..clip.frame_count()).map(|frame| middle(frame).distance(middle(frame - 1)))) < 0.15);
}

#[test]
fn what_cannot_be_done_says_why() {
    let project = with_props();
    if played(["path = 'box.obj', position = [0, 0, 9]", FAR_OFF], &[("wave", 1.0)]).is_none() {
        return;
    }
    for (prop, prompt, seconds, words) in [
        (
            "path = 'chair.obj'",
            "sit on the chair",
            2.0,
            "The beat must be at least",
        ),
        (
            "path = 'ladder.obj'",
            "sit on the ladder",
            9.0,
            "`ladder` has no open, level surface",
        ),
        (
            "path = 'box.obj', scale = [1, 8, 1]",
            "vault the box",
            9.0,
            "`box` is 2.40 m high",
        ),
        (
            "path = 'box.obj', scale = [1, 8, 1]",
            "climb onto the box",
            9.0,
            "has no steps or rungs",
        ),
        ("path = 'bed.obj'", "pick up the bed", 9.0, "A hand takes up to"),
        ("path = 'box.obj'", "put the box down", 9.0, "nothing in the hands"),
    ] {
        let prop = format!("{prop}, position = [0, 0, 3]");
        project
            .run_graph(&graph([&prop, FAR_OFF], &[(prompt, seconds)], 0, "height = 1.8"))
            .exits(1)
            .says(words);
    }
}
