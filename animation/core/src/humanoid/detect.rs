//! Finding the humanoid in a skeleton of any orientation and unit.

use glam::Vec3;

use super::fallbacks::{has_four_feet, loose_footed_legs, wristless_arms};
use super::limbs::{Pair, direction, limb_length, mirrored_chains, named_pair, shaped_pair};
use super::names::{Limb, Name};
use super::tree::{Tree, least};
use super::{Arm, Humanoid, Leg, Side, digits};
use crate::{NotHumanoid, Skeleton};

/// Hips, head and three joints for each limb.
const FEWEST_JOINTS: usize = 14;

/// Maps a skeleton from its names where its hierarchy confirms them, and otherwise from its shape alone.
///
/// The rest pose may have any orientation and unit, and may be a posed frame.
pub fn detect(skeleton: &Skeleton) -> Result<Humanoid, NotHumanoid> {
    let count = skeleton.joints.len();
    if count < FEWEST_JOINTS {
        return Err(NotHumanoid::new(format!(
            "it has {count} joints, and hips, a head, two arms and two legs take at least {FEWEST_JOINTS}"
        )));
    }
    let mut tree = Tree::new(skeleton);
    let arms = named_pair(&tree, Limb::Arm).or_else(|| wristless_arms(&tree));
    let named = arms.zip(named_pair(&tree, Limb::Leg).or_else(|| loose_footed_legs(&tree)));
    let named = named.filter(|&(arms, legs)| across(&tree, arms).dot(across(&tree, legs)) > 0.0);
    let on_all_fours = || NotHumanoid::new("it stands on four legs, with its spine level");
    let mut humanoid = match named.and_then(|(arms, legs)| assemble(&tree, arms, legs)) {
        Some(humanoid) => humanoid,
        None if has_four_feet(&tree) => return Err(on_all_fours()),
        None => by_shape_alone(&mut tree)?,
    };
    if stands_on_all_fours(&tree, &humanoid) {
        return Err(on_all_fours());
    }
    humanoid.complete(skeleton);
    Ok(humanoid)
}

/// From the second limb's upper joint to the first's.
fn across(tree: &Tree, pair: Pair) -> Vec3 {
    tree.positions[pair[0][0]] - tree.positions[pair[1][0]]
}

fn base(tree: &Tree, pair: Pair) -> Vec3 {
    tree.midpoint(pair.map(|limb| limb[0]))
}

/// Names still help with fingers and tips, unless they call something other than the arm a hand.
fn by_shape_alone(tree: &mut Tree) -> Result<Humanoid, NotHumanoid> {
    let humanoid = by_shape(tree)?;
    let is_hand = |joint: usize| tree.names[joint].fit(Limb::Arm)[2] > 0.0;
    if tree.joints().any(is_hand) && !humanoid.arms.iter().all(|arm| is_hand(arm.hand)) {
        tree.names.fill(Name::new(""));
        return by_shape(tree);
    }
    Ok(humanoid)
}

fn by_shape(tree: &Tree) -> Result<Humanoid, NotHumanoid> {
    let chains = mirrored_chains(tree);
    let pairs = |limb| {
        chains
            .iter()
            .filter_map(|chain| shaped_pair(tree, chain, limb))
            .collect::<Vec<_>>()
    };
    let all_legs = pairs(Limb::Leg);
    let mut options = Vec::new();
    for (arms, arm_cost) in pairs(Limb::Arm) {
        for &(legs, leg_cost) in &all_legs {
            let shape = arm_cost.max(0.0) + leg_cost;
            options.extend(body_cost(tree, arms, legs).map(|cost| (arms, legs, cost + 0.5 * shape)));
        }
    }
    options.sort_by(|a, b| a.2.total_cmp(&b.2));
    let with_head = options.iter().find_map(|&(arms, legs, _)| {
        let (arms, legs) = left_first(tree, arms, legs);
        assemble(tree, arms, legs)
    });
    with_head.ok_or_else(|| {
        let missing = match (chains.len(), options.len()) {
            (0, _) => "it has no left and right chains of three joints that match in length",
            (1, _) => "it has only one pair of limbs",
            (_, 0) => "no two pairs of its limbs sit at the ends of a spine as arms and legs do",
            _ => "it has no head above its shoulders",
        };
        NotHumanoid::new(format!(
            "its names do not describe two arms and two legs, and {missing}"
        ))
    })
}

/// How unlike a body these limbs are, or `None` if they cannot be one.
fn body_cost(tree: &Tree, arms: Pair, legs: Pair) -> Option<f32> {
    let chest = tree.fork(arms[0][0], arms[1][0])?;
    let pelvis = tree.fork(legs[0][0], legs[1][0])?;
    let hips = tree.fork(chest, pelvis)?;
    let trunk = base(tree, arms) - base(tree, legs);
    let leg_length = limb_length(tree, legs);
    let arm_length = limb_length(tree, arms);
    let shares_joints = |limb: &[usize; 3]| arms.iter().any(|arm| tree.fork(arm[2], limb[2]) != Some(hips));
    let proportions = [trunk.length() / leg_length / 0.6, arm_length / leg_length / 0.65].map(|ratio| ratio.ln().abs());
    let plausible = tree.distance(hips, pelvis) < tree.distance(hips, chest)
        && !legs.iter().any(shares_joints)
        && proportions.iter().all(|error| *error < 1.5);
    let dangling = tree.positions[pelvis].distance(base(tree, legs)) + tree.positions[chest].distance(base(tree, arms));
    let upright = 1.0 + direction(tree, legs).dot(trunk.normalize());
    // Skirts, hair and fingers also come in pairs. The limbs are the largest.
    let size = (leg_length * arm_length).ln();
    plausible
        .then_some(2.0 * upright + dangling / trunk.length() + 0.5 * (proportions[0] + proportions[1]) - 2.0 * size)
}

/// Puts the left limbs first: by name if the names agree, or else by the way that feet, knees and elbows point.
fn left_first(tree: &Tree, mut arms: Pair, mut legs: Pair) -> (Pair, Pair) {
    if across(tree, arms).dot(across(tree, legs)) < 0.0 {
        arms.reverse();
    }
    let named = |pair: usize, side| {
        arms[pair]
            .iter()
            .chain(&legs[pair])
            .all(|&j| tree.names[j].side() == Some(side))
    };
    let swap = match () {
        () if named(0, Side::Left) && named(1, Side::Right) => false,
        () if named(0, Side::Right) && named(1, Side::Left) => true,
        () => {
            (-direction(tree, legs))
                .cross(forward(tree, arms, legs))
                .dot(across(tree, legs))
                < 0.0
        }
    };
    if swap {
        arms.reverse();
        legs.reverse();
    }
    (arms, legs)
}

fn forward(tree: &Tree, arms: Pair, legs: Pair) -> Vec3 {
    let bulge = |&[upper, lower, end]: &[usize; 3]| tree.positions[lower] - tree.midpoint([upper, end]);
    let foot = |leg: &[usize; 3]| {
        tree.longest_chain(leg[2])
            .last()
            .map_or(Vec3::ZERO, |&tip| tree.positions[tip] - tree.positions[leg[2]])
    };
    let signs = legs.iter().map(|leg| foot(leg) + bulge(leg)).sum::<Vec3>() - arms.iter().map(bulge).sum::<Vec3>();
    // A stick figure with no feet gives no sign, and most files face +Z, or -Y when Z is up.
    signs + Vec3::new(0.0, -1e-3, 1e-3) * limb_length(tree, legs)
}

fn stands_on_all_fours(tree: &Tree, humanoid: &Humanoid) -> bool {
    let arms = [0, 1].map(|side| humanoid.arms[side].joints());
    let legs = [0, 1].map(|side| humanoid.legs[side].joints());
    let down = direction(tree, legs).normalize_or_zero();
    let trunk = (base(tree, arms) - base(tree, legs)).normalize_or_zero();
    let hands_above_feet = (tree.midpoint(legs.map(|leg| leg[2])) - tree.midpoint(arms.map(|arm| arm[2]))).dot(down);
    trunk.dot(down).abs() < 0.6
        && direction(tree, arms).dot(down) > 0.7
        && hands_above_feet < 0.45 * limb_length(tree, legs)
}

/// Finds the trunk that joins these limbs, then their collars, fingers and toes.
fn assemble(tree: &Tree, arms: Pair, legs: Pair) -> Option<Humanoid> {
    let head = named_head(tree, arms, legs).or_else(|| shaped_head(tree, arms, legs))?;
    let deform_only = tree.names[head].is_deform() && tree.names[arms[0][0]].is_deform();
    let mut trunk = tree.between(tree.path_to(head)[0], head);
    trunk.insert(0, tree.path_to(head)[0]);
    trunk.retain(|&joint| joint != head && (!deform_only || tree.names[joint].is_deform()));
    let (hips, spine_start) = hips_in(tree, &trunk, legs)?;
    let column = &trunk[spine_start..];
    let (spine, neck) = column.split_at(spine_count(tree, column, arms, head));
    let arm = |[upper, lower, hand]: [usize; 3]| {
        let collar = collar(tree, upper, head, limb_length(tree, arms));
        Arm {
            collar,
            upper,
            lower,
            hand,
            fingers: digits::fingers(tree, lower, hand),
            metacarpals: [None; 5],
        }
    };
    let leg = |[upper, lower, foot]: [usize; 3]| Leg {
        upper,
        lower,
        foot,
        toes: digits::toes(tree, foot),
    };
    let spine = spine.to_vec();
    let neck = neck.to_vec();
    let arms = arms.map(arm);
    let legs = legs.map(leg);
    let humanoid = Humanoid {
        hips,
        spine,
        neck,
        head,
        arms,
        legs,
        ..Humanoid::default()
    };
    humanoid.conflict(tree.skeleton).is_none().then_some(humanoid)
}

/// Where the skull usually pivots, and the length of the trunk.
fn expected_head(tree: &Tree, arms: Pair, legs: Pair) -> (Vec3, f32) {
    let trunk = base(tree, arms) - base(tree, legs);
    (base(tree, arms) + 0.33 * trunk, trunk.length())
}

fn named_head(tree: &Tree, arms: Pair, legs: Pair) -> Option<usize> {
    let (expected, trunk_length) = expected_head(tree, arms, legs);
    let deform = tree.names[arms[0][0]].is_deform();
    let usable = |joint: &usize| {
        let name = &tree.names[*joint];
        !name.is_tip() && !name.is_machinery() && name.side().is_none() && (name.is_deform() || !deform)
    };
    let named = tree
        .joints()
        .filter(usable)
        .filter(|&joint| tree.names[joint].has(&["head"]));
    let near = named.filter(|&joint| tree.positions[joint].distance(expected) < trunk_length);
    // A mesh may be called "Head" too, but hangs from the top of the file.
    let in_body = near.filter(|&joint| tree.skeleton.ancestors(joint).count() >= 2);
    // Rigify numbers its neck and head on from the spine.
    let last_of_spine = || {
        let spine = tree
            .joints()
            .filter(usable)
            .filter(|&joint| deform && tree.names[joint].has(&["spine"]));
        least(spine, |&joint| -(tree.skeleton.ancestors(joint).count() as f32))
    };
    least(in_body, |&joint| tree.names[joint].word_count() as f32).or_else(last_of_spine)
}

fn shaped_head(tree: &Tree, arms: Pair, legs: Pair) -> Option<usize> {
    let (expected, trunk_length) = expected_head(tree, arms, legs);
    let chest = tree.fork(arms[0][0], arms[1][0])?;
    let in_arm = |joint: usize| arms.iter().any(|arm| tree.fork(joint, arm[0]) != Some(chest));
    // A rig that ends its toes with a tip joint ends its head with one too.
    let has_tips = tree.descendants(legs[0][2]).len() == 2 && tree.children[legs[0][2]].len() == 1;
    let side_axis = across(tree, arms).normalize_or_zero();
    let cost = |&joint: &usize| {
        let miss = (tree.positions[joint] - expected) / trunk_length;
        let branches = [if has_tips { 0.3 } else { -0.05 }, 0.0, -0.1][tree.children[joint].len().min(2)];
        let depth = 0.01 * tree.between(chest, joint).len() as f32;
        miss.length() + miss.dot(side_axis).abs() + branches + depth
    };
    let nearest = least(
        tree.descendants(chest).into_iter().filter(|&joint| !in_arm(joint)),
        cost,
    )?;
    // A face's root joint often shares the skull's place.
    let shares_place = |joint: &usize| tree.distance(*joint, nearest) < 0.02 * trunk_length;
    (cost(&nearest) < 1.2).then(|| {
        tree.between(chest, nearest)
            .into_iter()
            .find(shares_place)
            .unwrap_or(nearest)
    })
}

/// The hips, and where in `trunk` the spine starts. A 3ds Max Biped hangs its thighs from a joint above the hips.
fn hips_in(tree: &Tree, trunk: &[usize], legs: Pair) -> Option<(usize, usize)> {
    let centre = base(tree, legs);
    let leg_length = limb_length(tree, legs);
    let gap = |at: usize| tree.positions[trunk[at]].distance(centre) / leg_length;
    let carrier = trunk
        .iter()
        .rposition(|&joint| legs.iter().all(|leg| tree.is_below(leg[0], joint)));
    let carrier = carrier
        .filter(|&at| gap(at) < 0.7)
        .or_else(|| least(0..trunk.len(), |&at| gap(at)))?;
    let is_named = |at: usize| {
        let name = &tree.names[trunk[at]];
        name.has(&["hip", "hips", "pelvis"]) && !name.is_machinery() && gap(at) < 0.5
    };
    let is_nearer = |at: usize| at + 1 == carrier && gap(at) < gap(carrier) - 0.05;
    let hips = (0..=carrier)
        .find(|&at| is_named(at))
        .or_else(|| (0..carrier).find(|&at| is_nearer(at)));
    let named_below = (carrier + 1 < trunk.len() && hips.is_none() && is_named(carrier + 1)).then_some(carrier + 1);
    let hips = hips.or(named_below).unwrap_or(carrier);
    Some((trunk[hips], hips.max(carrier) + 1))
}

/// How many joints of the column between hips and head are spine. The rest are neck.
fn spine_count(tree: &Tree, column: &[usize], arms: Pair, head: usize) -> usize {
    let carrier = column
        .iter()
        .rposition(|&joint| arms.iter().all(|arm| tree.is_below(arm[0], joint)));
    let shoulders = tree.positions[head].distance(base(tree, arms));
    let below_shoulders = || {
        column
            .iter()
            .rposition(|&joint| tree.distance(joint, head) > 1.2 * shoulders)
    };
    let count = carrier.or_else(below_shoulders).map_or(0, |at| at + 1);
    // A Biped hangs its collarbones from the neck.
    column[..count]
        .iter()
        .position(|&joint| tree.names[joint].has(&["neck"]))
        .unwrap_or(count)
}

fn collar(tree: &Tree, upper: usize, head: usize, arm_length: f32) -> Option<usize> {
    let name = &tree.names[upper];
    let is_named = |joint: &usize| {
        let other = &tree.names[*joint];
        other.has(&["collar", "clavicle", "shoulder"]) && other.side() == name.side() && !other.is_machinery()
    };
    let own = tree
        .fork(upper, head)
        .map_or(Vec::new(), |fork| tree.between(fork, upper));
    if name.is_deform() {
        return tree
            .joints()
            .filter(is_named)
            .find(|&joint| joint != upper && tree.names[joint].is_deform());
    }
    let is_long = |joint: &usize| tree.distance(*joint, upper) > 0.05 * arm_length;
    own.iter()
        .copied()
        .find(is_named)
        .or_else(|| own.iter().copied().find(is_long))
}
