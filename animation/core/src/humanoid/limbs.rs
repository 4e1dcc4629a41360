//! Finding the pair of arms and the pair of legs, by name or by shape.

use glam::Vec3;

use super::Side;
use super::names::Limb;
use super::tree::{Tree, least};

/// Two like limbs, each as its upper, lower and end joints.
pub(super) type Pair = [[usize; 3]; 2];

/// No limb has more joints than this from the trunk to a fingertip. It bounds the search.
const LONGEST_CHAIN: usize = 20;
/// How many joints are tried for one part, and how many children of one joint. It bounds the search.
const CANDIDATES: usize = 8;

/// The mean length of the two limbs.
pub(super) fn limb_length(tree: &Tree, pair: Pair) -> f32 {
    pair.iter()
        .map(|&[upper, lower, end]| tree.distance(upper, lower) + tree.distance(lower, end))
        .sum::<f32>()
        / 2.0
}

/// Grows as the two bones differ in length, and is not finite if one has none.
fn imbalance(tree: &Tree, [upper, lower, end]: [usize; 3]) -> f32 {
    4.0 * (tree.distance(upper, lower) / tree.distance(lower, end) / 1.05)
        .ln()
        .powi(2)
}

fn alike(a: f32, b: f32, slack: f32) -> bool {
    (a - b).abs() <= 0.2 * a.max(b) + slack
}

/// The limbs that the names point to, left first, if their hierarchy and lengths bear the names out.
pub(super) fn named_pair(tree: &Tree, limb: Limb) -> Option<Pair> {
    let pair = [
        named_limb(tree, limb, Side::Left)?,
        named_limb(tree, limb, Side::Right)?,
    ];
    let bone = |side: usize, from: usize| tree.distance(pair[side][from], pair[side][from + 1]);
    (0..2)
        .all(|from| alike(bone(0, from), bone(1, from), 0.0))
        .then_some(pair)
}

fn named_limb(tree: &Tree, limb: Limb, side: Side) -> Option<[usize; 3]> {
    let sided = tree.joints().filter(|&joint| tree.names[joint].side() == Some(side));
    let mut fits: Vec<(usize, [f32; 3])> = sided.map(|joint| (joint, tree.names[joint].fit(limb))).collect();
    if fits
        .iter()
        .any(|&(joint, fit)| tree.names[joint].is_deform() && fit[2] > 0.0)
    {
        fits.retain(|&(joint, _)| tree.names[joint].is_deform());
    }
    let [uppers, lowers, ends] = [0, 1, 2].map(|part| {
        // Corrective bones repeat a part's name with more words. The real hand is the one that holds the fingers.
        let cost = |joint: usize, fit: f32| {
            let forks = part == 2 && tree.children[joint].len() > 1;
            0.3 * tree.names[joint].word_count() as f32 - fit - if forks { 0.5 } else { 0.0 }
        };
        let fitting = fits.iter().filter(|(_, fit)| fit[part] > 0.0);
        let mut costs: Vec<(usize, f32)> = fitting.map(|&(joint, fit)| (joint, cost(joint, fit[part]))).collect();
        costs.sort_by(|a, b| a.1.total_cmp(&b.1));
        costs.truncate(CANDIDATES);
        costs
    });
    let link = |above: usize, below: usize| match () {
        () if tree.is_below(below, above) => 0.0,
        () if tree.is_below(above, below) => f32::INFINITY,
        () => 3.0,
    };
    let mut options = Vec::new();
    for &(upper, upper_cost) in &uppers {
        for &(lower, lower_cost) in &lowers {
            for &(end, end_cost) in &ends {
                let joints = [upper, lower, end];
                let shape = Some(imbalance(tree, joints))
                    .filter(|cost| *cost < 4.0)
                    .unwrap_or(f32::INFINITY);
                let links = link(upper, lower) + link(lower, end);
                options.push((joints, upper_cost + lower_cost + end_cost + shape + links));
            }
        }
    }
    let ([upper, lower, end], _) = least(options, |option| option.1)?;
    // With a wrist and then a hand, a forearm that ends at the hand points the right way to both.
    let follows_wrist =
        |&child: &usize| limb == Limb::Arm && tree.names[child].fit(limb)[2] > tree.names[end].fit(limb)[2];
    let hand = tree.children[end]
        .first()
        .copied()
        .filter(|_| tree.children[end].len() == 1)
        .filter(follows_wrist);
    Some([upper, lower, hand.unwrap_or(end)])
}

/// Every pair of chains that leave one joint with matching bone lengths, longest first.
pub(super) fn mirrored_chains(tree: &Tree) -> Vec<Vec<[usize; 2]>> {
    let mut found = Vec::new();
    for joint in tree.joints() {
        let branches = longest_children(tree, joint);
        for (at, &a) in branches.iter().enumerate() {
            found.extend(
                branches[at + 1..]
                    .iter()
                    .map(|&b| matched(tree, [a, b], 1))
                    .filter(|(_, chain)| chain.len() >= 3),
            );
        }
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().take(4 * CANDIDATES).map(|(_, chain)| chain).collect()
}

fn longest_children(tree: &Tree, joint: usize) -> Vec<usize> {
    let mut children = tree.children[joint].clone();
    children.sort_by(|&a, &b| tree.reach[b].total_cmp(&tree.reach[a]));
    children.truncate(CANDIDATES);
    children
}

/// The longest two paths down from a pair of joints whose bones match in length, and that length.
fn matched(tree: &Tree, pair: [usize; 2], depth: usize) -> (f32, Vec<[usize; 2]>) {
    let mut best = (0.0, Vec::new());
    let slack = 0.02 * tree.reach[pair[0]].min(tree.reach[pair[1]]);
    let others = longest_children(tree, pair[1]);
    for a in longest_children(tree, pair[0])
        .into_iter()
        .filter(|_| depth < LONGEST_CHAIN)
    {
        for &b in &others {
            let bone_a = tree.distance(pair[0], a);
            let bone_b = tree.distance(pair[1], b);
            let bone = bone_a.min(bone_b);
            if alike(bone_a, bone_b, slack) && bone + tree.reach[a].min(tree.reach[b]) > 1.001 * best.0 {
                let (length, chain) = matched(tree, [a, b], depth + 1);
                if bone + length > best.0 {
                    best = (bone + length, chain);
                }
            }
        }
    }
    best.1.insert(0, pair);
    best
}

/// The three joints of two mirrored chains that look most like the limb, and how unlike one they are.
pub(super) fn shaped_pair(tree: &Tree, chain: &[[usize; 2]], limb: Limb) -> Option<(Pair, f32)> {
    let count = chain.len();
    let triples = (0..count).flat_map(|i| (i + 1..count).flat_map(move |j| (j + 1..count).map(move |k| [i, j, k])));
    let (picks, cost) = least(
        triples.map(|picks| (picks, shape_cost(tree, chain, picks, limb))),
        |option| option.1,
    )?;
    Some(([0, 1].map(|side| picks.map(|at| chain[at][side])), cost))
}

fn shape_cost(tree: &Tree, chain: &[[usize; 2]], picks: [usize; 3], limb: Limb) -> f32 {
    let joints = picks.map(|at| chain[at][0]);
    let [upper, lower, end] = joints;
    let length = tree.distance(upper, lower) + tree.distance(lower, end);
    let span = |part: &[[usize; 2]]| {
        part.windows(2)
            .map(|bone| tree.distance(bone[0][0], bone[1][0]))
            .sum::<f32>()
    };
    let before = span(&chain[..=picks[0]]) / length;
    let after = span(&chain[picks[2]..]) / length;
    // Only twist bones lie inside a segment, and they lie on its line.
    let skipped = |from: usize, to: usize| {
        let inside = chain[from + 1..to]
            .iter()
            .map(|joint| tree.along(joint[0], chain[from][0], chain[to][0]));
        inside.map(|(_, off_line)| 0.3 + 8.0 * off_line).sum::<f32>()
    };
    let half_width = tree.distance(upper, chain[picks[0]][1]) / 2.0 / length;
    let holds_fingers = tree.children[end]
        .iter()
        .filter(|&&child| !tree.children[child].is_empty())
        .count()
        > 1;
    let particular = match limb {
        Limb::Arm => {
            let narrow = 10.0 * (0.18 - half_width).max(0.0);
            narrow + 4.0 * ((before - 0.45).max(0.0) + (after - 0.5).max(0.0)) - if holds_fingers { 1.5 } else { 0.0 }
        }
        Limb::Leg => 4.0 * ((before - 0.25).max(0.0) + (after - 0.5).max(0.0)),
    };
    let named: f32 = (0..3).map(|part| tree.names[joints[part]].fit(limb)[part]).sum();
    let uncovered = 1.0 - 1.0 / (1.0 + before + after);
    imbalance(tree, joints) + skipped(picks[0], picks[1]) + skipped(picks[1], picks[2]) + particular + uncovered
        - 0.3 * named
}

/// The mean direction from the upper joints to the ends, shorter as the limbs fold or part.
pub(super) fn direction(tree: &Tree, pair: Pair) -> Vec3 {
    (tree.midpoint(pair.map(|limb| limb[2])) - tree.midpoint(pair.map(|limb| limb[0]))) / limb_length(tree, pair)
}
