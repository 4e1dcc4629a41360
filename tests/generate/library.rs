//! The user's own clips as a model.

use glam::{Quat, Vec3};
use kinegraph_formats::Format;
use kinegraph_motion::Clip;

use crate::edit::fixtures::{at, joint, last, walk_with};
use crate::formats::fixtures::write;
use crate::motion::bodies::reaching;
use crate::motion::gait::turn;
use crate::motion::judge::peak;
use crate::plugins::exported;
use crate::runner::succeeded_or_skipped;
use crate::support::{Project, Run, shared};

/// Five seconds of an uneven walk, with the left arm held out in front.
fn shamble() -> Clip {
    let mut clip = walk_with(5.0, |seconds| 0.8 * seconds + 0.04 * (1.7 * seconds).sin());
    let character = clip.character.clone();
    let arm = joint(&clip, "upperarm_l");
    clip.poses_mut()
        .for_each(|pose| turn(&character, pose, arm, Quat::from_rotation_x(-1.5)));
    clip
}

fn studio() -> Project {
    let project = Project::new();
    project.write("clips/Zombie_Walk_02.fbx", write(&shamble(), Format::Fbx));
    project.write(
        "clips/more/0007.glb",
        write(&reaching(Vec3::new(0.3, 1.9, 0.2)), Format::Gltf),
    );
    project.write("clips/captions.csv", "file;caption\r\n0007.glb;Surrender\r\n");
    project.write("clips/broken.bvh", "HIERARCHY");
    project
}

fn beat(project: &Project, text: &str, seconds: f32, more: &str) -> Option<(Run, Clip)> {
    let run = project.run_graph(&format!(
        "format = 1\n[nodes]\nmine = {{ type = 'Library', path = 'clips' }}\n\
         take = {{ type = 'Import', path = 'clips/Zombie_Walk_02.fbx' }}\n\
         said = {{ type = 'Prompt', text = '{text}', seconds = {seconds} }}\n\
         beat = {{ type = 'Diffuse', prompt = 'said', {more} }}\n\
         planted = {{ type = 'Contact', clip = 'beat' }}\ncheck = {{ type = 'Check', clip = 'planted' }}\n\
         out = {{ type = 'Export', clip = 'check', path = 'beat.glb' }}"
    ));
    succeeded_or_skipped(&run).then(|| (run, exported(project, "beat.glb")))
}

/// The hands and feet from the hips.
fn shape(clip: &Clip, frame: usize) -> [Vec3; 4] {
    ["hand_l", "hand_r", "foot_l", "foot_r"].map(|name| at(clip, frame, name) - at(clip, frame, "pelvis"))
}

/// The farthest that any pose of one clip is from the nearest of another's.
fn strays(one: &Clip, other: &Clip) -> f32 {
    let others = Vec::from_iter((0..other.frame_count()).map(|frame| shape(other, frame)));
    let nearest = |own: [Vec3; 4]| {
        others
            .iter()
            .map(|it| peak((0..4).map(|at| own[at].distance(it[at]))))
            .fold(f32::MAX, f32::min)
    };
    peak((0..one.frame_count()).map(|frame| nearest(shape(one, frame))))
}

fn jolt(clip: &Clip) -> f32 {
    let bend = |frame: usize, at: usize| {
        (shape(clip, frame - 1)[at] + shape(clip, frame + 1)[at] - 2.0 * shape(clip, frame)[at]).length()
    };
    peak((1..last(clip)).flat_map(|frame| (0..4).map(move |at| bend(frame, at))))
}

#[test]
fn one_take_gives_thirty_seconds_that_are_near_it_cover_it_and_differ_by_seed() {
    let project = studio();
    let Some((run, one)) = beat(&project, "a zombie walks", 30.0, "library = 'mine', seed = 1") else {
        return;
    };
    assert!(run.notes("beat")[0].contains("from \"zombie walk\"") && run.warnings("mine")[0].contains("broken.bvh"));
    let (_, other) = beat(&project, "a zombie walks", 30.0, "library = 'mine', seed = 2").unwrap();
    let take = shamble();
    let apart = peak((0..900).map(|frame| shape(&one, frame)[2].distance(shape(&other, frame)[2])));
    let figures = [
        strays(&one, &take),
        strays(&take, &one),
        jolt(&one) / jolt(&take),
        apart,
    ];
    println!("strays, leaves out, jolt ratio, seeds apart: {figures:.3?}");
    assert!(
        figures[0] < 0.15 && figures[1] < 0.15 && figures[2] < 1.6 && figures[3] > 0.2,
        "{figures:?}"
    );
    assert!(at(&one, 899, "pelvis").length() > 20.0);
}

#[test]
fn amounts_hold_and_what_matches_nothing_goes_to_the_model() {
    let project = studio();
    let Some((_, clip)) = beat(&project, "zombie walk 3 metres", 4.0, "library = 'mine'") else {
        return;
    };
    assert!((at(&clip, last(&clip), "pelvis").distance(at(&clip, 0, "pelvis")) - 3.0).abs() < 0.06);
    let (run, clip) = beat(&project, "nod, then surrender", 4.5, "library = 'mine'").unwrap();
    assert!(run.notes("beat")[0].contains("nod") && run.notes("beat")[0].contains("\"surrender\""));
    assert!(at(&clip, 20, "hand_r").y < 1.1 && at(&clip, last(&clip), "hand_r").y > 1.7);
    let (run, _) = beat(&project, "walk in a circle", 4.0, "library = 'mine'").unwrap();
    assert!(run.warnings("beat")[0].contains("\"zombie walk\" was not used"));
    let (_, clip) = beat(&project, "do not surrender", 2.0, "library = 'mine'").unwrap();
    assert!(at(&clip, last(&clip), "hand_r").y < 1.1);
}

#[test]
fn the_model_makes_the_way_into_a_clip_with_steps_where_a_blend_would_glide() {
    let project = studio();
    let Some((run, _)) = beat(&project, "run, then surrender", 5.0, "library = 'mine'") else {
        return;
    };
    assert!(run.notes("beat")[0].contains("\"surrender\""));
    let run = project.run_graph(
        "format = 1\n[nodes]\nmine = { type = 'Library', path = 'clips' }\n\
         running = { type = 'Prompt', text = 'jog', seconds = 2 }\nfirst = { type = 'Diffuse', prompt = 'running' }\n\
         said = { type = 'Prompt', text = 'surrender', seconds = 4 }\n\
         beat = { type = 'Diffuse', prompt = 'said', after = 'first', library = 'mine' }\n\
         planted = { type = 'Contact', clip = 'beat' }\nout = { type = 'Export', clip = 'planted', path = 'raw.glb' }",
    );
    assert!(succeeded_or_skipped(&run));
    let clip = exported(&project, "raw.glb");
    let speed = |frame: usize, name: &str| 30.0 * at(&clip, frame, name).distance(at(&clip, frame + 1, name));
    let is_down = |frame: usize| at(&clip, frame, "ball_l").y.min(at(&clip, frame, "ball_r").y) < 0.05;
    let braking = Vec::from_iter((0..40).filter(|&frame| speed(frame, "pelvis") > 0.6 && is_down(frame)));
    let is_on_a_foot =
        |frame: &&usize| speed(**frame, "ball_l").min(speed(**frame, "ball_r")) < 0.5 * speed(**frame, "pelvis");
    let carried = Vec::from_iter(braking.iter().filter(is_on_a_foot));
    assert!(
        braking.len() > 8 && 2 * carried.len() > braking.len(),
        "{carried:?} of {braking:?}"
    );
    assert!(at(&clip, last(&clip), "hand_r").y > 1.7);
}

#[test]
fn keep_walking_goes_on_in_the_manner_of_the_take() {
    let Some((_, clip)) = beat(&studio(), "keep walking", 6.0, "after = 'take'") else {
        return;
    };
    assert!(strays(&clip, &shamble()) < 0.15 && at(&clip, last(&clip), "pelvis").z > 8.0);
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn a_long_take_that_waits_and_then_kicks_is_a_kick() {
    let project = studio();
    project.copy(shared("samples/bvh/cmu_10_01_kick_30fps.bvh"), "clips/kick.bvh");
    for seed in 0..3 {
        let run = project.run_graph(&format!(
            "format = 1\n[nodes]\nmine = {{ type = 'Library', path = 'clips' }}\n\
             said = {{ type = 'Prompt', text = 'kick', seconds = 4 }}\n\
             beat = {{ type = 'Diffuse', prompt = 'said', library = 'mine', seed = {seed} }}\n\
             body = {{ type = 'Character' }}\nfitted = {{ type = 'Retarget', clip = 'beat', character = 'body' }}\n\
             out = {{ type = 'Export', clip = 'fitted', path = 'raw.glb' }}"
        ));
        if !succeeded_or_skipped(&run) {
            return;
        }
        let clip = exported(&project, "raw.glb");
        assert!((0..120).any(|frame| at(&clip, frame, "foot_r").y > 0.35), "{seed}");
    }
}
