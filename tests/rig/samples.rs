//! Baking and posing on every humanoid among the shared samples.

use std::fs;
use std::sync::Arc;

use glam::Vec3;
use kinegraph_formats::{Contents, ReadOptions, read};
use kinegraph_motion::contact::plant;
use kinegraph_motion::edit::trim;
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{Anatomy, Character, Clip, retarget};
use kinegraph_rig::{BakeOptions, Handle, Limbs, Poser, Take, bake};

use super::gap;
use crate::support::shared;

type Sample = (String, Arc<Character>, Option<Clip>);

/// Each humanoid with the first seconds of its own animation, if it has any.
fn humanoids() -> Option<Vec<Sample>> {
    let samples = shared("samples");
    let mut found = vec![("mannequin".into(), mannequin(), None)];
    for folder in ["bvh", "fbx", "gltf", "gltf/quaternius_ual", "vrm"] {
        let paths = fs::read_dir(samples.join(folder))
            .unwrap()
            .map(|file| file.unwrap().path());
        for path in paths.filter(|path| path.extension().is_some_and(|extension| extension != "bin")) {
            let name = path.file_name().unwrap().to_str().unwrap();
            let siblings = &mut |sibling: &str| fs::read(path.with_file_name(sibling));
            let Contents { character, clip, .. } =
                read(name, &fs::read(&path).unwrap(), &ReadOptions::default(), siblings).unwrap();
            let clip = clip.map(|clip| trim(&clip, 0.0, Some(100.0 / clip.fps)).unwrap());
            found.extend(character.humanoid.is_some().then(|| (name.to_owned(), character, clip)));
        }
    }
    assert!(found.len() > 25);
    Some(found)
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn every_sample_character_plays_its_take_within_a_millimetre_in_fk_and_in_ik() {
    let Some(humanoids) = humanoids() else { return };
    let kick = humanoids
        .iter()
        .find(|it| it.0.contains("kick_30fps"))
        .and_then(|it| it.2.clone())
        .unwrap();
    for (name, character, own) in humanoids {
        let is_skinned = !character.appearance.meshes.is_empty();
        let retargeted = is_skinned.then(|| plant(&retarget(&kick, &character).unwrap()).unwrap().clip);
        for clip in own.into_iter().chain(retargeted) {
            let baked = bake(&clip, &BakeOptions::default()).unwrap();
            let take = Take::read(baked.take.write().as_bytes()).unwrap();
            let [fk, ik] = [Limbs::Fk, Limbs::Ik].map(|limbs| take.play(&character, limbs).unwrap().clip);
            let gaps = [(&clip, &fk), (&clip, &ik), (&fk, &ik)].map(|(a, b)| gap(a, b));
            assert!(
                gaps.iter().all(|&gap| gap <= 0.001) && baked.warnings.is_empty(),
                "{name}: {gaps:?} {:?}",
                baked.warnings
            );
        }
    }
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn every_sample_character_crouches_and_reaches_with_its_pins_held() {
    for (name, character, _) in humanoids().into_iter().flatten() {
        let size = Anatomy::new(&character).unwrap().size;
        let mut poser = Poser::new(character, None, "").unwrap();
        let mut pins = Vec::new();
        let drags = [
            (Handle::LeftFoot, Vec3::ZERO),
            (Handle::RightFoot, Vec3::Z * 0.2),
            (Handle::Hips, Vec3::new(0.0, -0.3, -0.05)),
            (Handle::LeftHand, Vec3::new(-0.15, -0.1, 0.25)),
            (Handle::Head, Vec3::new(0.02, -0.03, 0.03)),
        ];
        for (handle, by) in drags {
            pins.push((handle, poser.handle(handle).1.translation + by * size));
            poser.begin_drag(handle).unwrap();
            poser.drag_to(pins[pins.len() - 1].1, None).unwrap();
            poser.end_drag().unwrap();
            for &(pinned, goal) in &pins {
                let apart = poser.handle(pinned).1.translation.distance(goal);
                assert!(apart < 0.001, "{name}: {pinned:?} is {apart} off after {handle:?}");
            }
        }
    }
}
