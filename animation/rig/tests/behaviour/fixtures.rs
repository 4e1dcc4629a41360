//! Characters, clips and measures.

use std::sync::Arc;

use glam::{Quat, Vec3};
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{Character, Clip, Skeleton, Transform};
use kinegraph_rig::{BakeOptions, Handle, Limbs, Poser, Rig, Take, bake};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub const MILLIMETRE: f32 = 0.001;

pub fn random(seed: u64) -> impl FnMut() -> Vec3 {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    move || Vec3::from_array(std::array::from_fn(|_| random.random_range(-1.0..1.0)))
}

pub fn joint(character: &Character, name: &str) -> usize {
    character.skeleton.find(name).unwrap()
}

/// Turns joints of the rest pose about the character's axes, by rotation vectors.
pub fn turned(character: &Character, turns: &[(&str, Vec3)]) -> Vec<Transform> {
    let rest = character.skeleton.rest_world();
    let mut pose = character.skeleton.rest_local();
    for &(name, turn) in turns {
        let joint = joint(character, name);
        pose[joint].rotation *= Quat::from_scaled_axis(rest[joint].rotation.conjugate() * turn);
    }
    pose
}

/// The mannequin in an A-pose at 60% size, with random bone axes, and feet that hang from the root.
pub fn awkward() -> Arc<Character> {
    let plain = mannequin();
    let mut random = random(5);
    let turns = [
        ("upperarm_l", Vec3::Z * -0.8),
        ("upperarm_r", Vec3::Z * 0.8),
        ("lowerarm_l", Vec3::Y * -0.5),
    ];
    let world = plain.skeleton.to_world(&turned(&plain, &turns)).into_iter();
    let world: Vec<_> = world
        .map(|it| Transform::new(it.translation * 0.6, Quat::from_scaled_axis(2.0 * random())))
        .collect();
    let mut skeleton: Skeleton = plain.skeleton.clone();
    ["foot_l", "foot_r"]
        .into_iter()
        .for_each(|foot| skeleton.joints[joint(&plain, foot)].parent = Some(0));
    let locals = skeleton.to_local(&world);
    skeleton
        .joints
        .iter_mut()
        .zip(locals)
        .for_each(|(joint, local)| joint.rest = local);
    Arc::new(Character {
        skeleton,
        humanoid: plain.humanoid.clone(),
        ..Character::default()
    })
}

/// Two seconds of travel and two whole spins, with limbs that pass through straight and lock a little backwards.
pub fn dance() -> Clip {
    let character = mannequin();
    let pose = |frame: usize| {
        let time = frame as f32 / 30.0;
        let wave = |rate: f32| (time * rate).sin();
        let mut pose = turned(
            &character,
            &[
                ("pelvis", Vec3::Y * time * 6.5),
                ("spine_02", Vec3::new(0.3 * wave(3.0), 0.2 * wave(2.0), 0.0)),
                (
                    "upperarm_l",
                    Vec3::new(0.5 * wave(2.0), -1.2 * wave(1.5), -0.9 * wave(4.0)),
                ),
                ("lowerarm_l", Vec3::Y * -(1.4 * wave(5.0)).max(0.0)),
                ("upperarm_r", Vec3::X * time * 5.0),
                ("lowerarm_r", Vec3::Y * 0.8),
                ("thigh_l", Vec3::X * -0.7 * wave(4.0)),
                ("calf_l", Vec3::new(0.45 + 0.53 * wave(4.0), 0.0, 0.02 * wave(9.0))),
                ("thigh_r", Vec3::X * 0.4 * wave(4.0)),
                ("index_01_l", Vec3::Z * -0.5 * wave(2.0).abs()),
            ],
        );
        pose[0].translation += Vec3::new(0.2 * wave(2.0), 0.0, time);
        pose
    };
    Clip::new(character.clone(), 30.0, (0..60).flat_map(pose).collect())
}

pub fn baked(clip: &Clip, rig: Option<&Rig>) -> Take {
    bake(
        clip,
        &BakeOptions {
            rig,
            ..BakeOptions::default()
        },
    )
    .unwrap()
    .take
}

pub fn played(take: &Take, clip: &Clip, limbs: Limbs) -> Clip {
    take.play(&clip.character, limbs).unwrap().clip
}

pub fn control(take: &Take, name: &str) -> usize {
    take.rig
        .controls
        .iter()
        .position(|control| control.name == name)
        .unwrap()
}

pub fn at(clip: &Clip, frame: usize, name: &str) -> Vec3 {
    clip.pose_world(frame)[joint(&clip.character, name)].translation
}

pub fn pose_gap(a_world: &[Transform], b_world: &[Transform]) -> f32 {
    assert!(
        a_world
            .iter()
            .chain(b_world)
            .all(|it| it.translation.is_finite() && it.rotation.is_finite())
    );
    a_world
        .iter()
        .zip(b_world)
        .map(|(a, b)| a.translation.distance(b.translation))
        .fold(0.0, f32::max)
}

/// The most metres by which any joint differs in any frame.
pub fn gap(a: &Clip, b: &Clip) -> f32 {
    assert_eq!(a.frame_count(), b.frame_count());
    (0..a.frame_count())
        .map(|frame| pose_gap(&a.pose_world(frame), &b.pose_world(frame)))
        .fold(0.0, f32::max)
}

pub fn poser() -> Poser {
    Poser::new(mannequin(), None, "").unwrap()
}

pub fn place(poser: &Poser, handle: Handle) -> Vec3 {
    poser.handle(handle).1.translation
}

pub fn world(poser: &Poser) -> Vec<Transform> {
    poser.character().skeleton.to_world(poser.pose())
}

/// A whole drag in one step. Gives the shortfall.
pub fn drag_to(poser: &mut Poser, handle: Handle, goal: Vec3) -> f32 {
    poser.begin_drag(handle).unwrap();
    let shortfall = poser.drag_to(goal, None).unwrap();
    poser.end_drag().unwrap();
    shortfall
}

pub fn drag(poser: &mut Poser, handle: Handle, by: [f32; 3]) -> f32 {
    drag_to(poser, handle, place(poser, handle) + Vec3::from(by))
}

pub fn pin(poser: &mut Poser, handles: &[Handle]) {
    for &handle in handles {
        poser.begin_drag(handle).unwrap();
        poser.end_drag().unwrap();
    }
}

pub fn pinned(poser: &Poser) -> Vec<Handle> {
    Handle::ALL
        .into_iter()
        .filter(|&handle| poser.is_pinned(handle))
        .collect()
}

#[track_caller]
pub fn assert_says<T>(result: kinegraph_rig::Result<T>, words: &str) {
    let message = result.err().expect("it should fail").to_string();
    assert!(message.contains(words), "no {words:?} in {message:?}");
}
