//! Finding the humanoid among joints that are no part of it: other performers, copies of its skeleton, and weapons.

use super::tree::Tree;
use super::{Humanoid, detect};
use crate::{Joint, Mesh, NotHumanoid, Skeleton};

/// A branch with fewer joints is no body.
const FEWEST_JOINTS: usize = 14;
/// It bounds the search.
const MAX_BODIES: usize = 64;

/// One humanoid of a skeleton that has several.
pub struct Performer {
    /// The topmost joint that is its own.
    pub top: usize,
    /// With the indices of the whole skeleton.
    pub humanoid: Humanoid,
}

/// The branches of a skeleton that are each a whole humanoid. Empty unless there are at least two.
pub fn performers(skeleton: &Skeleton) -> Vec<Performer> {
    let tree = Tree::new(skeleton);
    let mut sizes = vec![1; skeleton.joints.len()];
    for joint in tree.joints().rev() {
        if let Some(parent) = skeleton.joints[joint].parent {
            sizes[parent] += sizes[joint];
        }
    }
    let mut tops: Vec<usize> = tree
        .joints()
        .filter(|&it| skeleton.joints[it].parent.is_none())
        .collect();
    // A joint that only wraps them is passed. Legs beside a large branch show that the body has begun.
    while let [only] = tops.iter().copied().filter(|&top| sizes[top] >= 3).collect::<Vec<_>>()[..] {
        tops.clone_from(&tree.children[only]);
    }
    tops.retain(|&top| sizes[top] >= FEWEST_JOINTS);
    let performer = |&top: &usize| {
        let humanoid = detect_among(skeleton, |joint| joint == top || tree.is_below(joint, top)).ok()?;
        Some(Performer { top, humanoid })
    };
    let candidates = tops.iter().filter(|_| tops.len() > 1).take(MAX_BODIES);
    Some(candidates.filter_map(performer).collect::<Vec<_>>())
        .filter(|found| found.len() > 1)
        .unwrap_or_default()
}

/// As [`detect`], but a bone that only carries a held thing is not taken for part of a limb.
pub fn detect_skinned(skeleton: &Skeleton, meshes: &[Mesh]) -> Result<Humanoid, NotHumanoid> {
    let tree = Tree::new(skeleton);
    let mut is_held: Vec<bool> = tree.names.iter().map(|name| name.is_held()).collect();
    // In a figure of rigid parts, every bone has a mesh of its own.
    let blends = |mesh: &Mesh| mesh.weights.iter().any(|weights| weights.iter().all(|&it| it < 0.9));
    if meshes.iter().any(blends) {
        // A helmet or a boot is rigid and large too.
        let plain = detect(skeleton).ok();
        let is_clothed = |joint: usize| {
            plain
                .iter()
                .any(|it| it.head == joint || it.legs.iter().any(|leg| leg.foot == joint || leg.toes == Some(joint)))
        };
        for (joint, length) in meshes
            .iter()
            .filter_map(|mesh| rigid_part(mesh, &tree))
            .filter(|it| !is_clothed(it.0))
        {
            is_held[joint] |= tree.children[joint].is_empty() && length > 3.0 * own_bone(&tree, joint);
        }
    }
    for joint in tree.joints().rev() {
        is_held[joint] &= tree.children[joint]
            .iter()
            .all(|&child| is_held[child] || tree.names[child].is_tip());
    }
    if !is_held.contains(&true) {
        return detect(skeleton);
    }
    let is_body = |joint: usize| !is_held[joint] && skeleton.ancestors(joint).all(|above| !is_held[above]);
    detect_among(skeleton, is_body).or_else(|_| detect(skeleton))
}

/// The one joint that moves a whole mesh, and how far the mesh reaches from it.
fn rigid_part(mesh: &Mesh, tree: &Tree) -> Option<(usize, f32)> {
    let owner = |(joints, weights): (&[u16; 4], &[f32; 4])| Some(joints[weights.iter().position(|&it| it > 0.99)?]);
    let mut owners = mesh.joints.iter().zip(&mesh.weights).map(owner);
    let first = owners.next()??;
    let at = tree
        .positions
        .get(usize::from(first))
        .filter(|_| owners.all(|it| it == Some(first)))?;
    let reach = mesh.positions.iter().map(|point| point.distance(*at));
    Some((first.into(), reach.fold(0.0, f32::max)))
}

fn own_bone(tree: &Tree, joint: usize) -> f32 {
    let parent = tree.skeleton.joints[joint].parent;
    parent.map_or(f32::INFINITY, |parent| tree.distance(joint, parent))
}

/// Detects in the joints that are kept. One whose parent is not becomes a root.
fn detect_among(skeleton: &Skeleton, keeps: impl Fn(usize) -> bool) -> Result<Humanoid, NotHumanoid> {
    let kept: Vec<usize> = (0..skeleton.joints.len()).filter(|&joint| keeps(joint)).collect();
    let world = skeleton.rest_world();
    let joint = |&index: &usize| {
        let old = &skeleton.joints[index];
        let parent = old.parent.and_then(|parent| kept.binary_search(&parent).ok());
        Joint {
            name: old.name.clone(),
            parent,
            rest: if parent.is_some() { old.rest } else { world[index] },
        }
    };
    let joints = kept.iter().map(joint).collect();
    Ok(detect(&Skeleton { joints })?.reindexed(|index| kept[index]))
}
