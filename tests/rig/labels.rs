//! Contact labels follow an edit, so that Contact keeps it.

use glam::{Quat, Vec3, Vec4};
use kinegraph_motion::contact::{follow_edit, plant};
use kinegraph_motion::{Clip, Transform};
use kinegraph_rig::{BakeOptions, Limbs, Take, bake};

use super::exported;
use crate::edit::fixtures::{at, edit_world, joint, move_body, walk, walk_with};
use crate::support::Project;

fn stand() -> Clip {
    walk_with(2.0, |_| 0.04)
}

fn baked(clip: &Clip) -> Take {
    bake(clip, &BakeOptions::default()).unwrap().take
}

/// A take of a standing body, with its left foot keyed by these offsets at these frames.
fn with_left_foot_keyed(offsets: &[(f32, Vec3)]) -> Take {
    let mut take = baked(&stand());
    let foot = take.rig.controls.iter().position(|it| it.name == "left_foot_ik");
    let keys = &mut take.tracks[foot.unwrap()].location.keys;
    let standing = keys.first().map_or(Vec4::ZERO, |key| key.1);
    *keys = Vec::from_iter(
        offsets
            .iter()
            .map(|(frame, offset)| (*frame, standing + offset.extend(0.0))),
    );
    take
}

fn played(take: &Take) -> Clip {
    let take = Take::read(take.write().as_bytes()).unwrap();
    take.play(&stand().character, Limbs::AsKeyed).unwrap().clip
}

/// As release 0.1 wrote it.
fn without_footprints(take: &Take) -> Take {
    Take {
        footprints: Vec::new(),
        ..take.clone()
    }
}

fn kick(height: f32) -> [(f32, Vec3); 3] {
    [(15.0, Vec3::ZERO), (30.0, Vec3::Y * height), (45.0, Vec3::ZERO)]
}

fn shifted(clip: &Clip, by: impl Fn(usize) -> Vec3) -> Clip {
    move_body(clip, |frame| Transform::new(by(frame), Quat::IDENTITY))
}

#[test]
fn a_foot_keyed_up_in_a_take_stays_up_through_contact_and_export() {
    let project = Project::new();
    project.write("kick.take.toml", with_left_foot_keyed(&kick(0.3)).write());
    let graph = "format = 1\n[nodes]
        body = { type = 'Character' }
        take = { type = 'Take', character = 'body', path = 'kick.take.toml' }
        planted = { type = 'Contact', clip = 'take' }
        out = { type = 'Export', clip = 'planted', path = 'out.glb', mesh = false }";
    project.run_graph(graph).ok();
    let clip = exported(&project, "out.glb");
    let lift = |frame: usize, foot: &str| at(&clip, frame, foot).y - at(&stand(), frame, foot).y;
    assert!((lift(30, "foot_l") - 0.3).abs() < 0.005, "{}", lift(30, "foot_l"));
    assert!(lift(5, "foot_l").abs() < 0.003 && lift(55, "foot_l").abs() < 0.003 && lift(30, "foot_r").abs() < 0.003);
    let labels = clip.contacts.unwrap();
    assert_eq!(
        [labels[5].heel, labels[30].heel, labels[30].toe],
        [[true; 2], [false, true], [false, true]]
    );
}

#[test]
fn contact_keeps_a_small_lift_a_held_lift_and_a_slide() {
    let small = with_left_foot_keyed(&kick(0.05));
    let brief = with_left_foot_keyed(&kick(0.3));
    let held = with_left_foot_keyed(&[(0.0, Vec3::Y * 0.3)]);
    let slid = with_left_foot_keyed(&[(15.0, Vec3::ZERO), (40.0, Vec3::NEG_Z * 0.25)]);
    let takes = [without_footprints(&brief), without_footprints(&held), small, held, slid];
    for (case, take) in takes.iter().enumerate() {
        let edited = played(take);
        let planted = plant(&edited).unwrap().clip;
        for frame in [5, 30, 55] {
            let undone = at(&planted, frame, "foot_l").distance(at(&edited, frame, "foot_l"));
            assert!(undone < 0.01, "case {case}, frame {frame}: {undone} m");
        }
    }
}

#[test]
fn an_unedited_take_keeps_its_labels_on_stairs_and_in_place() {
    let level = walk(3.0);
    // Each foot rises two steps of 15 cm during its swing.
    let climb = |frame: usize, lead: f32| {
        let phase = frame as f32 / 30.0 + lead;
        0.3 * (phase.floor() + ((phase.fract() - 0.6) / 0.4).max(0.0) - lead + 0.5)
    };
    let feet = [["foot_l", "ball_l"], ["foot_r", "ball_r"]].map(|names| names.map(|name| joint(&level, name)));
    let mut stairs = edit_world(&level, |frame, joint, world| {
        let side = feet.iter().position(|foot| foot.contains(&joint));
        let height = side.map_or(0.01 * frame as f32, |side| climb(frame, 0.5 * side as f32));
        Transform::new(world.translation + Vec3::Y * height, world.rotation)
    });
    let in_place = shifted(&level, |frame| Vec3::NEG_Z * frame as f32 / 30.0);
    for clip in [&level, &in_place] {
        assert_eq!(played(&baked(clip)).contacts, clip.contacts);
        assert_eq!(played(&without_footprints(&baked(clip))).contacts, clip.contacts);
    }
    let raised = shifted(&level, |_| Vec3::Y);
    assert_eq!(played(&baked(&raised)).contacts, level.contacts);

    // With nothing to compare it with, only the top step is in doubt.
    follow_edit(None, &mut stairs);
    assert_eq!(stairs.contacts.unwrap()[..70], level.contacts.unwrap()[..70]);
}

#[test]
fn a_change_of_travel_keeps_the_labels_and_a_jump_loses_them() {
    let before = walk(2.0);
    for metres_a_second in [-1.0, 0.0, 0.4] {
        let mut after = shifted(&before, |frame| Vec3::Z * metres_a_second * frame as f32 / 30.0);
        follow_edit(Some(&before), &mut after);
        assert_eq!(after.contacts, before.contacts, "{metres_a_second}");
    }
    let mut after = shifted(&before, |frame| Vec3::Y * 0.1 * f32::from((20..40).contains(&frame)));
    follow_edit(Some(&before), &mut after);
    let mut expected = before.contacts.unwrap();
    expected[20..40].fill(Default::default());
    assert_eq!(after.contacts.unwrap(), expected);
}
