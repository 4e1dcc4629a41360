//! Limbs whose last joint is missing or hangs elsewhere, and bodies that are animals'.

use glam::Vec3;

use super::Side;
use super::limbs::{Pair, mirrored_chains};
use super::names::Limb;
use super::tree::{Tree, least};

/// Arms whose fingers hang straight from the forearm. The knuckle that lies most in line stands for the wrist.
pub(super) fn wristless_arms(tree: &Tree) -> Option<Pair> {
    let arm = |side: Side| {
        let is_finger = |joint: &usize| tree.names[*joint].finger().is_some() || tree.names[*joint].has(&["finger"]);
        let holds_fingers = |&joint: &usize| {
            let name = &tree.names[joint];
            name.side() == Some(side) && name.fit(Limb::Arm)[1] > 0.0 && tree.children[joint].iter().any(is_finger)
        };
        let lower = tree.joints().find(holds_fingers)?;
        let upper = tree
            .skeleton
            .ancestors(lower)
            .find(|&it| tree.names[it].fit(Limb::Arm)[0] > 0.0)?;
        let knuckles = tree.children[lower].iter().copied().filter(is_finger);
        let from_middle = |&joint: &usize| tree.names[joint].finger().map_or(1.5, |it| it.abs_diff(2) as f32);
        Some([upper, lower, least(knuckles, from_middle)?])
    };
    Some([arm(Side::Left)?, arm(Side::Right)?])
}

/// Legs that end at the shin, with the foot on a bone of its own under the root, as on a rig with IK feet.
pub(super) fn loose_footed_legs(tree: &Tree) -> Option<Pair> {
    let leg = |side: Side| {
        let sided = || {
            tree.joints()
                .filter(move |&joint| tree.names[joint].side() == Some(side))
        };
        let fits = |joint: usize, part: usize| tree.names[joint].fit(Limb::Leg)[part] > 0.0;
        let thigh_of = |shin: usize| tree.skeleton.ancestors(shin).find(|&above| fits(above, 0));
        let lower = sided().find(|&joint| fits(joint, 1) && thigh_of(joint).is_some())?;
        let upper = thigh_of(lower)?;
        let expected = 2.0 * tree.positions[lower] - tree.positions[upper];
        let is_foot = |&joint: &usize| tree.names[joint].has(&["foot", "ankle"]) && !tree.names[joint].is_tip();
        let miss = |joint: &usize| tree.positions[*joint].distance(expected) / tree.distance(upper, lower);
        let foot = least(sided().filter(is_foot), miss).filter(|foot| miss(foot) < 0.6)?;
        Some([upper, lower, foot])
    };
    Some([leg(Side::Left)?, leg(Side::Right)?])
}

/// Whether two long pairs of limbs stand side by side on one floor, whichever of their joints are taken for what.
pub(super) fn has_four_feet(tree: &Tree) -> bool {
    let ends = |chain: &Vec<[usize; 2]>| [tree.midpoint(chain[0]), tree.midpoint(chain[chain.len() - 1])];
    let mut limbs: Vec<[Vec3; 2]> = mirrored_chains(tree).iter().map(ends).collect();
    limbs.sort_by(|a, b| b[0].distance(b[1]).total_cmp(&a[0].distance(a[1])));
    let Some(&[base, foot]) = limbs.first() else {
        return false;
    };
    let length = base.distance(foot);
    limbs[1..].iter().any(|&[other_base, other_foot]| {
        let down = ((foot - base) + (other_foot - other_base)).normalize_or_zero();
        let hangs = |limb: Vec3| limb.dot(down) > 0.6 * length;
        hangs(foot - base)
            && hangs(other_foot - other_base)
            && (other_foot - foot).dot(down).abs() < 0.3 * length
            && (other_base - base).reject_from_normalized(down).length() > 0.5 * length
            && (other_base - base).dot(down).abs() < 0.35 * length
    })
}
