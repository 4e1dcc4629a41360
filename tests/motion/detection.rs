//! Finding the humanoid in a skeleton.

use glam::{Quat, Vec3};
use kinegraph_motion::humanoid::detect;
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{Humanoid, Joint, Skeleton, Transform};

use super::rigs::{self, A_POSE, Built, CARTOON, T_POSE};

/// The landmarks at which the map has another joint than the rig does.
fn mistakes(built: &Built, map: &Humanoid) -> Vec<String> {
    let mut found = vec![("hips", 0, 0, Some(map.hips)), ("head", 0, 0, Some(map.head))];
    found.extend([
        ("chest", 0, 0, Some(map.chest())),
        ("neck", 0, 0, map.neck.first().copied()),
    ]);
    for (side, (arm, leg)) in map.arms.iter().zip(&map.legs).enumerate() {
        let limbs = ["shoulder", "elbow", "wrist", "hip", "knee", "ankle"]
            .into_iter()
            .zip([arm.joints(), leg.joints()].concat());
        found.extend(limbs.map(|(place, joint)| (place, side, 0, Some(joint))));
        found.extend([("collar", side, 0, arm.collar), ("ball", side, 0, leg.toes)]);
        for bone in 0..3 {
            found.push((
                ["thumb1", "thumb2", "thumb3"][bone],
                side,
                0,
                arm.fingers[0].get(bone).copied(),
            ));
            let place = ["finger1", "finger2", "finger3"][bone];
            found.extend((0..4).map(|finger| (place, side, finger, arm.fingers[finger + 1].get(bone).copied())));
        }
    }
    found.retain(|&(place, side, finger, joint)| built.landmarks.get(&(place.into(), side, finger)).copied() != joint);
    found.iter().map(|mistake| format!("{mistake:?}")).collect()
}

/// In centimetres, lying on its back and turned away.
fn reoriented(mut built: Built) -> Built {
    for joint in &mut built.skeleton.joints {
        joint.rest.translation *= 100.0;
        if joint.parent.is_none() {
            joint.rest = Transform::new(
                Vec3::splat(30.0),
                Quat::from_rotation_z(2.5) * Quat::from_rotation_x(1.57),
            ) * joint.rest;
        }
    }
    built
}

fn assert_all_mapped(rigs: &[rigs::Rig], rename: impl Fn(&mut Skeleton)) {
    let mut failures = Vec::new();
    for (rig, (pose, build)) in rigs
        .iter()
        .flat_map(|rig| [("T", T_POSE), ("A", A_POSE), ("cartoon", CARTOON)].map(|build| (rig, build)))
    {
        let mut built = reoriented(rig.build(build));
        rename(&mut built.skeleton);
        let wrong = detect(&built.skeleton).map_or_else(|error| vec![error.to_string()], |map| mistakes(&built, &map));
        failures.extend(
            wrong
                .first()
                .map(|first| format!("{} in {pose}: {first} and {} more", rig.name, wrong.len() - 1)),
        );
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn every_common_rig_is_mapped_in_any_orientation() {
    assert_all_mapped(&rigs::ALL, |_| {});
}

#[test]
fn meaningless_names_are_mapped_by_shape() {
    assert_all_mapped(&rigs::ALL[..10], |skeleton| {
        skeleton
            .joints
            .iter_mut()
            .enumerate()
            .for_each(|(index, joint)| joint.name = format!("Bone.{:03}", index * 37 % 211));
    });
}

#[test]
fn misleading_names_are_overruled_by_the_hierarchy() {
    assert_all_mapped(&[rigs::MIXAMO_RIG, rigs::UE4], |skeleton| {
        let names: Vec<String> = skeleton.joints.iter().rev().map(|joint| joint.name.clone()).collect();
        skeleton
            .joints
            .iter_mut()
            .zip(names)
            .for_each(|(joint, name)| joint.name = name);
    });
}

#[test]
fn twist_palm_ik_and_root_bones_are_found_and_correctives_are_not() {
    let character = rigs::UE5.character(A_POSE);
    let skeleton = &character.skeleton;
    let map = character.humanoid.as_ref().unwrap();
    let name = |joint: usize| &skeleton.joints[joint].name[..];
    assert_eq!(
        (map.twists.len(), map.ik.len(), map.root.map(name)),
        (16, 5, Some("root"))
    );
    assert_eq!(map.arms[1].metacarpals[4].map(name), Some("pinky_metacarpal_r"));
    assert!(
        map.unmapped(skeleton)
            .into_iter()
            .map(name)
            .any(|name| name == "upperarm_fwd_l")
    );
}

#[test]
fn the_mannequin_is_detected_as_it_is_declared() {
    let character = mannequin();
    assert_eq!(
        detect(&character.skeleton).unwrap().links(),
        character.humanoid.as_ref().unwrap().links()
    );
}

#[test]
fn a_tail_is_no_humanoid() {
    let chain = |count: usize, step: Vec3| {
        let joint = |index: usize| Joint {
            name: format!("tail{index}"),
            parent: index.checked_sub(1),
            rest: Transform::new(step, Quat::IDENTITY),
        };
        detect(&Skeleton {
            joints: (0..count).map(joint).collect(),
        })
        .unwrap_err()
        .to_string()
    };
    assert!(chain(4, Vec3::Y).contains("it has 4 joints"));
    assert!(chain(3000, Vec3::Y).contains("no left and right chains"));
    assert!(chain(30, Vec3::ZERO).contains("not a humanoid"));
}

#[test]
fn a_four_legged_animal_is_no_humanoid_whatever_its_names() {
    let Built {
        mut skeleton,
        landmarks,
    } = rigs::MIXAMO_RIG.build(rigs::Build {
        leg_length: 0.7,
        ..T_POSE
    });
    let mut world = skeleton.rest_world();
    let mut turn = |place: &str, side: usize, by: Quat| {
        let joint = landmarks[&(place.to_owned(), side, 0)];
        let mut locals = skeleton.to_local(&world);
        locals[joint].rotation *= world[joint].rotation.conjugate() * by * world[joint].rotation;
        world = skeleton.to_world(&locals);
    };
    turn("hips~chest~0.3", 0, Quat::from_rotation_x(1.57));
    turn("shoulder", 0, Quat::from_rotation_z(-1.57));
    turn("shoulder", 1, Quat::from_rotation_z(1.57));
    let locals = skeleton.to_local(&world);
    skeleton
        .joints
        .iter_mut()
        .zip(locals)
        .for_each(|(joint, rest)| joint.rest = rest);
    assert!(detect(&skeleton).unwrap_err().to_string().contains("four legs"));
}
