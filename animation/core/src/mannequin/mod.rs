//! The built-in character: a 1.8 m skinned mannequin with the UE5 skeleton's names and hierarchy.
//!
//! It rests in a T-pose with its palms down and its soles on y = 0. Each bone points along its own +Y.

mod body;
mod bones;
mod loft;
mod skin;

pub use self::bones::{FINGERS, Finger, PHALANGES};
use std::sync::{Arc, LazyLock};

use crate::Character;

/// The built-in character. It is made on first use and then shared.
pub fn mannequin() -> Arc<Character> {
    static MANNEQUIN: LazyLock<Arc<Character>> = LazyLock::new(|| {
        let skeleton = bones::skeleton();
        let humanoid = Some(bones::humanoid(&skeleton));
        let appearance = body::appearance(&skeleton);
        Arc::new(Character {
            creature: None,
            skeleton,
            humanoid,
            appearance,
        })
    });
    Arc::clone(&MANNEQUIN)
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn has_adult_proportions_and_stands_on_the_floor() {
        let character = mannequin();
        let rest = character.skeleton.rest_world();
        let at = |name: &str| rest[character.skeleton.find(name).unwrap()].translation;
        let bones = [
            ("thigh", "calf", 0.43),
            ("calf", "foot", 0.43),
            ("upperarm", "lowerarm", 0.28),
        ];
        for (from, to, length) in bones {
            assert!(
                (at(&format!("{from}_r")).distance(at(&format!("{to}_r"))) - length).abs() < 1e-5,
                "{from}"
            );
        }
        assert!(at("ik_hand_l").distance(at("hand_l")) < 1e-5 && at("hand_l").x > 0.7);
        let heights = character
            .appearance
            .meshes
            .iter()
            .flat_map(|mesh| &mesh.positions)
            .map(|point| point.y);
        let (low, high) = heights.fold((f32::MAX, f32::MIN), |(low, high), y| (low.min(y), high.max(y)));
        assert!(low.abs() < 1e-4 && (high - 1.8).abs() < 0.01, "{low} to {high}");
    }

    #[test]
    fn its_skin_is_light_well_formed_and_faces_outwards() {
        let character = mannequin();
        let meshes = &character.appearance.meshes;
        assert!(meshes.iter().map(|mesh| mesh.triangles.len()).sum::<usize>() < 15_000);
        for mesh in meshes {
            assert!(
                mesh.normals.iter().all(|normal| normal.is_normalized()),
                "{}",
                mesh.name
            );
            assert!(
                mesh.weights
                    .iter()
                    .all(|shares| (shares.iter().sum::<f32>() - 1.0).abs() < 1e-5)
            );
            let name = |joint: &u16| &character.skeleton.joints[usize::from(*joint)].name;
            assert!(
                mesh.joints
                    .iter()
                    .flatten()
                    .all(|joint| !name(joint).starts_with("ik_"))
            );
        }
        let corners = |triangle: &[u32; 3]| triangle.map(|index| meshes[0].positions[index as usize]);
        let volume: f32 = meshes[0]
            .triangles
            .iter()
            .map(corners)
            .map(|[a, b, c]| a.dot(Vec3::cross(b, c)) / 6.0)
            .sum();
        assert!((0.04..0.09).contains(&volume), "{volume} cubic metres");
    }
}
