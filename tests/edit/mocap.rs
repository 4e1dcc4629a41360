//! Smooth, Retime, Layer, LookAt, Hands, Place and Event, in graphs.

use glam::{Quat, Vec3, vec3};
use kinegraph_formats::Format;
use kinegraph_motion::contact::label;
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::rotation::angle_between;
use kinegraph_motion::{Clip, retarget};

use super::fixtures::*;
use crate::formats::fixtures::write;
use crate::motion::bodies::reaching;
use crate::motion::judge::{peak, slide};
use crate::plugins::exported;
use crate::support::{Project, repository};

/// What the node `result` makes of these clips, which are imported as `a` and `b`.
pub fn edited(clips: &[&Clip], nodes: &str) -> Clip {
    let project = Project::new();
    project.copy(repository().join("graphs/props/sword.obj"), "sword.obj");
    let mut graph =
        format!("format = 1\n[nodes]\nout = {{ type = 'Export', clip = 'result', path = 'out.glb' }}\n{nodes}\n");
    for (name, clip) in ["a", "b"].into_iter().zip(clips) {
        project.write(&format!("{name}.glb"), write(clip, Format::Gltf));
        graph += &format!("{name} = {{ type = 'Import', path = '{name}.glb' }}\n");
    }
    project.run_graph(&graph).ok();
    // A file lists the joints in another order.
    retarget(&exported(&project, "out.glb"), &mannequin()).unwrap()
}

/// Where a direction of the rest pose points on a joint.
fn pointing(clip: &Clip, frame: usize, name: &str, way: Vec3) -> Vec3 {
    world(clip, frame, name).rotation
        * clip.character.skeleton.rest_world()[joint(clip, name)]
            .rotation
            .conjugate()
        * way
}

fn mean_gap(a: &Clip, b: &Clip, name: &str) -> f32 {
    (0..a.frame_count())
        .map(|frame| at(a, frame, name).distance(at(b, frame, name)))
        .sum::<f32>()
        / a.frame_count() as f32
}

#[test]
fn smooth_removes_jitter_and_spikes_and_leaves_a_clean_take_alone() {
    let smooth = "result = { type = 'Smooth', clip = 'a' }";
    let clean = walk(4.0);
    let noisy = Clip {
        contacts: None,
        ..jittered(&clean, 1.5, 1)
    };
    let smoothed = edited(&[&noisy], smooth);
    assert!(mean_gap(&smoothed, &clean, "hand_l") < 0.55 * mean_gap(&noisy, &clean, "hand_l"));
    assert!(!failures(&smoothed, &Default::default()).contains("jitter"));
    let mut spiked = clean.clone();
    spiked.pose_mut(50)[joint(&clean, "upperarm_l")].rotation *= Quat::from_rotation_y(0.7);
    assert!(at(&edited(&[&spiked], smooth), 50, "hand_l").distance(at(&clean, 50, "hand_l")) < 0.01);
    assert!(greatest_gap(&edited(&[&clean], smooth), &clean, |_| true) < 0.005);
}

#[test]
fn smooth_keeps_the_snap_of_a_punch() {
    let reach = reaching(vec3(0.15, 1.4, 0.5));
    let frames = (0..90_usize).map(|frame| (frame.saturating_sub(40) * 8).min(30));
    let punch = Clip::new(
        mannequin(),
        FPS,
        frames.flat_map(|frame| reach.pose(frame)).copied().collect(),
    );
    let speed =
        |clip: &Clip| peak((1..90).map(|frame| at(clip, frame, "hand_l").distance(at(clip, frame - 1, "hand_l"))));
    let smoothed = edited(&[&jittered(&punch, 0.7, 2)], "result = { type = 'Smooth', clip = 'a' }");
    assert!(
        speed(&smoothed) > 0.9 * speed(&punch),
        "{} of {}",
        speed(&smoothed),
        speed(&punch)
    );
}

#[test]
fn retime_moves_contacts_beats_and_events_along() {
    for (setting, frames, hit) in [
        ("speed = 0.5", 121, 2.0),
        ("seconds = 1", 31, 0.5),
        ("keys = [[1, 2], [2, 3]]", 91, 2.0),
    ] {
        let nodes = format!(
            "named = {{ type = 'Event', clip = 'a', name = 'hit', at = 1 }}\n\
             result = {{ type = 'Retime', clip = 'named', {setting} }}"
        );
        let source = walk(2.0);
        let clip = edited(&[&source], &nodes);
        assert!(
            clip.frame_count().abs_diff(frames) <= 1 && clip.beats[0].end == clip.frame_count(),
            "{setting}"
        );
        assert!((clip.marks.events[0].at - hit).abs() < 0.02, "{setting}");
        assert!(
            at(&clip, (hit * FPS) as usize, "hand_l").distance(at(&source, 30, "hand_l")) < 0.04,
            "{setting}"
        );
        assert!(slide(&clip, &label(&clip).unwrap(), Vec3::ZERO) < 1.0, "{setting}");
    }
}

#[test]
fn a_layered_aim_stays_steady_while_the_hips_swing() {
    let source = walk(3.0);
    let nodes =
        "aim = { type = 'Trim', clip = 'b', start = 1.5 }\nresult = { type = 'Layer', clip = 'a', over = 'aim' }";
    let clip = edited(
        &[&source, &with_scrambled_axes(&reaching(vec3(0.1, 1.35, 0.45)))],
        nodes,
    );
    let forearm = |frame: usize| at(&clip, frame, "hand_l") - at(&clip, frame, "lowerarm_l");
    assert!(forearm(0).normalize().z > 0.7);
    assert!(peak((0..91).map(|frame| angle_between(forearm(frame), forearm(45)).to_degrees())) < 3.0);
    assert!(mean_gap(&clip, &source, "foot_l") < 1e-4 && clip.contacts == source.contacts);
}

#[test]
fn adding_a_clip_that_keeps_still_changes_nothing() {
    let nodes = "result = { type = 'Layer', clip = 'a', over = 'b', mode = 'add', parts = ['arms', 'head'] }";
    let source = walk(1.0);
    assert!(greatest_gap(&edited(&[&source, &walk_with(1.0, |_| 0.3)], nodes), &source, |_| true) < 1e-3);
}

#[test]
fn look_at_turns_the_head_or_aims_an_arm_within_human_limits() {
    let target = vec3(2.0, 1.9, 4.0);
    let source = walk(2.0);
    let looking = |more: &str| {
        edited(
            &[&source],
            &format!("result = {{ type = 'LookAt', clip = 'a', {more} }}"),
        )
    };
    let head = looking("position = [2, 1.9, 4], start = 0.5");
    assert!(angle_between(pointing(&head, 45, "head", Vec3::Z), target - at(&head, 45, "head")).to_degrees() < 5.0);
    assert!(at(&head, 10, "head").distance(at(&source, 10, "head")) < 1e-4);
    let arm = looking("position = [2, 1.9, 4], part = 'left_hand'");
    let [elbow, wrist] = ["lowerarm_l", "hand_l"].map(|name| at(&arm, 45, name));
    assert!(angle_between(wrist - elbow, target - wrist).to_degrees() < 8.0);
    let behind = looking("position = [0.01, 1.6, -9]");
    assert!(
        !failures(&behind, &Default::default()).contains("range")
            && !failures(&behind, &Default::default()).contains("pops")
    );
}

#[test]
fn hands_take_a_shape_and_close_on_an_attached_prop() {
    let reach = |nodes: &str, finger: &str| {
        let clip = edited(&[&walk(0.5)], nodes);
        at(&clip, 5, finger).distance(at(&clip, 5, "hand_r"))
    };
    let shaped = |shape: &str, finger| {
        reach(
            &format!("result = {{ type = 'Hands', clip = 'a', side = 'right', shape = '{shape}' }}"),
            finger,
        )
    };
    let [open, fist, point] = ["open", "fist", "point"].map(|shape| shaped(shape, "middle_03_r"));
    assert!(
        fist < 0.7 * open && point < 0.7 * open && shaped("point", "index_03_r") > 0.9 * shaped("open", "index_03_r")
    );
    let held = "sword = { type = 'Prop', path = 'sword.obj', attach = 'right_hand' }\n\
                result = { type = 'Contact', clip = 'a', props = ['sword'] }";
    let grip = reach(held, "middle_03_r");
    assert!(fist < grip && grip < 0.9 * open, "{fist} {grip} {open}");
}

#[test]
fn place_puts_the_start_where_it_is_wanted() {
    let clip = edited(
        &[&walk(2.0)],
        "result = { type = 'Place', clip = 'a', position = [3, 0, -1], heading = 90 }",
    );
    assert!(at(&clip, 0, "pelvis").with_y(0.0).distance(vec3(3.0, 0.0, -1.0)) < 0.02);
    assert!(at(&clip, 60, "pelvis").with_y(0.0).distance(vec3(5.0, 0.0, -1.0)) < 0.1);
}

#[test]
fn a_cycle_has_its_exact_speed_direction_length_and_foot() {
    for (speed, direction, foot) in [
        (1.2, 0.0_f32, 0),
        (0.9, 45.0, 1),
        (0.8, -90.0, 0),
        (1.0, 180.0, 1),
        (1.0, 135.0, 0),
    ] {
        let nodes = format!(
            "cycle = {{ type = 'Loop', clip = 'a', speed = {speed}, direction = {direction}, seconds = 0.9, foot = '{}' }}\n\
             result = {{ type = 'RootMotion', clip = 'cycle' }}",
            ["left", "right"][foot]
        );
        let clip = edited(&[&walk(3.5)], &nodes);
        let velocity = (at(&clip, 27, "root") - at(&clip, 0, "root")) / 0.9;
        let wanted = Quat::from_rotation_y(direction.to_radians()) * Vec3::Z * speed;
        assert!(
            clip.frame_count() == 28 && velocity.distance(wanted) < 0.01 * speed,
            "{direction}: {velocity}"
        );
        assert!(
            angle_between(pointing(&clip, 9, "root", Vec3::Z), Vec3::Z).to_degrees() < 2.0,
            "{direction}"
        );
        let is_down = |frame: usize| {
            clip.contacts
                .as_ref()
                .is_some_and(|it| it[frame].heel[foot] || it[frame].toe[foot])
        };
        assert!(is_down(1) && !is_down(25), "{direction}");
        assert!(slide(&clip, &label(&clip).unwrap(), Vec3::ZERO) < 0.5, "{direction}");
    }
}

#[test]
fn the_root_takes_the_whole_of_a_turn() {
    let turn = |frame: usize| {
        Quat::from_rotation_y(std::f32::consts::FRAC_PI_2 * kinegraph_motion::smooth::ease(frame as f32 / 30.0))
    };
    let turning = move_body(&walk_with(1.0, |_| 0.04), |frame| {
        kinegraph_motion::Transform::new(Vec3::ZERO, turn(frame))
    });
    let clip = edited(&[&turning], "result = { type = 'RootMotion', clip = 'a' }");
    let turned = angle_between(
        pointing(&clip, 0, "root", Vec3::Z),
        pointing(&clip, 30, "root", Vec3::Z),
    );
    assert!((turned.to_degrees() - 90.0).abs() < 1.0, "{turned}");
}
